#pragma once

#include "models/cluster/cluster_setup.h"
#include "models/cluster/recent_history.h"
#include "models/core/worker_thread.h"

namespace rackglass {

/// A cluster being polled on a thread of its own.
class Cluster : public QObject
{
    Q_OBJECT

public:
    explicit Cluster(ClusterSetup setup, const Clock& clock = systemClock());

    const ClusterConfig& config() const { return m_config; }
    Duration interval() const { return m_interval; }
    const Clock& clock() const { return m_clock; }
    const History& history() const { return m_history; }
    /// The latest; never null.
    SnapshotPointer snapshot() const;

Q_SIGNALS:
    /// Snapshots that come faster than they are taken are skipped.
    void changed();

private:
    void receive(SnapshotPointer snapshot);

    ClusterConfig m_config;
    Duration m_interval;
    const Clock& m_clock;
    RecentHistory m_history;
    mutable std::mutex m_mutex;
    SnapshotPointer m_snapshot;
    std::atomic<bool> m_isAnnounced = false;
    WorkerThread m_thread; // last, so that it stops first
};

/// Polls every node until it has a verdict, on the calling thread.
SnapshotPointer pollOnce(ClusterSetup setup, const Clock& clock = systemClock());

} // namespace rackglass
