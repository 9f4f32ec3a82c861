#pragma once

#include "models/cluster/cluster_config.h"
#include "models/core/text.h"

namespace rackglass {

/// Where what belongs to one cluster is kept. An unnamed one goes by its file's path, or by its targets.
struct ClusterFiles
{
    static ClusterFiles of(const ClusterConfig& config);

    /// For a cluster that has been edited or saved, and has stopped: its thresholds and receivers go with it, and the
    /// store of an unnamed one. Nothing is overwritten.
    static Result<> carryOver(const ClusterConfig& before, const ClusterConfig& after);

    /// A folder.
    QString store;
    QString thresholds;
    QString alerts;

    QString recorderLock() const { return store.isEmpty() ? store : store + u"/recorder.lock"_s; }
};

} // namespace rackglass
