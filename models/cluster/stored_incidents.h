#pragma once

#include "models/cluster/cluster_config.h"
#include "models/fleet/incident.h"

namespace rackglass {

/// All of a cluster's, with its silences. Reads the disk.
Result<IncidentList> storedIncidents(const ClusterConfig& config);
/// For a process that does not watch the cluster. One that does picks it up from the store.
Result<> applyToStored(const ClusterConfig& config, const IncidentAction& action, Time now);

} // namespace rackglass
