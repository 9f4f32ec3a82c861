#pragma once

#include "models/cluster/cluster_config.h"
#include "models/faults/limit_table.h"
#include "models/faults/xid_catalog.h"
#include "models/fleet/inventory.h"
#include "models/net/http_client.h"
#include "models/telemetry/exporter.h"

namespace rackglass {

/// Everything that polling a cluster needs, with its files read and checked.
struct ClusterSetup
{
    /// Reads from disk.
    static Result<ClusterSetup> prepare(const ClusterConfig& config);

    ClusterConfig config;
    Inventory inventory;
    PollSettings poll;
    HttpClient::Options http;
    std::shared_ptr<const Dialects> dialects;
    LimitTable limits;
    XidCatalog xids;
};

} // namespace rackglass
