#include "models/cluster/poll_once.h"
#include "models/core/text.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

namespace rackglass::test {

/// Every kind of fault, and every harmless thing that looks like one, through real HTTP.
class ScenariosTest : public QObject
{
    Q_OBJECT

    using Fields = Scenario::Fields;
    using Reach = TestServer::Reach;
    static constexpr double absent = std::numeric_limits<double>::quiet_NaN();

    static QByteArray gaudi(int step, const QByteArray& series, const QByteArray& labels, int value)
    {
        return gaudiReply().replace("231500", QByteArray::number(231'500 + step)) + series
               + "{UUID=\"01P0-HL2080A0-1\",id=\"0\"" + labels + "} " + QByteArray::number(value) + '\n';
    }

    static QByteArray infiniband(int state, int downed = 0)
    {
        return "node_infiniband_state_id{device=\"mlx5_0\",port=\"1\"} " + QByteArray::number(state)
               + "\nnode_infiniband_state_id{device=\"mlx5_1\",port=\"1\"} "
                 "1\nnode_infiniband_link_downed_total{device=\"mlx5_0\",port=\"1\"} "
               + QByteArray::number(downed) + '\n';
    }

private Q_SLOTS:
    void judgesOneDevice_data()
    {
        QTest::addColumn<Fields>("before");
        QTest::addColumn<Fields>("after");
        QTest::addColumn<Fields>("growth");
        QTest::addColumn<int>("seconds");
        QTest::addColumn<QString>("alarm");
        const auto row = [](const char* name, const Fields& before, const Fields& after, int seconds, const char* alarm,
                            const Fields& growth = {}) {
            QTest::newRow(name) << before << after << growth << seconds << QString::fromUtf8(alarm);
        };
        row("Xid", {}, {{"XID_ERRORS", 79}}, 10, "xid#79 critical");
        row("unknown Xid", {}, {{"XID_ERRORS", 311}}, 10, "xid#311 warning");
        row("new ECC", {{"ECC_DBE_VOL_TOTAL", 0}}, {{"ECC_DBE_VOL_TOTAL", 1}}, 10, "ecc_uncorrected critical");
        row("new ECC, lifetime only", {{"ECC_DBE_AGG_TOTAL", 7}}, {{"ECC_DBE_AGG_TOTAL", 8}}, 10,
            "ecc_uncorrected critical");
        row("new remap", {{"UNCORRECTABLE_REMAPPED_ROWS", 2}}, {{"UNCORRECTABLE_REMAPPED_ROWS", 3}}, 10,
            "remapped_rows warning");
        row("pending remap", {}, {{"ROW_REMAP_PENDING", 1}}, 10, "remapped_rows warning");
        row("failed remap", {}, {{"ROW_REMAP_FAILURE", 1}}, 10, "row_remap_failure critical");
        row("pending retirement", {}, {{"RETIRED_DBE", 1}, {"RETIRED_PENDING", 1}}, 10, "retired_pages warning");
        row("too many retired", {}, {{"RETIRED_DBE", 20}, {"RETIRED_SBE", 41}}, 10, "retired_pages critical");
        row("hot", {}, {{"GPU_TEMP", 87}}, 10, "temperature warning");
        row("own limit", {}, {{"GPU_TEMP", 61}, {"SLOWDOWN_TEMP", 60}}, 10, "temperature critical");
        row("hot memory", {}, {{"MEMORY_TEMP", 96}}, 10, "memory_temperature warning");
        row("hardware slowdown", {}, {{"CLOCK_THROTTLE_REASONS", 0x8}}, 50, "slowdown critical");
        row("power brake", {}, {{"CLOCKS_EVENT_REASONS", 0x8c}}, 50, "slowdown critical");
        row("thermal throttling", {}, {{"CLOCKS_EVENT_REASONS", 0x20}}, 130, "slowdown warning");
        row("PCIe replays", {{"PCIE_REPLAY_COUNTER", 900}}, {}, 60, "pcie_replays warning",
            {{"PCIE_REPLAY_COUNTER", 10}});
        row("replays on Gen3", {{"PCIE_REPLAY_COUNTER", 0}, {"PCIE_MAX_LINK_GEN", 3}}, {}, 90, "pcie_replays warning",
            {{"PCIE_REPLAY_COUNTER", 3}});
        row("NVLink recovery", {{"NVLINK_RECOVERY_ERROR_COUNT_TOTAL", 4}}, {{"NVLINK_RECOVERY_ERROR_COUNT_TOTAL", 5}},
            10, "nvlink_errors warning");
        row("NVLink failing", {{"NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL", 0}}, {}, 60, "nvlink_errors critical",
            {{"NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL", 3000}});
        row("dead sensors", {}, {{"GPU_TEMP", 0}, {"POWER_USAGE", 0}}, 20, "no_readings warning");
        row("hotter", {}, {{"GPU_TEMP", 70}}, 320, "hotter_than_siblings warning");
        row("slower", {}, {{"SM_CLOCK", 1400}}, 620, "slower_than_siblings warning");

        row("a job's Xid", {}, {{"XID_ERRORS", 13}}, 20, "");
        row("power capping", {}, {{"CLOCKS_EVENT_REASONS", 0x4}, {"SM_CLOCK", 1300}}, 700, "");
        row("a lower power limit", {}, {{"ENFORCED_POWER_LIMIT", 250}, {"POWER_USAGE", 240}, {"SM_CLOCK", 1100}}, 700,
            "");
        row("idle link downgrade", {{"PCIE_LINK_GEN", 5}, {"PCIE_LINK_WIDTH", 16}, {"PCIE_REPLAY_COUNTER", 0}},
            {{"PCIE_LINK_GEN", 1}, {"PCIE_LINK_WIDTH", 4}, {"GPU_UTIL", 0}, {"SM_CLOCK", 345}}, 700, "",
            {{"PCIE_REPLAY_COUNTER", 1}});
        row("old lifetime counts",
            {{"ECC_DBE_AGG_TOTAL", 7},
             {"ECC_SBE_AGG_TOTAL", 9e6},
             {"UNCORRECTABLE_REMAPPED_ROWS", 4},
             {"RETIRED_SBE", 3},
             {"PCIE_REPLAY_COUNTER", 8e5},
             {"NVLINK_REPLAY_ERROR_COUNT_TOTAL", 90}},
            {}, 130, "");
        row("counter resets",
            {{"PCIE_REPLAY_COUNTER", 8e5}, {"NVLINK_REPLAY_ERROR_COUNT_TOTAL", 90}, {"ECC_SBE_VOL_TOTAL", 500}},
            {{"PCIE_REPLAY_COUNTER", 2}, {"NVLINK_REPLAY_ERROR_COUNT_TOTAL", 0}, {"ECC_SBE_VOL_TOTAL", 0}}, 130, "");
        row("a counter is turned on", {{"CORRECTABLE_REMAPPED_ROWS", 0}},
            {{"UNCORRECTABLE_REMAPPED_ROWS", 3}, {"PCIE_REPLAY_COUNTER", 8e5}, {"ECC_DBE_AGG_TOTAL", 7}}, 70, "");
        row("a 30 s blip", {}, {{"CLOCKS_EVENT_REASONS", 0x88}}, 40, "");
        row("hotter for working harder", {}, {{"GPU_TEMP", 75}, {"POWER_USAGE", 600}}, 700, "");
        row("steady corrected errors", {{"ECC_SBE_AGG_TOTAL", 0}}, {}, 2400, "", {{"ECC_SBE_AGG_TOTAL", 20}});
    }

    void judgesOneDevice()
    {
        QFETCH(Fields, before);
        QFETCH(Fields, after);
        QFETCH(Fields, growth);
        QFETCH(int, seconds);
        QFETCH(QString, alarm);
        Scenario fleet;
        fleet.setAll(0, {{"SM_CLOCK", 1980}});
        fleet.set(0, 1, before);
        fleet.start();
        QCOMPARE(fleet.alarms(), QStringList());
        fleet.set(0, 1, after);
        fleet.run(seconds * 1s, [&](int step) {
            for (const auto [name, rate] : growth.asKeyValueRange())
                fleet.set(0, 1, {{name, before[name] + (rate * (step + 1))}});
        });
        QCOMPARE(fleet.alarms(), alarm.isEmpty() ? QStringList() : QStringList(u"n0 #1 "_s + alarm));
        if (alarm.isEmpty())
            return;
        QVERIFY(!fleet.incidents().back()->lead().action.isEmpty());

        // Neither a reply without the series, nor no reply, nor a restart, clears it.
        const QStringList open = fleet.open();
        fleet.setGpus(0, {{0}, {1, {{"GPU_TEMP", absent}, {"POWER_USAGE", 0}, {"XID_ERRORS", absent}}}, {2}, {3}});
        fleet.step(25min);
        fleet.start();
        QVERIFY2(fleet.open().contains(open.back()), qPrintable(fleet.open().join(u", ")));
    }

    void readsTheVendorsHealthFlag()
    {
        Scenario fleet(2);
        fleet.start();
        fleet.setExtra(0, "DCGM_EXP_GPU_HEALTH_STATUS{gpu=\"2\",health_watch=\"PCIE\"} 10\n");
        fleet.setExtra(1, "amd_gpu_health{gpu_id=\"4\"} 0\namd_gpu_package_power{gpu_id=\"4\"} 99\n");
        fleet.step();
        QCOMPARE(sorted(fleet.alarms()), QStringList({"n0 #2 vendor_health warning", "n1 #4 vendor_health critical"}));
    }

    void seesCorrectedErrorsAccelerate()
    {
        Scenario fleet;
        fleet.start();
        fleet.run(30min, [&](int step) { fleet.set(0, 0, {{"ECC_SBE_AGG_TOTAL", std::floor(std::pow(1.05, step))}}); });
        QCOMPARE(fleet.alarms(), QStringList("n0 #0 memory_degrading warning"));
    }

    void seesRemapsAccelerate()
    {
        Scenario fleet;
        fleet.set(0, 0, {{"CORRECTABLE_REMAPPED_ROWS", 0}, {"ROW_REMAP_PENDING", 0}});
        fleet.start();
        fleet.run(48h, [&](int step) { fleet.set(0, 0, {{"CORRECTABLE_REMAPPED_ROWS", step + 1}}); }, 24h);
        QCOMPARE(fleet.alarms(), QStringList());
        fleet.set(0, 0, {{"CORRECTABLE_REMAPPED_ROWS", 3}});
        fleet.step(2h);
        QCOMPARE(fleet.alarms(), QStringList("n0 #0 memory_degrading warning"));
    }

    void watchesGaudisPorts()
    {
        Scenario fleet;
        int polls = 0;
        const auto serve = [&](int state) {
            fleet.setResponse(
                0,
                Response{gaudi(++polls, "habanalabs_nic_port_status", ",port=\"8\"", state)
                         + "habanalabs_nic_port_status{id=\"0\",port=\"22\"} 0\nhabanalabs_pcie_replay_count{id=\"0\"} "
                         + (state ? "5000\n" : "0\n")});
        };
        serve(1);
        fleet.start(40s);
        // An uncabled port, and one reply whose reads have failed.
        for (const int state : {1, 0, 1, 1, 1, 0}) {
            serve(state);
            fleet.step(35s);
        }
        QCOMPARE(fleet.alarms(), QStringList());
        serve(0);
        fleet.step(35s);
        QCOMPARE(fleet.open(), QStringList("n0 #0 port_down warning"));
        QCOMPARE(fleet.incidents().back()->summary(), u"Port 8 was up and is down"_s);
        serve(1);
        fleet.step(35s);
        QCOMPARE(fleet.open(), QStringList());
    }

    void watchesInfiniband()
    {
        Scenario fleet;
        fleet.setExtra(0, infiniband(4, 3));
        fleet.start();
        QCOMPARE(fleet.open(), QStringList());
        fleet.stop();
        fleet.setExtra(0, infiniband(1, 4));
        fleet.start();
        QCOMPARE(fleet.incidents().at(0)->summary(), u"InfiniBand was up and is down on mlx5_0/1"_s);
        fleet.setExtra(0, infiniband(4, 4));
        fleet.step();
        QCOMPARE(fleet.open(), QStringList());
        fleet.setExtra(0, infiniband(4, 5));
        fleet.run(1min);
        QCOMPARE(fleet.open(), QStringList("n0 link_down warning"));
        fleet.step(20min);
        QCOMPARE(fleet.open(), QStringList());
    }

    void missesADeviceThatWasThereBeforeARestart()
    {
        Scenario fleet;
        fleet.start();
        fleet.stop();
        fleet.setGpus(0, {{0}, {1, {}, "2"}, {2, {}, "3"}});
        const SnapshotPointer checked = (fleet.serve(), pollOnce(fleet.setup(), fleet.clock()));
        QCOMPARE(checked->nodes[0]->devices.at(1).state, DeviceState::Vanished);
        QCOMPARE(checked->nodes[0]->devices.at(3).card->uuid, u"GPU-n0-3"_s);
        fleet.start();
        QCOMPARE(fleet.open(), QStringList("n0 #1 device_missing critical"));

        // It was taken out on purpose.
        fleet.act({IncidentAction::Type::Resolve, {1}});
        fleet.start();
        QCOMPARE(fleet.open(), QStringList());
        QCOMPARE(fleet.snapshot()->nodes[0]->devices.size(), 3U);
    }

    void takesAnotherMachineUnderTheOldNameForWhatItIs()
    {
        Scenario fleet;
        fleet.set(0, 3, {{"XID_ERRORS", 79}});
        fleet.start();
        fleet.stop();
        fleet.setGpus(0, {{0, {}, "x"}, {1, {}, "y"}});
        for (int restart = 0; restart < 2; ++restart) {
            fleet.start();
            QCOMPARE(fleet.open(), QStringList());
        }
    }

    void appliesThresholdsByGroupAndModelAsTheyAreSaved()
    {
        Scenario fleet(5);
        fleet.start();
        writeConfigFile(u"thresholds/lab.json"_s,
                        R"({"rules": [{"for": "model=h100", "operating_c": 53}, {"for": "rack=R0", "operating_c": 80},)"
                        R"({"for": "n1", "expected_devices": 8}]})");
        QVERIFY(soon([&] { return fleet.step(), fleet.open().size() == 2; }));
        QCOMPARE(sorted(fleet.open()), QStringList({"n1 device_missing critical", "n4 #3 temperature warning"}));

        writeConfigFile(u"thresholds/lab.json"_s, R"({"rules": [{"operating_c": 5000}]})");
        QTRY_COMPARE(fleet.cluster().status().problems.size(), 1);
        VERIFY_CONTAINS(fleet.cluster().status().problems[0], u"from 30 to 150");
        fleet.step();
        QCOMPARE(fleet.open().size(), 2);
    }

    void judgesAnExporter()
    {
        Scenario fleet(4);
        fleet.start();
        fleet.setResponse(0, Response{.status = 500});
        fleet.setResponse(1, Response{fleet.bodyOf(1)});
        fleet.step();
        fleet.setResponse(0, std::nullopt);
        fleet.run(1min);
        QCOMPARE(fleet.alarms(), QStringList()); // one missed poll, and a minute of repeats

        fleet.setReach(2, Reach::Refusing);
        fleet.setResponse(3, Response{});
        fleet.run(3min);
        QTRY_COMPARE(sorted(fleet.open()),
                     QStringList({"n1 exporter_frozen warning", "n2 node_down critical", "n3 no_devices critical"}));
        QVERIFY(!fleet.snapshot()->nodes[1]->devices.at(0).reading(Metric::Temperature));
        for (const int node : {1, 3})
            fleet.setResponse(node, std::nullopt);
        fleet.setReach(2, Reach::Open);
        fleet.step(80s);
        QTRY_COMPARE(fleet.open(), QStringList());
    }

    void doesNotCountUnwatchedTimeAsFrozen()
    {
        Scenario fleet;
        fleet.setResponse(0, Response{fleet.bodyOf(0)});
        fleet.start();
        fleet.stop();
        fleet.clock().advance(1h);
        fleet.start();
        QCOMPARE(fleet.alarms(), QStringList());
        fleet.run(4min);
        fleet.start();
        QCOMPARE(fleet.open(), QStringList{"n0 exporter_frozen warning"});
        QCOMPARE(fleet.incidents()[0]->events.size(), 1);
    }

    void stillJudgesWhatAFrozenExporterSays()
    {
        Scenario fleet;
        const QByteArray body = fleet.bodyOf(0);
        fleet.setResponse(0, Response{body});
        fleet.start();
        fleet.run(4min);
        fleet.setResponse(0, Response{body + "DCGM_FI_DEV_ROW_REMAP_FAILURE{gpu=\"2\"} 1\n"});
        fleet.step();
        QCOMPARE(fleet.open(), QStringList({"n0 exporter_frozen warning", "n0 #2 row_remap_failure critical"}));
    }

    void seesARackWarmAtSteadyPowerOnly()
    {
        Scenario fleet(8);
        fleet.start();
        fleet.run(32min, {}, 30s);
        fleet.run(
            20min,
            [&](int step) {
                for (int node = 0; node < 8; ++node)
                    fleet.setAll(node,
                                 {{"GPU_TEMP", 52 + (step / 4)}, {"POWER_USAGE", node < 4 ? 300 : 300 + (step * 5)}});
            },
            30s);
        QCOMPARE(fleet.alarms(), QStringList("4 nodes in rack=r0 rack_warming warning"));
    }

    void noticesAnOddDriver()
    {
        Scenario fleet(4);
        for (int node = 0; node < 4; ++node)
            fleet.setExtra(node, QByteArray(R"(DCGM_FI_DEV_SM_CLOCK{gpu="0",DCGM_FI_DRIVER_VERSION="@"} 1980)")
                                     .replace('@', node == 2 ? "535.54" : "550.90"));
        fleet.start();
        QCOMPARE(fleet.open(), QStringList("n2 odd_driver notice"));
        QCOMPARE(fleet.incidents()[0]->summary(), u"Driver 535.54, where the rest of rack r0 has 550.90"_s);
    }

    void foldsAMassOutageIntoOneIncident()
    {
        Scenario fleet(8);
        fleet.start();
        for (int node = 4; node < 8; ++node)
            fleet.setReach(node, Reach::Refusing);
        fleet.step();
        QVERIFY(soon([&] {
            return std::ranges::count_if(fleet.snapshot()->nodes,
                                         [](const NodePointer& node) { return node->reach.missingSince.has_value(); })
                   == 4;
        }));
        fleet.step();
        QTRY_COMPARE(fleet.alarms(), QStringList("4 nodes in rack=r1 node_down critical"));
        const ViewPointer view = FleetView::build(fleet.snapshot(), {});
        QCOMPARE(view->findings.size(), 1U);
        QCOMPARE(view->total.count(Severity::Critical), 1);

        fleet.start();
        fleet.setReach(4, Reach::Open);
        QVERIFY(soon([&] {
            return fleet.step(30s), fleet.open() == QStringList("3 of 4 nodes in rack=r1 node_down critical");
        }));
        for (int node = 5; node < 8; ++node)
            fleet.setReach(node, Reach::Open);
        QVERIFY(soon([&] { return fleet.step(30s), fleet.open().isEmpty(); }));
        QCOMPARE(fleet.incidents().size(), 1U);
    }

    void sleepsWithoutAlarmAndSaysSo()
    {
        Scenario fleet(2);
        fleet.setAll(0, {{"PCIE_REPLAY_COUNTER", 0}});
        fleet.start();
        const Time asleepAt = fleet.clock().now();
        fleet.setAll(0, {{"PCIE_REPLAY_COUNTER", 500}, {"GPU_TEMP", 70}});
        fleet.step(8h);
        fleet.run(2min);
        QCOMPARE(fleet.alarms(), QStringList());
        QCOMPARE(fleet.cluster().status().gap, Vigil::Gap(asleepAt, asleepAt + 8h, u"this machine was asleep"_s));
    }

    void losesItsNetworkWithoutAlarmAndSaysSo()
    {
        Scenario fleet(4);
        fleet.set(1, 0, {{"XID_ERRORS", 79}});
        fleet.start();
        const Time lostAt = fleet.clock().now();
        for (int node = 0; node < 4; ++node)
            fleet.setReach(node, Reach::Dark);
        const auto all = [&](auto isSo) {
            return soon([&] { return std::ranges::all_of(fleet.snapshot()->nodes, isSo); });
        };
        fleet.step();
        QVERIFY(all([](const NodePointer& node) { return node->reach.missingSince.has_value(); }));
        fleet.step();
        QVERIFY(all([](const NodePointer& node) { return node->state == NodeState::Down; }));
        QCOMPARE(fleet.cluster().status().gap->from, lostAt);
        VERIFY_CONTAINS(fleet.cluster().status().gapInWords(lostAt), u"Not watching since");
        QCOMPARE(fleet.open(), QStringList({"n1 #0 xid#79 critical", "The whole cluster cluster_unreachable notice"}));

        // They come back one by one, but for one that has really died meanwhile.
        for (int node = 0; node < 3; ++node)
            fleet.setReach(node, Reach::Open);
        QVERIFY(soon([&] {
            return fleet.step(), QTest::qWait(100),
                   fleet.open().size() == 2 && fleet.open()[1] == u"n3 node_down critical";
        }));
        QCOMPARE(fleet.alarms(), QStringList({"n1 #0 xid#79 critical", "n3 node_down critical"}));
        QVERIFY(fleet.cluster().status().gap->to);
    }

    void tellsNoRouteFromADarkCluster()
    {
        for (const bool hasNoRoute : {true, false}) {
            const Time now = ManualClock().now();
            auto node = std::make_shared<Node>(*downNode(u"a"_s));
            node->reach = {now - 20s, now - 10s, now, hasNoRoute};
            Vigil vigil(std::nullopt, now);
            vigil.assess({now, {node, node}}, [](const Node&, const Fault&) { return false; }, now);
            QVERIFY(vigil.isBlind() && vigil.withholds(*node, node->faults.at(0)));
            const auto faults = vigil.wholeCluster(now + 3min).faults;
            QVERIFY(hasNoRoute ? faults.empty() : faults.at(0).severity == Severity::Warning);
        }
    }
};

const Suite scenariosSuite = Suite::of<ScenariosTest>();

} // namespace rackglass::test

#include "scenarios_test.moc"
