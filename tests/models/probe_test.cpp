#include "app/probe/checks.h"
#include "app/probe/pcie_link.h"
#include "models/core/files.h"
#include "models/diagnostics/judgement.h"
#include "models/reports/diagnosis_details.h"
#include "models/reports/diagnosis_report.h"
#include "models/store/diagnosis_store.h"
#include "models/store/records.h"
#include "models/store/run_store.h"
#include "tests/support/diagnosis_driver.h"

namespace rackglass::test {

/// What the probe, as it is shipped, finds on a stand-in driver, and how that is judged.
class ProbeTest : public QObject, DiagnosisDriver
{
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { clear(); }

    void passesSoundDevicesAndReusesTheFile()
    {
        const TestSshd node(u"node"_s);
        INSTALL_CUDA(node, 3);
        watch();
        const NodeDiagnosis first = ended(start());
        QCOMPARE(first.verdict().grade, Grade::Pass);
        const DeviceDiagnosis& device = first.devices.at(1);
        QCOMPARE(said(first, 1), m_passed);
        QVERIFY(device.figure(u"memory_tested_mib")->value > 0.95 * *device.figure(u"memory_tested_mib")->peak);
        QCOMPARE(qRound(*device.figure(u"copy_gbps")->peak), 3352);
        QCOMPARE(device.figure(u"to_host_gbps")->siblings, 55);
        QCOMPARE(device.peers.size(), 2);
        QCOMPARE(plotsOf(first, device).at(1).last, 660);

        const QString copy =
            QDir(node.path({})).entryInfoList({u"rackglass-[0-9]*"_s}).at(0).filePath() + u"/rackglass-probe"_s;
        QCOMPARE(QFileInfo(QFileInfo(copy).path()).permissions() & 0x77, QFile::Permissions());
        const QDateTime copiedAt = QFileInfo(copy).lastModified();
        node.write(u"faults"_s, "1 link 50\n");
        const NodeDiagnosis second = burn();
        QCOMPARE(second.devices[1].figure(u"to_host_gbps")->earlier, 55);
        QCOMPARE(QFileInfo(copy).lastModified(), copiedAt);

        QVERIFY(writeFile(copy, "#!/bin/sh\ntouch $NODE/ran\n"));
        QCOMPARE(burn().verdict().grade, Grade::Pass);
        QVERIFY(!QFile::exists(node.path(u"ran"_s)));
        const std::vector<Run> runs = storedRuns(m_cluster->files().store).value();
        QCOMPARE(runs.size(), 3);
        QCOMPARE(runs[2].outcome, Run::Outcome::Succeeded);
        VERIFY_CONTAINS(runs[2].commands, u"run_probe --level quick --patience 30 --device "_s + TestSshd::cudaUuid(0));
        QCOMPARE(toRecord(storedDiagnoses(m_cluster->files().store, first.run).value().at(0)), toRecord(first));
        QCOMPARE(incidents(), QStringList());
    }

    void findsAndPlacesPlantedFaults_data()
    {
        QTest::addColumn<QByteArray>("fault");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* fault, const char* expected) {
            QTest::newRow(fault) << QByteArray(fault) << QString::fromUtf8(expected);
        };
        row("stuck 0x2abcdec 17", "hardware_fault Memory: Bit 17 at offset 0x2abcdec reads 1 where 0 was written");
        row("stuck 0x0 0", "hardware_fault Memory: Bit 0 at offset 0x0 reads 1 where 0 was written");
        row("alias 0x5000 0x1805000",
            "hardware_fault Memory: Addresses alias: offset 0x5000 holds what was written to 0x1805000");
        row("sm 14", "hardware_fault Compute: Wrong tensor-core results from SM 14");
        row("fp32 2", "hardware_fault Compute: Wrong FP32 results from SM 2");
        row("link 13", "warning Host link: Only 13 GB/s from the host, 21 % of its peak of 63. Data arrives unchanged "
                       "both ways over PCIe 3 x16, where it could be PCIe 5 x16");
        row("garble", "hardware_fault Host link: Wrong data after a copy to the host. Bit 2 at offset 0x1000");
        row("memory 1500", "warning Memory speed: Only 1,500 GB/s within its memory, 45 % of its peak");
        row("throttle 128", "warning Full load: Its clocks were held down by the power brake");
        row("clock", "warning Full load: Its clock stayed at 345 of 1,980 MHz");
        row("hot", "Stopped at 93 °C, its slowdown temperature being 92 °C");
        row("hang", "hardware_fault Memory: It hangs: no progress for 6 s");
        row("crash", "not_tested Memory: The test crashed");
        row("error 214", "hardware_fault Memory: CUDA error 214");
        row("init 802",
            "setup_problem CUDA error 802 in cuInit: a planted \"error\". Check that Fabric Manager is running");
        row("busy", "not_tested A process is using it");
        row("mig", "not_tested It is split by MIG");
        row("blind", "not_tested Full load: Its temperature cannot be read");
    }

