#include "tests/support/fixtures.h"

#include "models/core/text.h"

namespace rackglass::test {
namespace {

NodePointer renamed(Node node, const QString& name, const Labels& labels)
{
    node.name = name;
    node.labels = labels;
    return std::make_shared<Node>(std::move(node));
}

} // namespace

QByteArray dcgm(const std::vector<Gpu>& gpus, const QByteArray& node)
{
    QByteArray text;
    for (const Gpu& gpu : gpus) {
        QMap<QByteArray, double> fields{{"GPU_TEMP", 50 + gpu.index}, {"POWER_USAGE", 300}, {"GPU_UTIL", 90},
                                        {"FB_USED", 20000},           {"FB_FREE", 60000},   {"XID_ERRORS", 0}};
        fields.insert(gpu.fields);
        const QByteArray index = QByteArray::number(gpu.index);
        for (const auto [name, value] : fields.asKeyValueRange()) {
            if (std::isnan(value))
                continue;
            text += "DCGM_FI_DEV_" + name + "{gpu=\"" + index + "\",UUID=\"GPU-" + node + "-"
                    + (gpu.card.isEmpty() ? index : gpu.card)
                    + R"(",modelName="NVIDIA H100 80GB HBM3",Hostname="some-pod"} )"
                    + QByteArray::number(value, 'g', 17) + '\n';
        }
    }
    return text;
}

QByteArray healthyDcgm(int count, const QByteArray& node)
{
    std::vector<Gpu> gpus;
    gpus.reserve(size_t(count));
    for (int index = 0; index < count; ++index)
        gpus.push_back({index});
    return dcgm(gpus, node);
}

QByteArray gaudiReply()
{
    return QByteArray(R"(habanalabs_temperature_onchip{@} 41
habanalabs_temperature_onboard{@} 30
habanalabs_power_mW{@} 231500
habanalabs_utilization{@} 37
habanalabs_memory_used_bytes{@} 1.073741824e+10
habanalabs_memory_total_bytes{@} 1.03079215104e+11
habanalabs_temperature_threshold_slowdown{@} 95
habanalabs_temperature_threshold_gpu{@} 0
accelerator_power_usage_watts{@} 231500
)")
        .replace(
            '@',
            R"(Serial="AM1",UUID="01P0-HL2080A0-1",device="AM1",driver="1.21.0",id="0",pod_name="",pod_namespace="")");
}

QByteArray nodeExporterReply()
{
    return "node_load1 1.5\nnode_memory_MemTotal_bytes 4294967296\nnode_memory_MemAvailable_bytes 1073741824\n";
}

ClusterSetup setupFor(const QStringList& targets, const Access& access)
{
    auto setup = ClusterSetup::prepare({.targets = targets, .access = access});
    if (!setup)
        qFatal("%s", qPrintable(setup.error()));
    // No test asks a real name service.
    setup->http.lookup = [](const QString& host) -> Result<Addresses> {
        if (host.endsWith(u".test"))
            return "127.0.0.1";
        return failure(u"host name not found"_s);
    };
    return *setup;
}

const ClusterSetup& builtInSetup()
{
    static const ClusterSetup setup = setupFor({u"127.0.0.1:1"_s});
    return setup;
}

Scrape scrapeOf(const QByteArray& body)
{
    return ScrapeReader(*builtInSetup().tables->dialects).read(body.toStdString()).value();
}

NodeBench::NodeBench()
    : m_exporter(QUrl(u"http://127.0.0.1:1/metrics"_s), Exporter::Origin::Listed, *builtInSetup().tables->dialects,
                 m_settings)
    , m_assembler(u"node"_s, {})
    , m_rules(builtInSetup().tables->limits, builtInSetup().tables->xids)
{
    m_assembler.setExporters({&m_exporter});
    wait(0s);
}

const Node& NodeBench::reply(const QByteArray& body, int status)
{
    return record({.status = status,
                   .body = body.toStdString(),
                   .error = status == 200 ? QString() : u"HTTP %1"_s.arg(status),
                   .wasDelivered = true});
}

const Node& NodeBench::refuse()
{
    return record({.error = u"connection refused"_s});
}

const Node& NodeBench::record(const HttpReply& reply)
{
    m_clock.advance(5s);
    m_due = m_exporter.record(reply, m_clock.now(), m_clock.now());
    return wait(0s);
}

const Node& NodeBench::wait(Duration duration)
{
    m_clock.advance(duration);
    Node next = m_assembler.assemble(m_clock.now());
    m_rules.judge(next, m_clock.now());
    m_node = std::move(next);
    return *m_node;
}

QStringList NodeBench::faults() const
{
    QStringList list;
    for (const Fault& fault : m_node->faults) {
        const QString code = fault.kind == FaultKind::Xid ? u"#%1"_s.arg(*fault.code) : QString();
        list << nameOf(fault.kind) + code + u':' + nameOf(fault.severity);
    }
    return list;
}

NodePointer nodeFrom(const QString& name, const QByteArray& body, const Labels& labels)
{
    return renamed(NodeBench().reply(body), name, labels);
}

NodePointer downNode(const QString& name, const Labels& labels)
{
    NodeBench bench;
    bench.refuse();
    return renamed(bench.refuse(), name, labels);
}

SnapshotPointer snapshotOf(std::vector<NodePointer> nodes)
{
    std::ranges::sort(nodes, [](const NodePointer& a, const NodePointer& b) { return naturalLess(a->name, b->name); });
    return std::make_shared<Snapshot>(Snapshot{ManualClock().now(), std::move(nodes)});
}

} // namespace rackglass::test
