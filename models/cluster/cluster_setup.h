#pragma once

#include "models/alerts/alert_settings.h"
#include "models/cluster/cluster_config.h"
#include "models/faults/limit_table.h"
#include "models/faults/thresholds.h"
#include "models/faults/xid_catalog.h"
#include "models/fleet/inventory.h"
#include "models/net/http_client.h"
#include "models/telemetry/exporter.h"

namespace rackglass {

/// Where what belongs to one cluster is kept. An unnamed one goes by its file's path, or by its targets.
struct ClusterFiles
{
    static ClusterFiles of(const ClusterConfig& config);

    /// A folder.
    QString store;
    QString thresholds;
    QString alerts;
};

/// Everything that polling a cluster needs, with its files read and checked.
struct ClusterSetup
{
    /// Reads from disk.
    static Result<ClusterSetup> prepare(const ClusterConfig& config);

    /// Without this, nothing is read from the cluster's files or written to them, and nobody is alerted.
    Result<> useStore();

    ClusterConfig config;
    Inventory inventory;
    PollSettings poll;
    HttpClient::Options http;
    std::shared_ptr<const Dialects> dialects;
    LimitTable limits;
    XidCatalog xids;

    ClusterFiles files;
    Thresholds thresholds;
    qint64 historyBytes = qint64(2) << 30;
    /// On top of what the alerts file says.
    AlertSettings alerts{.notifiesDesktop = false};
    bool sendsHeartbeat = false;
};

} // namespace rackglass
