#include "models/cluster/card_record.h"
#include "models/core/files.h"
#include "models/faults/incident_book.h"
#include "models/fleet/diagnosis_table.h"
#include "models/reports/diagnosis_report.h"
#include "models/store/database.h"
#include "models/store/diagnosis_store.h"
#include "models/store/load_marks.h"
#include "models/store/records.h"
#include "tests/support/diagnosis_driver.h"

namespace rackglass::test {

/// What a diagnostic leaves: incidents, evidence and the store.
class DiagnosisRecordTest : public QObject, DiagnosisDriver
{
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { clear(); }

    void onlyTheSameTestEndsAnIncident()
    {
        const Node node = *nodeFrom(u"n"_s, healthyDcgm(2));
        IncidentBook book;
        Time now(1000h);
        const auto isOpenAfter = [&](const std::vector<Check>& checks, int load, const std::vector<PeerCopy>& peers,
                                     Tool tool = Tool::Probe) {
            now += 1h;
            book.merge(node,
                       {.run = now,
                        .tool = tool,
                        .loadSeconds = load,
                        .beganAt = now - 100s,
                        .endedAt = now,
                        .devices = {{.checks = checks, .peers = peers}}},
                       now);
            book.settle(now);
            // By way of the store's format.
            book.markSaved();
            for (const auto list = book.list(); const IncidentPointer& incident : list->incidents)
                book.restore(std::make_shared<Incident>(incidentFrom(toRecord(*incident))));
            return book.list()->openCount() == 1;
        };
        const Check links{u"Peer links"_s, Grade::Pass};
        const Check log{u"Kernel log"_s, Grade::Pass, {}, true};
        QVERIFY(isOpenAfter({{links.name, Grade::HardwareFault}, {log.name, Grade::HardwareFault}}, 3600, {{1}}));
        QVERIFY(isOpenAfter({links, log}, 35, {{1}}));
        QVERIFY(isOpenAfter({links, log}, 100, {{1}}, Tool::Dcgm));
        QVERIFY(isOpenAfter({links, {log.name, Grade::NotTested, {}, true}}, 100, {{2}}));
        QVERIFY(isOpenAfter({{u"Memory"_s, Grade::Pass}, log}, 100, {}));
        QVERIFY(!isOpenAfter({links}, 100, {{1}}));
    }

    void keepsAFailureOpenUntilItPasses()
    {
        const TestSshd node(u"node"_s);
        INSTALL_CUDA(node, 1);
        node.write(u"faults"_s, "0 sm 1");
        watch();
        burn();
        burn();
        const QStringList open{"node #0 diagnostic critical open"};
        QVERIFY(
            soon([&] { return incidents() == open && m_cluster->snapshot()->incidents->incidents[0]->count() == 2; }));
        node.remove(u"faults"_s);
        watch();
        QCOMPARE(incidents(), open);
        QCOMPARE(m_cluster->snapshot()->nodes[0]->devices[0].health, Health::Critical);

        const QString path = scratchFile(u"evidence.html"_s, {});
        QVERIFY(saveEvidence(path, {u"node"_s, 0}, m_cluster->snapshot(), m_cluster->config(), m_cluster->files().store,
                             systemClock().now()));
        QCOMPARE(readTextFile(path)->count(u"Diagnostic of node #0: Hardware fault"_s), 2);
        burn();
        QVERIFY(soon([&] { return incidents() == QStringList{"node #0 diagnostic critical resolved"}; }));
    }

    void aResultLeadsToItsCardAfterIndicesHaveShifted()
    {
        const NodePointer node = nodeFrom(u"n"_s, healthyDcgm(2));
        const QString second = node->devices[1].card->identity;
        const NodeDiagnosis diagnosis{.node = u"n"_s, .devices = {{.index = 0, .uuid = second, .identity = second}}};
        QCOMPARE((DiagnosisRow{&diagnosis, 0}.subjectIn({.nodes = {node}}).slot), 1);
    }

    void itsOwnLoadRaisesNoAlert()
    {
        Scenario fleet;
        markLoad({u"GPU-n0-1"_s}, fleet.clock().now() + 2min);
        fleet.start();
        fleet.set(0, 1, {{"GPU_TEMP", 88}});
        fleet.set(0, 2, {{"GPU_TEMP", 88}});
        fleet.run(1min);
        QCOMPARE(fleet.alarms(), QStringList{"n0 #2 temperature warning"});
        // The mark is not renewed.
        fleet.run(1min);
        QVERIFY(soon([&] {
            fleet.step();
            return fleet.alarms().size() == 2;
        }));
    }

    void saysThatADamagedResultIsDamaged()
    {
        const QTemporaryDir store;
        QVERIFY(saveDiagnosis(store.path(), taken(1)));
        Database::open(store.filePath(u"diagnoses.db"_s), {0x52474c44, 1}, Database::Access::Write)
            ->run("UPDATE results SET record = x''");
        VERIFY_CONTAINS(storedDiagnoses(store.path(), {}).error(), u"damaged");
    }

    /// This is the stored format of version 1. It must always be read.
    void readsWhatVersion1Stored()
    {
        const QByteArray record =
            QByteArray("{'run':1,'node':'n','level':'burn','tool':'hl_qual','load_s':9,'whole':true,'driver':'d',"
                       "'began':2,'ended':3,'checks':[],'devices':[{'index':1,'uuid':'u','identity':'i','model':'m',"
                       "'pci':'p','taken':true,'shared':false,"
                       "'checks':[{'name':'<n>','grade':'warning','text':'t','optional':true}],"
                       "'figures':[{'name':'f','value':1.0,'peak':2.0,'siblings':3.0,'earlier':4.0}],"
                       "'peers':[{'to':0,'gbps':4.0,'peak':5.0,'way':'w','grade':'pass','text':''}],"
                       "'samples':[{'time':5,'c':50.0,'w':600.0,'mhz':7.0,'throttle':1}],"
                       "'slowdown_c':92.0,'limit_w':700.0}]}")
                .replace('\'', '"');
        const NodeDiagnosis stored = diagnosisFrom(record.toStdString());
        QCOMPARE(toRecord(stored), record.toStdString());
        const QByteArray report = acceptanceReport(std::array{&stored});
        QVERIFY(report.contains("&lt;n&gt;: t") && !report.contains("<n>"));
    }
};

const Suite diagnosisRecordSuite = Suite::of<DiagnosisRecordTest>();

} // namespace rackglass::test

#include "diagnosis_record_test.moc"
