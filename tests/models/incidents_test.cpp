#include "models/cluster/card_record.h"
#include "models/cluster/check_report.h"
#include "models/cluster/poll_once.h"
#include "models/faults/incident_book.h"
#include "models/fleet/incident_table.h"
#include "models/reports/evidence.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

namespace rackglass::test {

class IncidentsTest : public QObject
{
    Q_OBJECT

    using Type = IncidentAction::Type;

    static void showXid(Scenario& fleet, int code, int node = 0, int gpu = 1)
    {
        fleet.set(node, gpu, {{"XID_ERRORS", code}});
        fleet.step();
    }

    static Verdict check(Scenario& fleet)
    {
        return verdictOn(*FleetView::build(pollOnce(fleet.setup(), fleet.clock()), {}));
    }
    static Health healthOf(const Scenario& fleet) { return fleet.snapshot()->nodes[0]->devices.at(1).health; }

private Q_SLOTS:
    void opensOneIncidentForEachChangeOfTheGauge()
    {
        Scenario fleet;
        fleet.set(0, 1, {{"XID_ERRORS", 48}});
        fleet.start();
        fleet.run(1min);
        QVERIFY(fleet.incidents().at(0)->lead().ageUnknown);
        showXid(fleet, 13);
        fleet.run(1min);
        QVERIFY(!fleet.incidents().at(1)->lead().ageUnknown);
        fleet.start();
        QCOMPARE(fleet.open(), QStringList({"n0 #1 xid#48 critical", "n0 #1 xid#13 notice"}));
        QCOMPARE(fleet.incidents()[0]->count(), 1);
        QCOMPARE(check(fleet), Verdict::Critical);
    }

    void keepsAnXidUntilTheGpuIsSeenToBeReset()
    {
        Scenario fleet;
        fleet.start();
        showXid(fleet, 79);
        showXid(fleet, 0); // only the exporter has restarted
        QCOMPARE(healthOf(fleet), Health::Critical);
        fleet.reloadDriver(0);
        fleet.step();
        QCOMPARE(fleet.open(), QStringList());

        fleet.step(48h);
        showXid(fleet, 79);
        const Dossier dossier = Dossier::of(*fleet.snapshot(), {u"n0"_s, 1}, fleet.clock().now());
        VERIFY_CONTAINS(dossier.verdict.when, u"second time in 30 days");
        VERIFY_CONTAINS(dossier.verdict.next, u"has happened to this card before");
    }

