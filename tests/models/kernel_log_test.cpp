#include "models/cluster/card_record.h"
#include "models/cluster/poll_once.h"
#include "models/core/files.h"
#include "models/inspection/log_reader.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <QTest>

namespace rackglass::test {

/// From the lines of a kernel log to incidents. The lines are synthetic, in the drivers' shapes.
class KernelLogTest : public QObject
{
    Q_OBJECT

    using Lines = std::vector<std::pair<Time, QByteArray>>;

    static KernelLog read(const QByteArray& source, const QByteArray& text, const QByteArray& clocks, Time now)
    {
        return readKernelLog({.output = "\nB:" + source + '\n' + text + "\nB:clock\n" + clocks, .boundary = "B"},
                             *builtInSetup().tables, now);
    }
    static KernelLog dmesg(const Lines& lines, Time bootedAt, Time now, const QByteArray& boot = "b1")
    {
        QByteArray text;
        for (const auto& [time, message] : lines)
            text += "[ " + QByteArray::number(toSeconds(time - bootedAt), 'f', 6) + "] " + message + '\n';
        KernelLog log =
            read("dmesg", text, "0 " + QByteArray::number(toSeconds(now - bootedAt), 'f', 3) + ' ' + boot, now);
        for (int index = 0; index < 4; ++index)
            log.uuids.insert(u"0000:1%1:00"_s.arg(index), u"GPU-n0-%1"_s.arg(index));
        return log;
    }
    static QByteArray xid(int gpu, const QByteArray& rest)
    {
        return "NVRM: Xid (PCI:0000:1" + QByteArray::number(gpu) + ":00): " + rest;
    }

    Time ago(Duration age) const { return m_fleet->clock().now() - age; }
    void merge(const KernelLog& log)
    {
        m_fleet->cluster().mergeLog(u"n0"_s, log);
        m_fleet->act({IncidentAction::Type::Note}); // which waits its turn behind that
    }
    void merge(const Lines& lines) { merge(dmesg(lines, m_bootedAt, ago(0s))); }
    Health health(int slot) const { return m_fleet->snapshot()->nodes[0]->deviceAt(slot)->health; }
    QStringList logLines(size_t number)
    {
        QStringList texts;
        for (const Event& event : m_fleet->incidents().at(number)->events) {
            if (event.type == Event::Type::Log)
                texts << event.text;
        }
        return texts;
    }

    std::unique_ptr<Scenario> m_fleet;
    Time m_bootedAt;

private Q_SLOTS:
    void init()
    {
        m_fleet = std::make_unique<Scenario>();
        m_fleet->start();
        m_bootedAt = ago(100h);
    }
    void cleanup() { m_fleet.reset(); }

