#pragma once

#include "models/alerts/alert_settings.h"
#include "models/cluster/cluster_files.h"
#include "models/faults/thresholds.h"
#include "models/fleet/inventory.h"
#include "models/fleet/node_memory.h"
#include "models/inspection/tables.h"
#include "models/net/http_client.h"
#include "models/remote/gateway.h"
#include "models/telemetry/exporter.h"

namespace rackglass {

/// Reads from disk.
Result<Inventory> readInventory(const ClusterConfig& config);
/// Fails if there is nothing to poll.
Result<> checkInventory(const ClusterConfig& config, const Inventory& inventory);
/// As readInventory(), or for a metrics server the nodes that have been seen through it.
Result<Inventory> knownNodes(const ClusterConfig& config);

/// Everything that polling a cluster needs, with its files read and checked.
struct ClusterSetup
{
    /// Reads from disk.
    static Result<ClusterSetup> prepare(const ClusterConfig& config);

    /// Fails for a scope that covers no node, since a typo would otherwise pass for a silence.
    Result<> checkScopes(const std::vector<Scope>& scopes, const Memories& recalled) const;
    /// Without this, nothing is read from the cluster's files or written to them, and nobody is alerted.
    Result<> useStore();
    std::unique_ptr<Gateway> makeGateway() const;

    ClusterConfig config;
    Inventory inventory;
    PollSettings poll;
    HttpClient::Options http;
    std::shared_ptr<const Tables> tables;

    ClusterFiles files;
    Thresholds thresholds;
    qint64 historyBytes = qint64(2) << 30;
    /// On top of what the alerts file says.
    AlertSettings alerts{.notifiesDesktop = false};
    bool sendsHeartbeat = false;
    /// Somebody has just asked for it and is waiting, so the first logins may ask questions.
    bool isAttended = false;
};

} // namespace rackglass
