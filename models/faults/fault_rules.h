#pragma once

#include "models/faults/limit_table.h"
#include "models/faults/xid_catalog.h"
#include "models/fleet/node.h"

namespace rackglass {

/// Says what is wrong with a node.
class FaultRules
{
public:
    FaultRules(const LimitTable& limits, const XidCatalog& xids);

    /// Fills in the node's faults, and its devices' limits and health. `before` is the same node as last judged.
    void judge(Node& node, const Node* before, Time now);

private:
    const Limits& limitsOfModel(const Card& card);
    void judgeDevice(Node& node, Device& device, const Node* before, Time now);

    const LimitTable& m_limits;
    const XidCatalog& m_xids;
    std::map<std::pair<Vendor, QString>, Limits> m_limitsByModel;
};

} // namespace rackglass
