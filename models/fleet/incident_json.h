#pragma once

#include "models/core/json.h"
#include "models/fleet/incident.h"

namespace rackglass {

/// As docs/command-line.md has it. Like json.h, this is for source files only.
Json incidentJson(const Incident& incident, const IncidentList& list);

/// "opened", "updated" or "resolved".
const char* eventName(const Incident& incident, bool isOpening);

} // namespace rackglass
