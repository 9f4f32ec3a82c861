#pragma once

#include "models/fleet/ssh_target.h"

namespace rackglass {

/// Opens the user's terminal with a plain ssh to the target, which lives on after Rackglass. It waits for ssh to
/// read its config.
Result<> openTerminal(const SshTarget& target);

} // namespace rackglass