    void decodes()
    {
        const std::vector<std::pair<QByteArray, QString>> cases{
            {"NVRM: Xid (0000:3b:00): 31, Ch 00000010", "xid 31 notice 0000:3b:00"},
            {"NVRM: Xid (PCI:0000:3B:00 GPU-I:02 GPU-CI:00): 48, pid=1, name=a", "xid 48 critical 0000:3b:00"},
            {"NVRM: Xid (PCI:0000:3b:00): 13, pid=1, name=Xid (PCI:0000:3c:00): 79", "xid 13 notice 0000:3b:00"},
            {"NVRM: Xid (PCI:0000:3b:00): 13, pid=1, name=SXid (a): 1, Fatal", "xid 13 notice 0000:3b:00"},
            {"NVRM: Xid (PCI:0000:3b:00): 74, NVLink: fatal error detected on link 6(0x200, 0x0, 0x0, 0x0, 0x0, 0x0, "
             "0x0)",
             "xid 74 critical 0000:3b:00"},
            {"NVRM: Xid (PCI:0000:3b:00): 74, NVLink: fatal error detected on link 6(0x800001, 0x0, 0x0, 0x0, 0x0, "
             "0x0, 0x0)",
             "xid 74 notice 0000:3b:00"},
            {"NVRM: Xid (PCI:0009:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link -1",
             "kernel_log 149 critical 0009:01:00"},
            {"NVRM: Xid (PCI:0009:01:00): 145, RLW_SRC_TRACK Nonfatal XC0 i0", "xid 145 notice 0009:01:00"},
            {"NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot "
             "Required)",
             "kernel_log 154 critical 0009:01:00"},
            {"NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x2 (Node Reboot Required) to 0x0 "
             "(None)",
             ""},
            {"NVRM: Xid (PCI:0000:3b:00): 777, new", "xid 777 warning 0000:3b:00"},
            {"NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.", "xid 79 critical 0000:3b:00"},
            {"NVRM: The NVIDIA GPU 0000:3b:00.0\n   NVRM: (PCI ID: 10de:2330) installed in this system has\n   NVRM: "
             "fallen off the bus and",
             "xid 79 critical 0000:3b:00"},
            {"NVRM: The NVIDIA GPU 0000:3b:00.0\n[ 5.000001] NVRM: fallen off the bus and",
             "xid 79 critical 0000:3b:00"},
            {"nvidia-nvswitch2: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 17 LTSSM Fault Up",
             "sxid 20034 critical 0000:c4:00"},
            {"nvidia-nvswitch2: SXid (PCI:0000:c4:00.0): 20034, Severity 1 Engine instance 17", ""},
            {"nvidia-nvswitch2: SXid (PCI:0000:c4:00.0): 11012, Non-fatal, Link 1", "sxid 11012 notice 0000:c4:00"},
            {"nvidia 0000:3b:00.0: PCIe Bus Error: severity=Correctable, type=Physical Layer",
             "pcie_error 4 notice 0000:3b:00"},
            {"nvidia 0000:3b:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=x",
             "pcie_error 3 warning 0000:3b:00"},
            {"nvidia 0000:3b:00.0: PCIe Bus Error: severity=Uncorrectable (Fatal), type=x",
             "pcie_error 2 critical 0000:3b:00"},
            {"habanalabs 0000:19:00.0: Device heartbeat failed! PCI link is healthy",
             "kernel_log 7 critical 0000:19:00"},
            {"habanalabs hl3: ECC error detected. address: 0x1. Syndrom: 0x2. block id 0. critical 0.",
             "kernel_log 9 notice 3"},
            {"habanalabs 0000:19:00.0: Successfully added device to habanalabs driver", ""},
        };
        for (const auto& [line, expected] : cases) {
            QStringList found;
            for (const LogEntry& entry : read("dmesg", "[    5.000000] " + line, "0 9 b", ago(0s)).entries) {
                found << nameOf(entry.fault.kind) << QString::number(entry.fault.code.value_or(0))
                      << nameOf(entry.fault.severity) << (entry.index ? QString::number(*entry.index) : entry.pci);
            }
            QVERIFY2(found.join(u' ') == expected, qPrintable(QString::fromUtf8(line) + u" -> "_s + found.join(u' ')));
        }
    }

    void correctsTheNodesClock()
    {
        const QByteArray record =
            R"({"__REALTIME_TIMESTAMP":"1000000000","_SOURCE_MONOTONIC_TIMESTAMP":"7","_BOOT_ID":"ab","MESSAGE":"NVRM: Xid (PCI:0000:10:00): 48, x"})";
        const KernelLog log = read("journal", record, "1060.0 500 a-b", ago(0s));
        QCOMPARE(log.entries.at(0).fault.since, ago(1min));
        QVERIFY(log.stands(log.entries[0], ago(0s)));
        VERIFY_CONTAINS(
            read("unreadable", "dmesg: read kernel buffer failed: Operation not permitted", "1 1 b", ago(0s)).problem,
            u"not permitted");
        VERIFY_CONTAINS(read("dmesg", "NVRM: Xid (PCI:0000:10:00): 48, x", "1 1 b", ago(0s)).problem, u"no times");
    }