    void findsAndPlacesPlantedFaults()
    {
        QFETCH(QByteArray, fault);
        QFETCH(QString, expected);
        const TestSshd node(u"node"_s);
        INSTALL_CUDA(node, 2);
        node.write(u"faults"_s, "1 " + fault);
        watch();
        const NodeDiagnosis result = burn(6s);
        VERIFY_CONTAINS(said(result, 1), expected);
        QCOMPARE(result.verdictOn(result.devices[0]).grade, Grade::Pass);
        const Grade grade = result.verdict().grade;
        const QStringList opened = grade == Grade::HardwareFault ? QStringList{"node #1 diagnostic critical open"}
                                   : grade == Grade::Warning     ? QStringList{"node #1 diagnostic warning open"}
                                                                 : QStringList();
        QVERIFY(soon([&] { return incidents() == opened; }));
        QVERIFY(soon([&] { return processesWith(node.path(u"rackglass-"_s)).isEmpty(); }));
    }

    void blamesThePeerThatBadPairsHaveInCommon()
    {
        const TestSshd node(u"node"_s);
        INSTALL_CUDA(node, 4);
        node.write(u"faults"_s, "0 garble-peer 2\n1 garble-peer 2\n3 garble-peer 2\n");
        watch();
        NodeDiagnosis result = burn();
        VERIFY_CONTAINS(said(result, 2), u"hardware_fault Peer links: From #0 to #2: Wrong data. Bit 2");
        QCOMPARE(tallyOf(std::array{&std::as_const(result)}),
                 u"4 devices on 1 node: 1 with a hardware fault, 3 passed");
        node.write(u"faults"_s, "1 peer 0 290\n");
        result = burn();
        QCOMPARE(said(result, 0), u"warning Peer links: From #1 to #0: Only 290 GB/s, 74 % of its siblings' 390");
        QCOMPARE(said(result, 1), said(result, 0));
        QCOMPARE(said(result, 3), m_passed);
        node.write(u"faults"_s, "3 nvlinks\n");
        VERIFY_CONTAINS(said(burn(), 3), u"warning Peer links: Only 16 of its NVLinks are up, and 18 of its siblings'");
        node.write(u"faults"_s, "0 iommu\n");
        result = burn();
        QCOMPARE(result.verdict().grade, Grade::SetupProblem);
        VERIFY_CONTAINS(said(result, 3), u"Check ACS and the IOMMU");
    }

