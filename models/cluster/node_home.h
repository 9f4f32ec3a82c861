#pragma once

#include "models/cluster/cluster_config.h"
#include "models/fleet/diagnosis.h"
#include "models/inspection/inspection.h"

namespace rackglass {

/// The cluster whose settings and store go with a node that a command names, and the node's name there.
struct NodeHome
{
    /// That is the cluster `savedName` if given, else the one that `given` lists, else the saved one that has the node.
    /// A node that is in none is a cluster by itself. What `given` sets overrides the cluster's own. Reads from disk.
    static Result<NodeHome> find(const QString& node, const QString& savedName, const ClusterConfig& given);
    /// As a cluster by itself, whatever is saved.
    static Result<NodeHome> alone(const QString& node, const ClusterConfig& given);

    /// A node that was named by an alias or from a file can still be one of a saved cluster that is read-only.
    Result<> checkNotReadOnly(const QString& slurmName) const;
    /// Merges what was found into the stored incidents, if the node has ever been watched. Returns why it did not.
    Result<> record(const Inspection& inspection, Time now) const;
    /// Opens and ends its incidents. Returns why it did not.
    Result<> record(const NodeDiagnosis& diagnosis, Time now) const;
    /// Its worst open incident, as a reason to drain it.
    Result<QString> drainReason() const;

    ClusterConfig config;
    QString node;
};

} // namespace rackglass