    void givesAnIncidentItsTrueTimeOnce()
    {
        m_fleet->stop();
        m_fleet->set(0, 2, {{"XID_ERRORS", 79}});
        m_fleet->start();
        QVERIFY(m_fleet->incidents().at(0)->lead().ageUnknown);
        const Time fell = ago(3h);
        Lines lines{{fell, xid(2, "79, GPU has fallen off the bus.")},
                    {fell + 1ms, "NVRM: GPU 0000:12:00.0: GPU has fallen off the bus."}};
        for (int i = 1; i <= 24; ++i)
            lines.emplace_back(fell + (i * 1s), xid(2, "45, Ch 1"));
        for (int reading = 0; reading < 3; ++reading) {
            merge(lines);
            QCOMPARE(m_fleet->incidents().size(), 1);
            QCOMPARE(logLines(0),
                     (QStringList{"Xid 79: The GPU has fallen off the bus",
                                  u"Xid 45: A job was cleaned up after a kill or an earlier error × 24"_s}));
            const Fault& lead = m_fleet->incidents()[0]->lead();
            QVERIFY(lead.since == fell && !lead.ageUnknown && lead.count == 1);
            m_fleet->start();
        }
        const QString path = scratchFile(u"evidence.html"_s, {});
        QVERIFY(saveEvidence(path, {u"n0"_s, 2}, m_fleet->snapshot(), {}, m_fleet->cluster().files().store, ago(0s)));
        VERIFY_CONTAINS(readTextFile(path).value(), u"Kernel log: NVRM: Xid (PCI:0000:12:00): 79");
    }

    void raisesWhatOnlyTheLogShowsUntilAReset()
    {
        merge({{ago(1h), xid(1, "48, DBE")}});
        QCOMPARE(m_fleet->open(), QStringList{"n0 #1 xid#48 critical"});
        QCOMPARE(health(1), Health::Critical);
        m_fleet->run(3min);
        m_fleet->start();
        QCOMPARE(health(1), Health::Critical);
        QCOMPARE(pollOnce(m_fleet->setup(), m_fleet->clock())->nodes[0]->devices[1].health, Health::Critical);
        m_fleet->reloadDriver(0);
        m_fleet->run(20s);
        QCOMPARE(m_fleet->open(), QStringList());
        QCOMPARE(health(1), Health::Ok);
    }

    void countsOnceWhatTheExporterShowsLater()
    {
        merge({{ago(5s), xid(1, "48, DBE")}});
        m_fleet->act({IncidentAction::Type::Acknowledge, {1}});
        m_fleet->set(0, 1, {{"XID_ERRORS", 48}});
        m_fleet->run(1min);
        QCOMPARE(m_fleet->incidents().size(), 1);
        QCOMPARE(m_fleet->incidents()[0]->count(), 1);
        QVERIFY(m_fleet->incidents()[0]->isAcknowledged);
        QCOMPARE(m_fleet->snapshot()->nodes[0]->faults.size(), 1);
    }

    void reopensOnlyForANewLine()
    {
        Lines lines{{ago(1h), xid(1, "119, timeout")}};
        merge(lines);
        m_fleet->act({IncidentAction::Type::Resolve, {1}});
        QCOMPARE(health(1), Health::Ok);
        m_fleet->step();
        merge(lines);
        QCOMPARE(m_fleet->open(), QStringList());
        lines.emplace_back(ago(1s), lines[0].second);
        merge(lines);
        QCOMPARE(m_fleet->open(), QStringList{"n0 #1 xid#119 critical"});
        QCOMPARE(m_fleet->incidents()[0]->count(), 2);
        // A later reading shows that it has rebooted.
        m_fleet->run(1min);
        merge(dmesg({}, ago(20s), ago(0s), "b2"));
        QCOMPARE(m_fleet->open(), QStringList());
    }

