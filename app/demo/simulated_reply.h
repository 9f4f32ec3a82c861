#pragma once

#include "app/demo/simulation.h"

#include <string>

namespace rackglass::demo {

/// Appends what the node's exporter would say, in that exporter's own names and units.
void writeMetrics(std::string& text, const Simulation& simulation, int node, Duration elapsed, Time start);

} // namespace rackglass::demo
