#include "models/cluster/poll_once.h"

#include "models/cluster/collector.h"
#include "models/cluster/ledger.h"

#include <QCoreApplication>

namespace rackglass {
namespace {

ClusterSetup askedOnce(ClusterSetup setup)
{
    setup.poll.once = true;
    return setup;
}

} // namespace

SnapshotPointer pollOnce(ClusterSetup setup, const Clock& clock,
                         const std::function<void(const QString&)>& storeProblem)
{
    Ledger ledger(setup.files.store, Database::Access::Read);
    Memories recalled = ledger.recall();
    if (storeProblem && !ledger.problem().isEmpty())
        storeProblem(u"Stored silences and resolutions are not honoured. "_s + ledger.problem());

    QEventLoop loop;
    Snapshot result;
    const auto gateway = setup.makeGateway();
    const Collector collector(askedOnce(std::move(setup)), *gateway, std::move(recalled), clock,
                              [&](const Collector::Batch& batch) {
                                  if (batch.isFinal) {
                                      result = *batch.snapshot;
                                      loop.quit();
                                  }
                              });
    loop.exec();
    for (const NodePointer& node : result.nodes)
        ledger.book().rehome(*node, result);
    for (NodePointer& node : result.nodes)
        node = ledger.book().annotate(node, result.time);
    return std::make_shared<Snapshot>(std::move(result));
}

RelayedPast::RelayedPast(ClusterSetup setup)
    : m_cluster(askedOnce(std::move(setup)))
{
    while (!m_cluster.status().isFinal)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

Result<SnapshotPointer> RelayedPast::fleet() const
{
    SnapshotPointer snapshot = m_cluster.snapshot();
    const auto isUnread = [](const NodePointer& node) { return node->devices.empty() && !node->reach.cut.isEmpty(); };
    if (!std::ranges::all_of(snapshot->nodes, isUnread))
        return snapshot;
    return failure(snapshot->nodes.empty() ? u"The server lists no node"_s : snapshot->nodes.front()->reach.cut);
}

} // namespace rackglass
