#pragma once

#include "models/cluster/cluster.h"

namespace rackglass {

/// Polls every node until it has a verdict, on the calling thread. It goes by what is stored, and stores nothing.
/// `storeProblem` is told if the store cannot be read.
SnapshotPointer pollOnce(ClusterSetup setup, const Clock& clock = systemClock(),
                         const std::function<void(const QString&)>& storeProblem = {});

/// For a cluster that is read from a metrics server: its present, whose history can be read for as long as this lives.
class RelayedPast
{
public:
    /// Waits for the server's answer.
    explicit RelayedPast(ClusterSetup setup);

    /// Fails if no node could be read.
    Result<SnapshotPointer> fleet() const;

private:
    Cluster m_cluster;
};

} // namespace rackglass
