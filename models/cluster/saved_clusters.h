#pragma once

#include "models/cluster/cluster_config.h"
#include "models/core/result.h"

/// Named clusters, each a JSON file in the config folder.
namespace rackglass::saved {

QStringList clusterNames();
Result<ClusterConfig> loadCluster(const QString& name);

enum class IfTaken : quint8 { Refuse, Replace };
/// Refuses a target that holds a password.
Result<> saveCluster(const ClusterConfig& config, IfTaken ifTaken);

/// The one that was last opened in the window, or the only one; empty if there is neither.
QString lastCluster();
void setLastCluster(const QString& name);

} // namespace rackglass::saved