    void raisesNoAlarmForWhatIsOverOrNotOurs()
    {
        merge({{ago(50h), xid(0, "48, old")},
               {ago(5h), xid(1, "79, before a reload")},
               {ago(4h), "NVRM: loading NVIDIA UNIX x86_64 Kernel Module"},
               {ago(3h), xid(2, "31, a job's own")},
               {ago(2h), "mlx5_core 0000:99:00.0: PCIe Bus Error: severity=Uncorrectable (Fatal)"},
               {ago(1h), "NVRM: GPU at PCI:0000:13:00: GPU-0dd"},
               {ago(1h) + 1s, xid(3, "79, another card's")}});
        QCOMPARE(m_fleet->open(), QStringList());
        QCOMPARE(m_fleet->incidents().size(), 3);
        QVERIFY(std::ranges::all_of(m_fleet->incidents(),
                                    [](const IncidentPointer& each) { return each->marks.news == 0; }));
        QVERIFY(m_fleet->snapshot()->nodes[0]->faults.empty());
    }

    void isNotHiddenByALesserIncidentThatWasResolved()
    {
        m_fleet->set(0, 1, {{"ROW_REMAP_PENDING", 1}});
        m_fleet->run(30s);
        m_fleet->act({IncidentAction::Type::Resolve, {1}});
        merge({{ago(25s), xid(1, "95, Uncontained")}});
        QCOMPARE(m_fleet->open(), QStringList{"n0 #1 xid#95 critical"});
    }

    void honoursAResetThatWasSeenOrThatTheDriverReports()
    {
        m_fleet->run(1min);
        m_fleet->reloadDriver(0);
        m_fleet->run(1min);
        merge({{ago(100s), xid(0, "119, before the counter fell")},
               {ago(20s), xid(1, "154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)")},
               {ago(10s), xid(1, "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)")}});
        QCOMPARE(m_fleet->open(), QStringList());
    }

    void keepsWhatTheDriverFoundAsItLoadedAndWhatNeedsAReboot()
    {
        merge({{ago(50h), "NVRM: loading NVIDIA UNIX x86_64 Kernel Module"},
               {ago(49h), xid(1, "154, changed from 0x0 (None) to 0x2 (Node Reboot Required)")}});
        QCOMPARE(m_fleet->open(), QStringList{"n0 #1 kernel_log critical"});
        merge({{ago(61s), "NVRM: The NVIDIA GPU 0000:77:00.0 has fallen off the bus and is not responding"},
               {ago(60s), "NVRM: loading NVIDIA UNIX x86_64 Kernel Module"}});
        QCOMPARE(m_fleet->open(), QStringList{"n0 xid#79 critical"});
    }

    void countsEachKindOfPcieErrorByItself()
    {
        const QByteArray error = "nvidia 0000:11:00.0: PCIe Bus Error: severity=";
        merge({{ago(9s), error + "Correctable"},
               {ago(8s), error + "Correctable"},
               {ago(7s), error + "Uncorrectable (Fatal)"}});
        QCOMPARE(m_fleet->open(), QStringList{"n0 #1 pcie_error critical"});
        QCOMPARE(m_fleet->incidents()[0]->count(), 1);
    }

    void putsASwitchOnItsNode()
    {
        merge({{ago(1min), "nvidia-nvswitch2: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 17"}});
        m_fleet->run(1min);
        QCOMPARE(m_fleet->open(), QStringList{"n0 sxid critical"});
        QCOMPARE(m_fleet->snapshot()->nodes[0]->ownHealth(), Health::Critical);
    }

    void namesAVanishedDeviceByItsCause()
    {
        m_fleet->setGpus(0, {{0}, {1}, {2}});
        m_fleet->run(30s);
        QCOMPARE(m_fleet->open(), QStringList{"n0 #3 device_missing critical"});
        merge({{ago(35s), xid(3, "79, gone")}});
        m_fleet->run(30s);
        QCOMPARE(m_fleet->open(), QStringList{"n0 #3 xid#79 critical"});
    }
};

const Suite kernelLogSuite = Suite::of<KernelLogTest>();

} // namespace rackglass::test

#include "kernel_log_test.moc"
