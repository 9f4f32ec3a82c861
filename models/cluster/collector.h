#pragma once

#include "models/cluster/cluster_setup.h"
#include "models/cluster/recent_history.h"
#include "models/faults/fault_rules.h"
#include "models/telemetry/source.h"

#include <QElapsedTimer>

namespace rackglass {

/// Takes a source's nodes through the fault rules and into snapshots, on the thread that made it.
class Collector : public QObject
{
public:
    /// `isFinal` is true once, for a cluster that is polled once.
    using Publish = std::function<void(SnapshotPointer snapshot, bool isFinal)>;

    /// `history` may be null.
    Collector(ClusterSetup setup, const Clock& clock, RecentHistory* history, Publish publish);

private:
    void collectSoon();
    void collect(bool isFinal);
    /// Returns whether anything but readings changed.
    bool apply(Source::Changes changes, Time now);

    ClusterSetup m_setup;
    const Clock& m_clock;
    RecentHistory* m_history;
    Publish m_publish;
    FaultRules m_rules;
    std::unique_ptr<Source> m_source;
    std::vector<NodePointer> m_nodes;
    QHash<QString, size_t> m_positions;
    QTimer m_timer;
    QElapsedTimer m_sincePublished;
    bool m_hasNews = false;
};

} // namespace rackglass
