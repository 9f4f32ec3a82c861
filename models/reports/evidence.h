#pragma once

#include "models/fleet/diagnosis.h"
#include "models/fleet/dossier.h"

namespace rackglass {

/// One HTML file for a vendor case, which needs nothing else to be shown: no script, font or picture. Reads the disk.
/// Its charts run from well before the incident, or over the last day where there is none.
QByteArray evidenceOf(const Dossier& dossier, const Snapshot& snapshot, const QString& cluster, bool isSimulated,
                      Time now, std::span<const NodeDiagnosis> diagnoses = {});

} // namespace rackglass
