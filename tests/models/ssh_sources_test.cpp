#include "models/cluster/check_report.h"
#include "models/cluster/poll_once.h"
#include "models/core/files.h"
#include "models/telemetry/slurm_node.h"
#include "models/telemetry/smi_report.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "tests/support/test_sshd.h"

#include <QTcpSocket>
#include <QTest>

#include <csignal>
#include <sys/resource.h>

namespace rackglass::test {

/// --via and --ssh, against real servers and stand-in tools.
class SshSourcesTest : public QObject
{
    Q_OBJECT

    static ClusterSetup setupOf(const QStringList& targets, const QString& via, bool isAgentless)
    {
        ClusterConfig config{.targets = targets, .ssh = TestSshd::settings(), .interval = 200ms};
        config.ssh.via = via;
        config.ssh.isAgentless = isAgentless;
        ClusterSetup setup = ClusterSetup::prepare(config).value();
        setup.poll.tick = 10ms;
        return setup;
    }
    static ClusterSetup agentless(const QStringList& targets = {u"node"_s}) { return setupOf(targets, {}, true); }
    static Node polled() { return *pollOnce(agentless())->nodes.at(0); }
    static QString digest(const Node& node)
    {
        QStringList lines;
        for (const Device& device : node.devices) {
            QStringList parts{QString::number(device.index()), device.card->model, device.card->pciAddress,
                              device.card->driver};
            for (const Metric metric : {Metric::Temperature, Metric::MemoryTemperature, Metric::Power,
                                        Metric::Utilization, Metric::MemoryUsed, Metric::MemoryTotal, Metric::Throttle})
                parts << (device.reading(metric) ? QString::number(*device.reading(metric)) : u"-"_s);
            lines << parts.join(u'|');
        }
        for (const Fault& fault : node.faults)
            lines << u"%1 %2: %3"_s.arg(node.placeName(fault.slot), nameOf(fault.severity), fault.summary);
        return lines.join(u'\n');
    }
    static bool areAll(const Cluster& cluster, NodeState state)
    {
        const SnapshotPointer snapshot = cluster.snapshot();
        return !snapshot->nodes.empty() && std::ranges::all_of(snapshot->nodes, [state](const NodePointer& node) {
            return node->state == state;
        });
    }
    static QStringList incidentsOf(const Cluster& cluster)
    {
        QStringList list;
        const auto stored = cluster.snapshot()->incidents;
        for (const IncidentPointer& each : stored ? stored->incidents : std::vector<IncidentPointer>())
            list << u"%1 %2 %3"_s.arg(each->place(), nameOf(each->lead().kind), nameOf(each->handling()));
        return list;
    }

private Q_SLOTS:
    void cleanup() { clearConfigFolder(); }

    void pollsThroughOnePrivateTunnel()
    {
        const QString usersOwnForward = TestServer::deadTarget();
        const TestSshd gate(u"gate"_s, "LogLevel DEBUG1", "DynamicForward " + usersOwnForward.toUtf8());
        const TestServer server(healthyDcgm(2));
        ClusterSetup setup = setupOf(
            {u"localhost:%1 name=a"_s.arg(server.port()), TestServer::deadTarget() + u" name=b"_s}, u"gate"_s, false);
        setup.http.lookup = [](const QString&) -> Result<Addresses> {
            return failure(u"only the jump host knows it"_s);
        };
        qputenv("no_proxy", "*");
        const Cluster cluster(setup);
        QVERIFY(soon(
            [&] { return incidentsOf(cluster) == QStringList{"b node_down open"} && server.requests().size() > 3; }));
        qunsetenv("no_proxy");
        QCOMPARE(cluster.snapshot()->nodes[0]->devices.size(), 2);
        QCOMPARE(cluster.snapshot()->nodes[1]->error, u"the jump host cannot connect to it · connection refused");
        QCOMPARE(gate.logins(), 1);
        QCOMPARE(gate.logged("target localhost"), 1);
        QVERIFY(gate.logged("compression: zlib") > 0);

        const QString master = processesWith(setup.config.ssh.configFile).at(0);
        const QFileInfo socket(master.section(u" -S "_s, 1).section(u' ', 0, 0) + u".socks"_s);
        QVERIFY(socket.exists());
        QVERIFY(soon([&] {
            QTcpSocket stranger;
            stranger.connectToHost(usersOwnForward.section(u':', 0, 0), usersOwnForward.section(u':', -1).toUShort());
            return !stranger.waitForConnected();
        }));
        QCOMPARE(QFileInfo(socket.path()).permissions() & 0x77, QFile::Permissions());
    }

