#pragma once

#include "models/fleet/dossier.h"

namespace rackglass {

Dossier::Verdict verdictOn(const Incident& incident, int times, Time now);
/// That verdict, and what the incident covers.
QStringList linesOn(const Incident& incident, int times, Time now);
/// Newest first.
std::vector<Event> storyOf(const Incident& incident);

} // namespace rackglass
