#include "models/core/files.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace rackglass::test {

class CapturesTest : public QObject
{
    Q_OBJECT

    /// Output of real exporters, which is not ours to distribute.
    static QDir folder() { return {qEnvironmentVariable("RACKGLASS_CAPTURES") + u"/exporters"_s}; }
    static QByteArray capture(const QString& name) { return readTextFile(folder().filePath(name)).value().toUtf8(); }

    static QString digest(const Device& device)
    {
        QStringList parts{QString::number(device.index()), device.card->model};
        for (const Metric metric : {Metric::Temperature, Metric::MemoryTemperature, Metric::Power, Metric::Utilization,
                                    Metric::MemoryUsed, Metric::MemoryTotal})
            parts << (device.reading(metric) ? QString::number(*device.reading(metric)) : u"-"_s);
        return parts.join(u'|') + u'|' + QString::number(device.slices.size());
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (qEnvironmentVariableIsEmpty("RACKGLASS_CAPTURES"))
            QSKIP("RACKGLASS_CAPTURES is not set");
    }

    void readsDevices_data()
    {
        // index|model|°C|memory °C|W|%|MiB used|MiB in all|slices
        QTest::addColumn<QStringList>("devices");
        QTest::addColumn<int>("badLines");
        QTest::addColumn<QStringList>("faults");
        const QStringList none;
        QTest::newRow("dcgm-2xT4-k8s.txt")
            << QStringList{"0|Tesla T4|55|-|28.722|0|128|14959|0", "1|Tesla T4|52|-|17.035|0|5|14960|0"} << 0 << none;
        QTest::newRow("dcgm-A100-mig-1-active.txt")
            << QStringList{"0|NVIDIA A100-SXM4-40GB|37|39|115.294|99.9892|4384|4864|1"} << 1 << none;
        QTest::newRow("dcgm-A100-mig-4-instances.txt")
            << QStringList{"0|NVIDIA A100-SXM4-40GB|35|36|112.252|8.16986|4409|24446|4"} << 1 << none;
        QTest::newRow("dcgm-A100-mig-off-two-scrapes.txt")
            << QStringList{"0|NVIDIA A100-SXM4-40GB|29|28|45.999|0|0|40384|0"} << 3 << none;
        QTest::newRow("dcgm-A100-mig-on-no-instances.txt")
            << QStringList{"0|NVIDIA A100-SXM4-40GB|32|30|75.96|0.0033|-|-|0"} << 1 << none;
        QTest::newRow("smi-exporter-H200-load.txt")
            << QStringList{"0|NVIDIA H200|52|40|627.4|100|32362|143771|0"} << 0 << none;
        QTest::newRow("smi-exporter-H100-mig-load.txt")
            << QStringList{"0|NVIDIA H100 80GB HBM3|53|59|433.78|-|11125|81559|0"} << 0 << none;
        QTest::newRow("smi-exporter-RTX2080S-idle.txt")
            << QStringList{"0|NVIDIA GeForce RTX 2080 SUPER|33|-|39.17|0|211|8192|0"} << 0 << none;
        QTest::newRow("smi-exporter-demo-2xH200-SYNTHETIC.txt")
            << QStringList{"0|NVIDIA H200|52|40|627.4|100|32362|143771|2",
                           "1|NVIDIA H200|52|40|627.4|100|32362|143771|0"}
            << 0 << QStringList{"xid#79:critical"};
    }

    void readsDevices()
    {
        NodeBench bench;
        const Node& node = bench.reply(capture(QString::fromUtf8(QTest::currentDataTag())));
        QStringList digests;
        std::ranges::transform(node.devices, std::back_inserter(digests), digest);
        QTEST(digests, "devices");
        QTEST(node.exporters.at(0).badLines, "badLines");
        QTEST(bench.faults(), "faults");
    }

    void readsNodeExporter()
    {
        const Scrape scrape = scrapeOf(capture(u"node-exporter-e2e.txt"_s));
        QVERIFY(scrape.devices.empty());
        QCOMPARE(scrape.badLines, 0);
        QCOMPARE(scrape.host->cpuCount, 8);
        QCOMPARE(scrape.host->load, 0.21);
        QCOMPARE(scrape.host->memoryTotalMib, 3831959552.0 / (1 << 20));
        QVERIFY(!scrape.host->memoryUsedMib && !scrape.host->fullestDisk);
        QCOMPARE(scrape.host->infinibandActive(), 3);
        QCOMPARE(scrape.host->bootTime, Time(1418183276s));
    }

    void findsNoDeviceInVllm()
    {
        const Scrape scrape = scrapeOf(capture(u"vllm-qwen.txt"_s));
        QVERIFY(scrape.devices.empty() && !scrape.dialect && scrape.goodLines > 100);
        QCOMPARE(scrape.badLines, 0);
    }
};

const Suite capturesSuite = Suite::of<CapturesTest>();

} // namespace rackglass::test

#include "captures_test.moc"