    void aBrokenTunnelIsOneIncidentAndMendsItself_data()
    {
        QTest::addColumn<bool>("isAgentless");
        QTest::newRow("exporters") << false;
        QTest::newRow("agentless") << true;
    }
    void aBrokenTunnelIsOneIncidentAndMendsItself()
    {
        QFETCH(bool, isAgentless);
        TestSshd gate(u"gate"_s);
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        const TestServer server(healthyDcgm(1));
        QStringList targets;
        for (int i = 0; i < 6; ++i)
            targets << (isAgentless ? u"node-%1"_s.arg(i) : u"%1/%2 name=n%2"_s.arg(server.target()).arg(i));
        const Cluster cluster(setupOf(targets, u"gate"_s, isAgentless));
        QVERIFY(soon([&] { return areAll(cluster, NodeState::Up); }));

        gate.stop();
        QVERIFY(soon(
            [&] { return areAll(cluster, NodeState::Stale) && cluster.status().gap && !cluster.status().gap->to; }));
        QCOMPARE(incidentsOf(cluster), QStringList{"The whole cluster cluster_unreachable open"});
        // Every node gives the latest cause, and not only the one whose turn it was to try again.
        const auto isRefused = [](const QString& cause) {
            return cause.contains(u"jump host gate: connection refused");
        };
        QVERIFY(soon([&] {
            return isRefused(cluster.status().gap->cause)
                   && std::ranges::all_of(cluster.snapshot()->nodes, isRefused,
                                          [](const NodePointer& each) { return each->reach.cut; });
        }));
        QVERIFY(std::ranges::all_of(cluster.snapshot()->nodes, [](const NodePointer& each) {
            return each->faults.empty() && each->devices[0].health == Health::Unknown;
        }));

        gate.start();
        QVERIFY(
            soon([&] { return areAll(cluster, NodeState::Up) && incidentsOf(cluster).filter(u"open"_s).isEmpty(); }));
        QCOMPARE(incidentsOf(cluster), QStringList{"The whole cluster cluster_unreachable resolved"});
    }

    void aSilentTunnelIsNotItsOnlyNodesFault()
    {
        const TestSshd gate(u"gate"_s);
        const TestServer server(healthyDcgm(1));
        ClusterSetup setup = setupOf({server.target()}, u"gate"_s, false);
        setup.poll.timeout = 1s;
        const Cluster cluster(setup);
        QVERIFY(soon([&] { return areAll(cluster, NodeState::Up); }));
        gate.signalConnections(SIGSTOP);
        QVERIFY(soon([&] { return gate.logins() == 2 && areAll(cluster, NodeState::Up); }, 1min));
        QCOMPARE(incidentsOf(cluster).filter(u"node_down"_s), QStringList());
    }

    void aFaultOfTheSetupIsNoDeadNode_data()
    {
        QTest::addColumn<QByteArray>("server");
        QTest::addColumn<QByteArray>("client");
        QTest::addColumn<QString>("cause");
        QTest::newRow("a typing error") << QByteArray() << QByteArray("Prot 22") << u"Bad configuration option"_s;
        QTest::newRow("ciphers") << QByteArray("Ciphers aes128-ctr") << QByteArray("Ciphers aes256-ctr")
                                 << u"no matching cipher"_s;
        QTest::newRow("no shell") << QByteArray() << QByteArray("User false") << u"runs no commands"_s;
        QTest::newRow("no session") << QByteArray("MaxSessions 0") << QByteArray() << u"MaxSessions"_s;
    }
    void aFaultOfTheSetupIsNoDeadNode()
    {
        QFETCH(QByteArray, server);
        QFETCH(QByteArray, client);
        QFETCH(QString, cause);
        const TestSshd node(u"node"_s, server, client);
        const QString found = digest(polled());
        VERIFY_CONTAINS(found, u"node warning: Not watched: ");
        VERIFY_CONTAINS(found, cause);
    }

