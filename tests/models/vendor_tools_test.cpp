#include "models/core/files.h"
#include "models/diagnostics/dcgm_reader.h"
#include "tests/support/diagnosis_driver.h"

namespace rackglass::test {

/// dcgmi diag and hl_qual. Their answers are synthetic unless they come from the captures.
class VendorToolsTest : public QObject, DiagnosisDriver
{
    Q_OBJECT

    static NodeDiagnosis ofDcgm(QByteArray text, int status, int count = 2, Level level = Level::Standard)
    {
        NodeDiagnosis result = taken(count, level);
        readDcgm({.status = status, .output = text.contains('"') ? text : text.replace('\'', '"')},
                 dcgmNumbers(result, {}), result);
        return result;
    }

private Q_SLOTS:
    void cleanup() { clear(); }

    void readsRealDcgmRuns_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("expected");
        QTest::newRow("DCGMIDiag_r1_results.json") << 0 << u"not_tested Hardware: DCGM ran no test of its hardware"_s;
        QTest::newRow("DCGMIDiag_r3_results.json") << 0 << u"pass 15 checks passed; not made: EUD Test"_s;
        QTest::newRow("gb10-level1.json") << 226 << u"setup_problem software: Persistence Mode"_s;
        QTest::newRow("gb10-level2-plugins-gated.json") << 226 << u"setup_problem software: Persistence Mode"_s;
    }

    void readsRealDcgmRuns()
    {
        if (qEnvironmentVariableIsEmpty("RACKGLASS_CAPTURES"))
            QSKIP("RACKGLASS_CAPTURES is not set");
        QFETCH(int, status);
        QFETCH(QString, expected);
        const QString text = readTextFile(qEnvironmentVariable("RACKGLASS_CAPTURES") + u"/tools/"_s
                                          + QString::fromUtf8(QTest::currentDataTag()))
                                 .value();
        VERIFY_CONTAINS(said(ofDcgm(text.toUtf8(), status, 1), 0), expected);
    }

    void readsEachOfDcgmsLayouts_data()
    {
        QTest::addColumn<QByteArray>("root");
        QTest::addColumn<QByteArray>("results");
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("second");
        const auto row = [](const char* name, const char* root, const char* results, const char* first,
                            const char* second) {
            QTest::newRow(name) << QByteArray(root) << QByteArray(results) << QString::fromUtf8(first)
                                << QString::fromUtf8(second);
        };
        const char* const bad = "hardware_fault memory: Bad";
        row("3.1", "DCGM GPU Diagnostic",
            "{'gpu_ids': '0', 'status': 'Pass'}, {'gpu_ids': '1', 'status': 'Fail', 'warnings': 'Bad'}", "pass", bad);
        row("3.3", "DCGM GPU Diagnostic",
            "{'gpu_id': '0', 'status': 'Skip'}, {'gpu_id': 1, 'status': 'Fail', 'warnings': [{'warnings': 'Bad'}]}",
            "not_tested memory: DCGM skipped it", bad);
        row("4", "DCGM Diagnostic",
            "{'entity_group': 'GPU', 'entity_id': 0, 'status': 'Fail', 'warnings': [{'warning': 'Warm', "
            "'error_severity': 1}]},"
            "{'entity_group': 'GPU', 'entity_id': 1, 'status': 'Fail', 'warnings': [{'warning': 'Bad', "
            "'error_severity': 2}]}",
            "warning memory: Warm", bad);
        row("left out", "DCGM Diagnostic", "{'entity_id': 0, 'status': 'Pass'}", "pass", "not_tested");
        row("nobody's", "DCGM GPU Diagnostic",
            "{'gpu_ids': '0,1', 'status': 'Pass'}, {'status': 'Fail', 'warnings': 'Bad'}", "not_tested memory: Bad",
            "not_tested memory: Bad");
    }

    void readsEachOfDcgmsLayouts()
    {
        QFETCH(QByteArray, root);
        QFETCH(QByteArray, results);
        QFETCH(QString, first);
        QFETCH(QString, second);
        const NodeDiagnosis result =
            ofDcgm("Starting\n{'" + root
                       + "': {'test_categories': [{'category': 'Hardware', 'tests': [{'name': 'memory', 'results': ["
                       + results + "]}]}]}}\n",
                   results.contains("Fail") ? 226 : 0);
        QCOMPARE(said(result, 0).left(first.size()), first);
        QCOMPARE(said(result, 1).left(second.size()), second);
        QCOMPARE(result.verdict().grade == Grade::HardwareFault, results.contains("Bad"));
    }

