#pragma once

#include "models/fleet/details.h"
#include "models/fleet/diagnosis.h"
#include "models/fleet/plot.h"

namespace rackglass {

/// With those of the node as a whole.
std::vector<Details::Fact> checksOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis* device);
/// Each beside its peak, its siblings and the card's earlier run.
std::vector<Details::Fact> figuresOf(const DeviceDiagnosis& device);
/// Temperature, power and clock, with the node's other devices as the band.
std::vector<Plot> plotsOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis& device);
/// When something other than its power limit held its clocks down.
std::vector<Event> throttlingOf(const DeviceDiagnosis& device);

} // namespace rackglass
