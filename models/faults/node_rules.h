#pragma once

#include "models/faults/fault_sheet.h"
#include "models/faults/thresholds.h"
#include "models/fleet/node_memory.h"

namespace rackglass {

/// The faults of a node as a whole: its exporters, its count of devices and its InfiniBand links.
void judgeNode(const Node& node, const ThresholdValues& thresholds, NodeMemory& memory, FaultSheet& sheet);

/// Marks as stale the devices of an exporter that only repeats itself. `memory` has a card for each device.
void judgeFrozen(Node& node, const ThresholdValues& thresholds, NodeMemory& memory, FaultSheet& sheet);

} // namespace rackglass