    void aJumpHostThatForwardsNothingIsNoVerdict()
    {
        const TestSshd gate(u"gate"_s, "AllowTcpForwarding no");
        const TestSshd node(u"node"_s);
        const TestServer server(healthyDcgm(1));
        for (const ClusterSetup& setup :
             {setupOf({server.target()}, u"gate"_s, false), setupOf({u"node"_s}, u"gate"_s, true)}) {
            const ViewPointer view = FleetView::build(pollOnce(setup), {});
            QCOMPARE(view->snapshot->nodes[0]->state, NodeState::Stale);
            VERIFY_CONTAINS(whyNotChecked(*view, setup.config), u"jump host gate: its sshd forbids forwarding");
        }
    }

    void leavesOutAnExportersPort()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        QCOMPARE(pollOnce(agentless({u"node:9400"_s}))->find(u"node"_s)->state, NodeState::Up);
    }

    void oneToolsDevicesDoNotHideAnothersFailure()
    {
        const auto errorWith = [](const QByteArray& pci) {
            return SmiReport::of({.output = "\nB:tool\nnvidia-smi\nB:nvidia-smi\nDriver/library version mismatch"
                                            "\nB:tool\namd-smi\nB:amd-smi\n[{\"gpu\": 0}]\nB:pci\n"
                                            + pci,
                                  .boundary = "B"})
                .error;
        };
        QCOMPARE(errorWith("pci:v000010DEd00002330sv000010DEsd000016C1bc03sc02i00"),
                 u"nvidia-smi: Driver/library version mismatch");
        QCOMPARE(errorWith("pci:v00001002d000074A1sv00001002sd000074A1bc12sc00i00"), QString());
    }

    void silentNodesDoNotCutOffTheOthers()
    {
        // The limit that sshd has as a service.
        rlimit files{};
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = 1024;
        setrlimit(RLIMIT_NOFILE, &files);
        const TestSshd gate(u"gate"_s);
        TestServer dark(healthyDcgm(1));
        dark.setReach(TestServer::Reach::Dark);
        const TestServer server(healthyDcgm(1));
        QStringList targets;
        for (int i = 0; i < 600; ++i)
            targets << u"%1/%2 name=dark%2"_s.arg(dark.target()).arg(i);
        ClusterSetup setup = setupOf(targets << server.target() + u" name=well"_s, u"gate"_s, false);
        setup.poll.timeout = 1s;
        const SnapshotPointer snapshot = pollOnce(setup);
        QCOMPARE(snapshot->find(u"well"_s)->state, NodeState::Up);
        QCOMPARE(std::ranges::count(snapshot->nodes, u"connection timed out"_s, &Node::error), 600);
        QCOMPARE(gate.logged("Too many open files"), 0);
    }

    void aTunnelThatCannotOpenIsNoVerdict()
    {
        const TestSshd gate(u"gate"_s, {}, "IdentityFile " + TestSshd::strangeKey());
        const TestServer server(healthyDcgm(1));
        const ClusterSetup setup = setupOf({server.target()}, u"gate"_s, false);
        const ViewPointer view = FleetView::build(pollOnce(setup), {});
        QCOMPARE(verdictOn(*view), Verdict::CouldNotCheck);
        VERIFY_CONTAINS(whyNotChecked(*view, setup.config), u"jump host gate: it refused your SSH keys");
        QVERIFY(server.requests().empty());
        QCOMPARE(gate.logged("Connection from"), 1);
    }

    void aRefusedNodeIsNeitherDownNorFine()
    {
        const TestSshd node(u"node"_s);
        const TestSshd other(u"other"_s, {}, "IdentityFile " + TestSshd::strangeKey());
        node.installNvidia(1);
        const ViewPointer view = FleetView::build(pollOnce(agentless({u"node other"_s})), {});
        QCOMPARE(verdictOn(*view), Verdict::Warning);
        QCOMPARE(digest(*view->snapshot->nodes[1]),
                 u"other warning: Not watched: it refused your SSH keys, or they need a passphrase");
    }