    void foldsAStormAndItsSideEffectsIntoOneRow()
    {
        Scenario fleet;
        fleet.start();
        const Time start = fleet.clock().now();
        fleet.run(200s, [&](int step) {
            fleet.setExtra(0, "DCGM_EXP_XID_ERRORS_TOTAL{gpu=\"1\",xid=\"79\"} "
                                  + QByteArray::number((step + 1) * 40'000)
                                  + "\nDCGM_EXP_XID_ERRORS_TOTAL{gpu=\"1\",xid=\"45\"} 24\n");
        });
        fleet.setExtra(0, {});
        fleet.setGpus(0, {{0}, {2}, {3}});
        fleet.run(20s);
        QCOMPARE(fleet.open(), QStringList("n0 #1 xid#79 critical"));
        const Incident& incident = *fleet.incidents()[0];
        QCOMPARE(incident.count(), 800'000);
        QCOMPARE(incident.first(), start + 10s);
        QCOMPARE(incident.lead().last, start + 200s);
        QCOMPARE(incident.symptoms.size(), 3U);
        QCOMPARE(incident.events.size(), 3U);
        QCOMPARE(FleetView::build(fleet.snapshot(), {})->findings.size(), 1U);
    }

    void keepsAFlappingFaultInOneIncident()
    {
        Scenario fleet;
        fleet.start();
        fleet.run(1min, [&](int step) { fleet.set(0, 1, {{"GPU_TEMP", step % 2 == 0 ? 90 : 60}}); });
        QCOMPARE(fleet.incidents().size(), 1U);
        QCOMPARE(fleet.incidents()[0]->count(), 3);
        QVERIFY(fleet.incidents()[0]->resolvedAt);
    }

    void reopensOnANewEventOrARiseInSeverity()
    {
        Scenario fleet;
        fleet.set(0, 1, {{"GPU_TEMP", 87}});
        fleet.set(0, 2, {{"XID_ERRORS", 48}});
        fleet.start();
        fleet.act({Type::Acknowledge, {2}, u"fan ordered"_s});
        fleet.act({Type::Resolve, {1}});
        fleet.start();
        QCOMPARE(fleet.incidents()[1]->handling(), Handling::Acknowledged);
        QCOMPARE(fleet.snapshot()->nodes[0]->devices.at(2).health, Health::Ok);
        QCOMPARE(check(fleet), Verdict::Warning);

        fleet.set(0, 1, {{"GPU_TEMP", 92}});
        showXid(fleet, 0, 0, 2);
        QCOMPARE(fleet.open(), QStringList("n0 #1 temperature critical"));
        QCOMPARE(fleet.incidents()[1]->handling(), Handling::None);
        showXid(fleet, 48, 0, 2);
        QCOMPARE(fleet.incidents().size(), 2U);
        QCOMPARE(fleet.incidents()[0]->handling(), Handling::None);
        QCOMPARE(IncidentTable::of(*fleet.snapshot()->incidents, {.search = u"FAN rack=r0"_s}).rows.size(), 1U);
    }

    void neverShowsALiveConditionAsHealthyOnceResolved()
    {
        Scenario fleet;
        fleet.set(0, 1, {{"GPU_TEMP", 95}});
        fleet.start();
        fleet.act({Type::Resolve, {1}});
        QCOMPARE(healthOf(fleet), Health::Notice);
        fleet.act({Type::Reopen, {1}});
        QCOMPARE(healthOf(fleet), Health::Critical);
    }

    void checkSeesWhatIsNewerThanAResolution()
    {
        Scenario fleet;
        fleet.set(0, 1, {{"ECC_DBE_VOL_TOTAL", 1}});
        fleet.start();
        fleet.act({Type::Resolve, {1}});
        fleet.stop();
        QCOMPARE(check(fleet), Verdict::Fine);
        fleet.set(0, 1, {{"ECC_DBE_VOL_TOTAL", 2}});
        fleet.serve();
        QCOMPARE(check(fleet), Verdict::Critical);
    }

    void silencesAGroupForATime()
    {
        Scenario fleet(5);
        fleet.start();
        fleet.act({.type = Type::Silence, .scopes = {Scope::parse(u"rack=r0"_s)}, .length = 1h});
        showXid(fleet, 79);
        QCOMPARE(healthOf(fleet), Health::Notice);
        QCOMPARE(fleet.incidents().at(0)->marks.news, 0);
        QCOMPARE(check(fleet), Verdict::Fine);
        showXid(fleet, 94, 4);
        QCOMPARE(check(fleet), Verdict::Warning);

        fleet.step(1h);
        QCOMPARE(healthOf(fleet), Health::Critical);
        QVERIFY(fleet.incidents()[0]->marks.news > 0);
    }

    void followsACardToAnotherNode()
    {
        Scenario fleet(2);
        fleet.set(0, 1, {{"ROW_REMAP_FAILURE", 1}});
        fleet.start();
        fleet.act({Type::Note, {1}, u"<b>swapped</b> with n1"_s});
        fleet.setGpus(0, {{0}, {1, {}, "new"}, {2}, {3}});
        fleet.step();
        QCOMPARE(fleet.incidents()[0]->resolution, u"The card was replaced"_s);

        fleet.stop();
        fleet.set(1, 3, {{"ROW_REMAP_FAILURE", 1}});
        fleet.setResponse(1, Response{fleet.bodyOf(1).replace("GPU-n1-3", "GPU-n0-1")});
        fleet.start();
        const SnapshotPointer snapshot = fleet.snapshot();
        const Dossier moved = Dossier::of(*snapshot, {u"n1"_s, 3}, snapshot->time);
        QCOMPARE(moved.record.size(), 2U);
        VERIFY_CONTAINS(moved.verdict.when, u"second time");
        QVERIFY(Dossier::of(*snapshot, {u"n0"_s, 1}, snapshot->time).record.empty());
        QCOMPARE(storedRecordOf(u"GPU-n0-1"_s, fleet.cluster().files().store).size(), 2U);

        const QString html = QString::fromUtf8(evidenceOf(moved, *snapshot, u"lab"_s, false, snapshot->time));
        for (const QStringView part : {u"GPU-n0-1", u"&lt;b&gt;swapped", u"Row remapping failed", u"<polyline"})
            VERIFY_CONTAINS(html, part);
        QVERIFY(!html.contains(u"<b>") && !html.contains(u"<script") && !html.contains(u"src=")
                && !html.contains(u"href="));
    }

    void handsOverToASecondWatcher()
    {
        Scenario fleet;
        fleet.start();
        Cluster second(fleet.setup(), fleet.clock());
        QTRY_VERIFY(!second.snapshot()->nodes.empty() && second.snapshot()->nodes[0]->state == NodeState::Up);
        QVERIFY(!second.status().isRecorder);
        fleet.set(0, 1, {{"XID_ERRORS", 79}});
        fleet.step(20s);
        QTRY_VERIFY(!second.snapshot()->nodes[0]->faults.empty()
                    && second.snapshot()->nodes[0]->faults[0].incident == 1);
        QVERIFY(second.apply({Type::Acknowledge, {1}, u"on it"_s}).result());
        QTRY_VERIFY(fleet.incidents()[0]->isAcknowledged);

        fleet.stop();
        QTRY_VERIFY(second.status().isRecorder);
        fleet.set(0, 2, {{"XID_ERRORS", 48}});
        fleet.serve();
        fleet.clock().advance(20s);
        QTRY_COMPARE(second.snapshot()->incidents->incidents.size(), 2U);
        QVERIFY(second.snapshot()->incidents->find(1)->isAcknowledged);
    }

    void reopensOnLinkErrorsOnceResolvedButNotWhileAcknowledged()
    {
        for (const QByteArray counter : {"PCIE_REPLAY_COUNTER", "NVLINK_REPLAY_ERROR_COUNT_TOTAL"}) {
            Scenario fleet;
            double errors = 0;
            const auto err = [&](int) { fleet.set(0, 1, {{counter, errors += 100}}); };
            fleet.start();
            fleet.run(20s, err);
            fleet.act({Type::Acknowledge, {1}});
            fleet.run(20s, err);
            QCOMPARE(fleet.incidents().at(0)->handling(), Handling::Acknowledged);
            fleet.act({Type::Resolve, {1}});
            fleet.run(10s, err);
            QCOMPARE(healthOf(fleet), Health::Warning);
        }
    }

    void countsEachEventOnce()
    {
        Scenario fleet;
        const auto total = [&fleet](int count) {
            fleet.setExtra(0, count > 0 ? "DCGM_EXP_XID_ERRORS_TOTAL{gpu=\"1\",xid=\"79\"} " + QByteArray::number(count)
                                        : "");
            fleet.step();
        };
        fleet.set(0, 2, {{"ECC_DBE_VOL_TOTAL", 0}, {"ECC_DBE_AGG_TOTAL", 3}});
        fleet.start();
        fleet.set(0, 1, {{"XID_ERRORS", 79}});
        total(5);
        fleet.act({Type::Resolve, {1}});
        fleet.reloadDriver(0);
        for (const int count : {5, 0, 5})
            total(count);
        QCOMPARE(fleet.open(), QStringList());
        total(2); // the exporter has restarted
        QCOMPARE(fleet.incidents()[0]->count(), 7);
        QCOMPARE(fleet.incidents()[0]->handling(), Handling::None);

        // The lifetime count lags by a poll, and then the volatile one fails to be read.
        for (const auto& [sinceLoad, lifetime] : {std::pair{1, 3}, {1, 4}, {0, 4}, {1, 4}}) {
            fleet.set(0, 2, {{"ECC_DBE_VOL_TOTAL", sinceLoad}, {"ECC_DBE_AGG_TOTAL", lifetime}});
            fleet.step();
            QCOMPARE(fleet.incidents().at(1)->count(), 1);
            QVERIFY(!fleet.incidents()[1]->resolvedAt);
        }
    }

    void keepsACardsIncidentWhenItsNodeIsRenamed()
    {
        Scenario fleet;
        fleet.start();
        showXid(fleet, 79);
        showXid(fleet, 0);
        fleet.stop();
        ClusterSetup renamed = fleet.setup();
        renamed.inventory.entries[0].name = u"gpu-001"_s;
        const Cluster cluster(renamed, fleet.clock());
        QTRY_VERIFY(!cluster.snapshot()->nodes.empty() && cluster.snapshot()->nodes[0]->state == NodeState::Up);
        const auto list = cluster.snapshot()->incidents;
        QCOMPARE(list->incidents.size(), 1U);
        QCOMPARE(list->incidents[0]->place(), u"gpu-001 #1"_s);
        QVERIFY(!list->incidents[0]->resolvedAt);
    }

    void namesADeviceByItsPresentIndex()
    {
        Scenario fleet;
        fleet.set(0, 3, {{"ROW_REMAP_FAILURE", 1}});
        fleet.start();
        fleet.setGpus(0, {{0}, {1, {}, "2"}, {2, {{"ROW_REMAP_FAILURE", 1}}, "3"}});
        fleet.step();
        QCOMPARE(fleet.incidents().at(0)->place(), u"n0 #2"_s);
    }

    void searchesForAnXidByItsCode()
    {
        Scenario fleet;
        fleet.setGpus(0, {{0, {{"XID_ERRORS", 48}}, "79"}, {1, {{"XID_ERRORS", 79}}}});
        fleet.start();
        const auto rows = IncidentTable::of(*fleet.snapshot()->incidents, {.search = u"Xid 79"_s}).rows;
        QCOMPARE(rows.size(), 1U);
        QCOMPARE(rows[0].place, u"n0 #1"_s);
    }

    void foldsARackThatOverheats()
    {
        Scenario fleet(5);
        fleet.start();
        for (int node = 0; node < 4; ++node) {
            fleet.setAll(node, {{"GPU_TEMP", 87 + (node % 2)}});
            fleet.run(1min);
        }
        fleet.set(4, 0, {{"GPU_TEMP", 87}});
        fleet.step();
        QCOMPARE(fleet.open(), QStringList({"4 nodes in rack=r0 temperature warning", "n4 #0 temperature warning"}));
        QCOMPARE(FleetView::build(fleet.snapshot(), {})->findings.size(), 2U);
        const IncidentPointer rack = fleet.incidents().at(fleet.incidents().size() - 2);
        for (int node = 0; node < 4; ++node)
            fleet.setAll(node, {{"GPU_TEMP", 95}});
        fleet.step();
        QCOMPARE(fleet.open(), QStringList({"n4 #0 temperature warning", "4 nodes in rack=r0 temperature critical"}));
        VERIFY_CONTAINS(fleet.snapshot()->incidents->find(rack->id)->resolution, u"Not over");

        for (int node = 0; node < 5; ++node)
            fleet.setAll(node, {{"GPU_TEMP", 60}});
        fleet.step();
        QCOMPARE(fleet.open(), QStringList());
    }

    void aResolvedRackDoesNotCoverAnotherCard()
    {
        Scenario fleet(3);
        fleet.start();
        for (int node = 0; node < 3; ++node) {
            for (int gpu = 0; gpu < 3; ++gpu)
                fleet.set(node, gpu, {{"GPU_TEMP", 87}});
        }
        fleet.run(1min);
        QCOMPARE(fleet.open(), QStringList("3 nodes in rack=r0 temperature warning"));
        fleet.act({.type = Type::Resolve, .incidents = {fleet.incidents().back()->id}});
        fleet.run(1min);
        QCOMPARE(fleet.open(), QStringList());
        fleet.set(0, 3, {{"GPU_TEMP", 87}});
        fleet.run(1min);
        QVERIFY(fleet.open().contains("n0 #3 temperature warning"));
    }

    void aSilencedModelCoversARackOfIt()
    {
        Scenario fleet(3);
        fleet.start();
        const QString model = fleet.snapshot()->nodes[0]->devices.at(0).card->model;
        fleet.act({.type = Type::Silence, .scopes = {Scope::parse("model=" + model)}, .length = 1h});
        for (int node = 0; node < 3; ++node)
            fleet.setAll(node, {{"GPU_TEMP", 87}});
        fleet.run(1min);
        const Incident& rack = *fleet.incidents().back();
        QVERIFY(rack.isShared() && rack.isSilenced);
        QCOMPARE(rack.marks.news, 0);
    }

    void nodesThatAllRefuseUsAreNotSaidToBeSilent()
    {
        Scenario fleet(3);
        fleet.start();
        for (int node = 0; node < 3; ++node)
            fleet.setResponse(node, Response{{}, node == 2 ? 403 : 401});
        fleet.run(1min);
        const Incident& shared = *fleet.incidents().back();
        QVERIFY(shared.isShared());
        QCOMPARE(shared.lead().summary, "Bad reply");
        VERIFY_CONTAINS(adviceFor(shared, 1), "credentials");
    }

    void keepsARackThatFlapsInOneIncident()
    {
        IncidentBook book;
        ManualClock clock;
        const auto show = [&](const QString& names, bool isDown) {
            for (const QChar name : names) {
                Node node = isDown ? *downNode(name) : *nodeFrom(name, healthyDcgm(1));
                for (Fault& fault : node.faults)
                    fault.since = fault.last = clock.now();
                book.observe(node, clock.now());
            }
            book.settle(clock.now());
            clock.advance(30s);
        };
        // One at a time, as in a rolling restart, and then all at once, three times.
        for (const QString& names : {u"a"_s, u"b"_s, u"c"_s, u"abc"_s, u"abc"_s, u"abc"_s}) {
            show(names, true);
            QCOMPARE(book.list()->openCount(), 1);
            show(names, false);
        }
        QCOMPARE(book.list()->incidents.size(), 4U);
    }

    void gathersNodesThatFailOneAfterAnother()
    {
        IncidentBook book;
        ManualClock clock;
        for (const auto& [name, rack] :
             {std::pair{u"a"_s, u"r1"_s}, {u"b"_s, u"r1"_s}, {u"c"_s, u"r1"_s}, {u"d"_s, u"r1"_s}, {u"e"_s, u"r2"_s}}) {
            Node node = *downNode(name, {{u"rack"_s, rack}});
            node.faults[0].since = clock.now();
            book.observe(node, clock.now());
            book.settle(clock.now());
            clock.advance(30s);
        }
        const auto rows = IncidentTable::of(*book.list(), {}).rows;
        QCOMPARE(rows.size(), 2U);
        QCOMPARE(rows[1].place, u"4 nodes in rack=r1"_s);

        book.forgetOthers({}, clock.now());
        book.settle(clock.now());
        QVERIFY(IncidentTable::of(*book.list(), {}).rows.empty());
    }
};

const Suite incidentsSuite = Suite::of<IncidentsTest>();

} // namespace rackglass::test

#include "incidents_test.moc"
