#pragma once

#include "app/demo/simulation.h"
#include "models/cluster/cluster_config.h"
#include "models/core/result.h"
#include "models/core/worker_thread.h"

namespace rackglass::demo {

inline constexpr int defaultSize = 128;
inline constexpr int maxSize = 12'500;

/// A simulated fleet, served from a thread of its own for as long as this lives.
class DemoFleet
{
public:
    static Result<std::shared_ptr<DemoFleet>> start(Simulation simulation, const Clock& clock = systemClock());

    /// "address:port" for each node.
    const QStringList& addresses() const { return m_addresses; }
    /// The same with names and racks, to be polled like any other cluster.
    const ClusterConfig& config() const { return m_config; }

private:
    QStringList m_addresses;
    ClusterConfig m_config;
    std::optional<WorkerThread> m_thread;
};

} // namespace rackglass::demo