    void readsRealRecordings_data()
    {
        QTest::addColumn<int>("block");
        QTest::addColumn<QString>("expected");
        QTest::newRow("nvidia-smi-RTX2080S-471.csv")
            << 0 << u"0|NVIDIA GeForce RTX 2080 SUPER|0000:0c:00.0|471.11|36|-|32.7|2|876|8192|0"_s;
        QTest::newRow("nvidia-smi-H200-590-transcript.txt")
            << 1 << u"0|NVIDIA H200|0000:83:00.0|590.48.01|52|40|627.4|100|32362|143771|0"_s;
    }
    void readsRealRecordings()
    {
        if (qEnvironmentVariableIsEmpty("RACKGLASS_CAPTURES"))
            QSKIP("RACKGLASS_CAPTURES is not set");
        QFETCH(int, block);
        const QString text = readTextFile(qEnvironmentVariable("RACKGLASS_CAPTURES") + u"/exporters/"_s
                                          + QString::fromUtf8(QTest::currentDataTag()))
                                 .value();
        const QString heading = u"timestamp, driver_version"_s;
        const TestSshd node(u"node"_s);
        node.installNvidia(0);
        node.write(u"gpus.csv"_s,
                   (heading + text.split(heading).at(block + 1).section(u'\n', 0, 1)).toUtf8().replace("\r", "")
                       + '\n');
        QTEST(digest(polled()), "expected");
    }