    void aSkippedGpuDoesNotHideAFailedSummary()
    {
        const NodeDiagnosis result =
            ofDcgm("{'DCGM Diagnostic': {'test_categories': [{'category': 'Hardware', 'tests': [{'name': 'memory', "
                   "'results': [{'entity_id': 0, 'status': 'Skip'}, {'entity_id': 1, 'status': 'Pass'}], "
                   "'test_summary': {'status': 'Fail', 'warnings': 'Bad'}}]}]}}\n",
                   226);
        QCOMPARE(result.verdict().grade, Grade::HardwareFault);
    }

    void runsDcgmByItsOwnNumbers()
    {
        QCOMPARE(said(ofDcgm("{'DCGM Diagnostic': {'runtime_error': 'No nvvs'}}", 204), 0),
                 u"setup_problem DCGM: Its nvvs is missing · No nvvs");
        VERIFY_CONTAINS(said(ofDcgm("{'DCGM Diagnostic': {'test_cat", 0), 0),
                        u"setup_problem DCGM: Its answer cannot be read");
        const TestSshd node(u"node"_s);
        install(node, 2);
        watch();
        QCOMPARE(said(ended(start({.tool = Tool::Dcgm})), 0), u"setup_problem DCGM's dcgmi is not installed");
        node.install(u"dcgmi"_s, "| 5  | Name: H100 |\n|    | PCI Bus ID: 00000000:11:00.0 |\n|    | Device UUID: "
                                     + TestSshd::cudaUuid(1).toUtf8() + " |\n+--+\n");
        node.write(u"dcgmi.diag"_s, QByteArray("{'DCGM Diagnostic': {'test_categories': [{'tests': [{'name': 'pcie', "
                                               "'results': [{'entity_id': 5, 'status': 'Fail'}]}]}]}}")
                                        .replace('\'', '"'));
        QCOMPARE(said(ended(start({.level = Level::Standard, .tool = Tool::Dcgm}, 0b10)), 0),
                 u"hardware_fault pcie: Failed");
        QVERIFY(node.read(u"dcgmi.calls"_s).contains("[diag][-r][2][-i][5][-j]\n"));
        QCOMPARE(said(ended(start({.tool = Tool::Dcgm}, 0b01)), 0), u"setup_problem DCGM does not list this device");
        node.write(u"apps.csv"_s, "Unable to determine the device handle\n");
        VERIFY_CONTAINS(said(ended(start({.tool = Tool::Dcgm}, 0b10)), 0),
                        u"not_tested The driver does not say whether it is in use");
    }

    void runsHlQualOnGaudi()
    {
        const TestSshd node(u"node"_s);
        node.write(u"scontrol.-d"_s, "Node here not found\n");
        node.install(u"hl-smi"_s, "index, uuid, name, bus_id, temperature.aip [C]\n0, 01P0-A, HL-225, 0000:19:00.0, 41 "
                                  "C\n1, 01P0-B, HL-225, 0000:1a:00.0, 41 C\n| Compute Processes |\n");
        watch();
        VERIFY_CONTAINS(said(ended(start()), 0), u"setup_problem hl_qual is not installed");
        node.install(u"hl_qual"_s, "Test result summary\n[0000:19:00.0]: test: PASSED\n[0000:1A:00.0]: test: "
                                   "\x1b[31mFAILED\n== hl qual report ==\n\x1b[31mFAILED\n");
        NodeDiagnosis result = ended(start({.level = Level::Standard}));
        VERIFY_CONTAINS(said(result, 0), u"pass");
        VERIFY_CONTAINS(said(result, 1), u"hardware_fault Memory speed: hl_qual failed it");
        QVERIFY(
            node.read(u"hl_qual.calls"_s)
                .endsWith(
                    "[-gaudi2][-c][0000:19:00.0,0000:1a:00.0][-rmod][parallel][-dis_mon][-f2][-l][high][-t][60]\n"));
        node.write(u"hl_qual"_s, "Test result summary\n[0000:19:00.0]: test: PASSED\nhl qual report\nPASSED\n");
        VERIFY_CONTAINS(said(ended(start()), 1), u"not_tested Memory speed: hl_qual gave no verdict on this device");
        node.write(u"hl_qual"_s, "Segmentation fault\n");
        VERIFY_CONTAINS(said(ended(start()), 0),
                        u"setup_problem Memory speed: hl_qual gave no verdict · Segmentation fault");
    }
};

const Suite vendorToolsSuite = Suite::of<VendorToolsTest>();

} // namespace rackglass::test

#include "vendor_tools_test.moc"
