#pragma once

#include "models/cluster/cluster_setup.h"
#include "models/faults/fault_rules.h"
#include "models/telemetry/node_assembler.h"
#include "tests/support/manual_clock.h"

/// Synthetic exporter output, and short ways to take it through the models.
namespace rackglass::test {

struct Gpu
{
    int index = 0;
    /// Names without DCGM_FI_DEV_. These replace or add to a healthy device's; NaN leaves one out.
    QMap<QByteArray, double> fields;
    /// The end of its UUID; the index unless given.
    QByteArray card;
};

/// What dcgm-exporter says about these H100s. `node` makes their UUIDs differ from another node's.
QByteArray dcgm(const std::vector<Gpu>& gpus, const QByteArray& node = "a");
QByteArray healthyDcgm(int count, const QByteArray& node = "a");
QByteArray gaudiReply();
QByteArray nodeExporterReply();

/// With the built-in tables.
const ClusterSetup& builtInSetup();
Scrape scrapeOf(const QByteArray& body);
ClusterSetup setupFor(const QStringList& targets, const Access& access = {});

/// One node with one exporter, fed by hand.
class NodeBench
{
public:
    NodeBench();

    /// Each of these is one poll, 5 s after the last.
    const Node& reply(const QByteArray& body, int status = 200);
    const Node& refuse();
    const Node& wait(Duration duration);

    const Node& node() const { return *m_node; }
    /// "kind:severity" for each fault, with "#code" after an Xid's kind.
    QStringList faults() const;
    /// How long the exporter wants to rest after the last poll.
    Duration rest() const { return m_due - m_clock.now(); }

private:
    const Node& record(const HttpReply& reply);

    ManualClock m_clock;
    PollSettings m_settings;
    Exporter m_exporter;
    NodeAssembler m_assembler;
    FaultRules m_rules;
    std::optional<Node> m_node;
    Time m_due;
};

/// A judged node of that name, as one poll would find it.
NodePointer nodeFrom(const QString& name, const QByteArray& body, const Labels& labels = {});
NodePointer downNode(const QString& name, const Labels& labels = {});
SnapshotPointer snapshotOf(std::vector<NodePointer> nodes);

} // namespace rackglass::test