    void tellsASetupProblemFromAFault()
    {
        const TestSshd node(u"node"_s);
        INSTALL_CUDA(node, 1);
        watch();
        node.write(u"bin/uname"_s, "#!/bin/sh\necho ppc64le\n");
        QFile::setPermissions(node.path(u"bin/uname"_s), QFile::ReadOwner | QFile::ExeOwner);
        VERIFY_CONTAINS(said(ended(start()), 0),
                        u"setup_problem The probe is built for x86_64, and this node is ppc64le");
        node.remove(u"bin/uname"_s);
        node.install(u"getconf"_s, "glibc 2.12\n");
        VERIFY_CONTAINS(said(ended(start()), 0), u"or newer, and this node has 2.12");
        node.remove(u"bin/getconf"_s);
        // An empty file hides the driver that this machine may have.
        node.remove(u"lib/libcuda.so.1"_s);
        node.write(u"lib/libcuda.so.1"_s, {});
        VERIFY_CONTAINS(said(ended(start()), 0), u"setup_problem The NVIDIA driver's library is missing");
        QCOMPARE(incidents(), QStringList());
        node.write(u"failure"_s, "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver\n");
        VERIFY_CONTAINS(said(ended(start()), 0),
                        u"setup_problem Its devices cannot be listed: nvidia-smi: NVIDIA-SMI has failed");
    }

    void judgesSpeedAgainstSiblings()
    {
        NodeDiagnosis result = taken(4);
        for (size_t i = 0; const double speed : {600, 480, 590, 400}) {
            result.devices[i].checks = {{u"Full load"_s, Grade::Pass, u"Fine"_s}};
            result.devices[i++].figures = {{u"sustained_tflops"_s, speed}};
        }
        result.devices[3].limitWatts = 300;
        judgeSpeeds(result, {});
        QCOMPARE(said(result, 1), u"warning Full load: Only 480 TFLOP/s under load, 81 % of its siblings' 595. Fine");
        QCOMPARE(tallyOf(std::array{&std::as_const(result)}), u"4 devices on 1 node: 1 with a warning, 3 passed");
    }

    void knowsALinkIsTrainedDownOnlyFromARealSlot()
    {
        const auto inSlot = [](const char* vendor, const char* speed, const char* lanes) {
            scratchFile(u"slot/vendor"_s, vendor);
            scratchFile(u"slot/max_link_speed"_s, speed);
            probe::PcieLink link{4, 8, 4, 16};
            link.limitBySlot(QFileInfo(scratchFile(u"slot/max_link_width"_s, lanes)).path().toStdString());
            return link;
        };
        QVERIFY(inSlot("0x8086\n", "16.0 GT/s PCIe\n", "16\n").isTrainedDown());
        QCOMPARE(inSlot("0x8086\n", "32.0 GT/s PCIe\n", "16\n").inWords(), "PCIe 4 x8, where it could be PCIe 4 x16");
        QVERIFY(!inSlot("0x8086\n", "16.0 GT/s PCIe\n", "8\n").isTrainedDown());
        QVERIFY(!inSlot("0x1b36\n", "16.0 GT/s PCIe\n", "32\n").isTrainedDown());
        QCOMPARE(qRound(inSlot("0x1b36\n", "Unknown\n", "0\n").peakGbps()), 16);
    }

    void patternsDifferBeyond4Gibibytes()
    {
        using namespace probe;
        for (const Pattern pattern : {Pattern{Fill::Address}, Pattern{Fill::Random, 5}}) {
            std::vector<Word> words(700);
            const auto findings = std::make_unique<Findings>();
            const auto pass = [&](u64 firstIndex, Pattern expected, Pattern next) {
                const Sweep sweep{words.data(), words.size(), firstIndex, expected, next, findings.get()};
                for (u32 thread = 0; thread < sweep.blocks() * Sweep::threads; ++thread)
                    sweepAs(sweep, thread / Sweep::threads, thread % Sweep::threads);
                return std::exchange(findings->wrongWords, 0);
            };
            pass(u64(1) << 33, {}, pattern);
            QCOMPARE(pass(u64(1) << 33, pattern, {}), 0);
            for (int bit = 0; bit < 36; ++bit)
                QCOMPARE(pass((u64(1) << 33) ^ (u64(1) << bit), pattern, {}), words.size());
        }
        QCOMPARE(countIfWrong(1, NAN), 1);
    }
};

const Suite probeSuite = Suite::of<ProbeTest>();

} // namespace rackglass::test

#include "probe_test.moc"