    void readsAnOldDriversNames()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        node.write(u"gpus.csv"_s, node.read(u"gpus.csv"_s)
                                      .replace("compute_cap", "clocks_throttle_reasons.active")
                                      .replace("9.0\n", "0x0000000000000004\n")
                                      .replace("71.5", "[N/A]"));
        node.write(u"rows.csv"_s, "gpu_bus_id, remapped_rows.correctable, remapped_rows.uncorrectable, "
                                  "remapped_rows.pending, remapped_rows.failure\n00000000:10:00.0, 0, 1, Yes, No\n");
        const Node found = polled();
        QCOMPARE(digest(found), u"0|NVIDIA H100 80GB HBM3|0000:10:00.0|550.54.15|50|-|-|0|0|81559|1\nnode #0 warning: "
                                u"A row remap is pending: bad memory is still in use");
        QVERIFY(found.host->bootTime && found.host->memoryTotalMib > 0);
    }

    void readsGaudiAndAmd_data()
    {
        QTest::addColumn<QByteArray>("wrapper");
        QTest::newRow("a list") << QByteArray("[@]");
        QTest::newRow("gpu_data, after a warning")
            << QByteArray("WARNING: not in the render group\n{\"gpu_data\": [@]}\n");
    }
    void readsGaudiAndAmd()
    {
        QFETCH(QByteArray, wrapper);
        const TestSshd node(u"node"_s);
        node.install(
            u"hl-smi"_s,
            "index, uuid, serial, name, bus_id, driver_version, module_id, temperature.aip [C], power.draw [W], "
            "utilization.aip [%], memory.used [MiB], memory.total [MiB]\n"
            "1, 01P0-HL2080A0-1, AM1, HL-225, 0000:19:00.0, 1.21.0-abc, 6, 41 C, 231 W, 37 %, 768 MiB, 98304 MiB\n");
        node.install(u"amd-smi"_s,
                     QByteArray(wrapper).replace(
                         "@", R"({"gpu": 0, "bdf": "0000:0c:00.0", "uuid": "a1ff74a1", "partition_id": 0})"));
        node.write(
            u"amd-smi.static"_s,
            QByteArray(wrapper).replace(
                "@", R"({"gpu": 0, "asic": {"market_name": "AMD Instinct MI300X"}, "driver": {"version": "6.8.5"}})"));
        node.write(
            u"amd-smi.metric"_s,
            QByteArray(wrapper).replace(
                "@",
                R"({"gpu": 0, "usage": {"gfx_activity": {"value": 88, "unit": "%"}}, "power": {"socket_power": 610},
            "temperature": {"edge": "N/A", "hotspot": {"value": 71, "unit": "C"}, "mem": {"value": 55, "unit": "C"}},
            "mem_usage": {"total_vram": {"value": 196592, "unit": "MB"}, "used_vram": {"value": 282, "unit": "MB"}}})"));
        QCOMPARE(digest(polled()), u"0|AMD Instinct "
                                   u"MI300X|0000:0c:00.0|6.8.5|71|55|610|88|282|196592|-\n1|HL-225|0000:19:00.0|1.21.0-"
                                   u"abc|41|-|231|37|768|98304|-");
    }

    void saysWhyThereAreNoReadings()
    {
        const TestSshd node(u"node"_s);
        QCOMPARE(digest(polled()),
                 u"node warning: No devices found: none of nvidia-smi, hl-smi and amd-smi is installed");
        node.installNvidia(1);
        node.write(u"failure"_s, "Failed to initialize NVML: Driver/library version mismatch\n");
        QCOMPARE(digest(polled()),
                 u"node critical: No answer: nvidia-smi: Failed to initialize NVML: Driver/library version mismatch");
    }

    void aLostGpuLeavesTheOthersInSight()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(3);
        const Cluster cluster(agentless());
        QVERIFY(soon([&] { return areAll(cluster, NodeState::Up); }));
        node.write(u"lost"_s, "1 0000:11:00.0");
        QVERIFY(soon([&] { return incidentsOf(cluster) == QStringList{"node #1 device_missing open"}; }));
        QCOMPARE(cluster.snapshot()->incidents->incidents[0]->uuid, u"GPU-a-1");
        QCOMPARE(cluster.snapshot()->nodes[0]->devices[2].reading(Metric::Temperature), 52);
        // Also to one who never saw it well.
        QVERIFY(digest(polled()).endsWith(u"|52|-|71.5|0|0|81559|-\nnode #1 critical: The driver has lost it"));
        node.remove(u"lost"_s);
        QVERIFY(soon([&] { return incidentsOf(cluster) == QStringList{"node #1 device_missing resolved"}; }));
    }

    void neverStartsASecondToolBesideOneThatHangs()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        node.write(u"hang"_s, {});
        ClusterSetup setup = agentless();
        setup.poll.timeout = 1s;
        QCOMPARE(pollOnce(setup)->nodes[0]->error, u"nvidia-smi hangs: it had not finished after 1 s");
        const Cluster cluster(setup);
        QVERIFY(soon([&] { return areAll(cluster, NodeState::Down); }));
        QCOMPARE(node.read(u"hung"_s).count('\n'), 1);
        node.remove(u"hang"_s);
        QVERIFY(soon([&] { return areAll(cluster, NodeState::Up); }));
    }

    void aDeviceThatIsHandedOutIsNotIdle()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(4);
        node.write(u"scontrol.-d"_s,
                   "NodeName=node Arch=x86_64\n   GresUsed=gpu:h100:3(IDX:0,2-3)\n   State=MIXED ThreadsPerCore=1\n");
        QCOMPARE(FleetView::build(pollOnce(agentless()), {})->total.idle, 1);
        const QByteArray idle = dcgm({{0, {{"GPU_UTIL", 0}}}, {1, {{"GPU_UTIL", 0}}}});
        QCOMPARE(FleetView::build(
                     snapshotOf({nodeFrom(u"a"_s, QByteArray(idle).replace("gpu=\"1\"", "gpu=\"1\",pod=\"p\""))}), {})
                     ->total.idle,
                 1);

        const auto takes = [](const char* state, const char* used) {
            return SlurmNode::parse(
                       u"NodeName=n\n GresUsed=%1\n State=%2"_s.arg(QString::fromUtf8(used), QString::fromUtf8(state)))
                ->hasHandedOut(1);
        };
        QVERIFY(!takes("MIXED", "gpu:h100:0(IDX:N/A)") && !takes("IDLE", "") && !takes("MIXED", "gpu:0,mps:0"));
        QVERIFY(!takes("MIXED", "gpu:a100:0(IDX:N/A),nic:mlx:2(IDX:0-1)") && !takes("MIXED", "gpu:0,tmpfs:10"));
        QVERIFY(takes("ALLOCATED", "") && takes("MIXED", "gpu:2") && takes("MIXED", "gpu:0(IDX:N/A),shard:2(0/4,2/4)"));
        QVERIFY(takes("MIXED", "gpu:4(IDX:0-3)") && takes("MIXED", "gpu:(null):1(IDX:1)"));
        QVERIFY(!takes("MIXED", "gpu:1(IDX:3)") && !takes("MIXED", "gpu:(null):1(IDX:3)"));
        QVERIFY(!SlurmNode::parse(u"NodeName=ALL State=IDLE\n State=IDLE"_s)
                && !SlurmNode::parse(u"NodeName=n[1-9]\n State=IDLE"_s));
    }
};

const Suite sshSourcesSuite = Suite::of<SshSourcesTest>();

} // namespace rackglass::test

#include "ssh_sources_test.moc"
