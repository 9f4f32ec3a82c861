#pragma once

#include "models/faults/fault_sheet.h"
#include "models/faults/warmth.h"
#include "models/fleet/node_memory.h"

namespace rackglass {

/// One node of a group before the rules that compare nodes.
struct GroupMember
{
    const Node& node;
    const Warmth& warmth;
    NodeMemory& memory;
    double riseLimit = 0;
    FaultSheet sheet;
};

constexpr bool isGroupFault(FaultKind kind)
{
    return kind == FaultKind::RackWarming || kind == FaultKind::OddDriver;
}

/// `name` is "rack r03", say, or "the cluster".
void judgeGroup(const QString& name, std::span<GroupMember> members);

} // namespace rackglass
