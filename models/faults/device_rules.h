#pragma once

#include "models/faults/xid_catalog.h"
#include "models/fleet/device.h"

#include <span>

namespace rackglass {

/// A device's faults, without slot or time. `before` are those that the same card had last time: missing data neither
/// raises nor clears one.
std::vector<Fault> faultsOf(const Device& device, std::span<const Fault> before, const XidCatalog& xids);

} // namespace rackglass
