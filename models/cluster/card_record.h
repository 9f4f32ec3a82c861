#pragma once

#include "models/cluster/cluster_config.h"
#include "models/fleet/dossier.h"

namespace rackglass {

/// Every incident of a card, however old. Reads the disk; whoever has the store open reports its faults.
std::vector<IncidentPointer> storedRecordOf(const QString& cardKey, const QString& storeFolder);

/// "gpu-021-3-20270102-1431.html".
QString evidenceFileName(const Subject& subject, Time now);
Result<> saveEvidence(const QString& path, const Subject& subject, const SnapshotPointer& snapshot,
                      const ClusterConfig& config, const QString& storeFolder, Time now);

} // namespace rackglass
