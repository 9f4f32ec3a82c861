#pragma once

#include "models/fleet/run.h"

namespace rackglass {

/// Who, when and where; then the commands, and what they printed.
QString runInWords(const Run& run);
/// For a list: its command, unless that is a script.
QString gistOf(const Run& run);
/// What `runs` prints.
std::string runsAsText(const std::vector<Run>& runs);
std::string runsAsJson(const std::vector<Run>& runs);

} // namespace rackglass
