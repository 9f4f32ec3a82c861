#pragma once

#include "models/fleet/incident.h"

#include <string>

namespace rackglass {

/// What `faults` prints: the open incidents, worst first, then the resolved ones, newest first.
QString incidentsAsText(const IncidentList& list, bool withResolved, Time now);
std::string incidentsAsJson(const IncidentList& list, bool withResolved, Time now);

/// What `watch` prints: a line for each incident that has changed since `mark`.
std::string changesSince(qint64 mark, const IncidentList& list, bool asJson, Time now);

} // namespace rackglass
