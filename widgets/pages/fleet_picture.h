#pragma once

#include "models/cluster/cluster_config.h"
#include "models/fleet/fleet_view.h"

#include <QImage>

namespace rackglass {

/// The map with its title, time, summary and legends, in the current theme.
QImage pictureOf(const ViewPointer& view, const ClusterConfig& cluster, const QString& filter, QSize size);

} // namespace rackglass
