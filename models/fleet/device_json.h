#pragma once

#include "models/core/json.h"
#include "models/fleet/device.h"
#include "models/fleet/node.h"

namespace rackglass {

/// Without the noise that converting units leaves in the last digits, and whole numbers as such.
Json numberOrNull(std::optional<double> value);
/// As `check` and `inspect` print it.
Json deviceJson(const Device& device);

Json labelsJson(const Labels& labels);

} // namespace rackglass
