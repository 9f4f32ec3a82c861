#pragma once

#include "models/fleet/incident.h"
#include "models/inspection/tables.h"
#include "models/remote/gateway.h"

namespace rackglass {

/// A node that is acted on, with what its cluster knows of it.
struct Site
{
    QString node;
    Gateway* gateway = nullptr;
    QString store;
    /// The saved cluster that it is in, if any.
    QString cluster;
    std::shared_ptr<const Tables> tables;
    const Clock* clock = nullptr;
    /// Both may return null.
    std::function<NodePointer()> polled;
    std::function<std::shared_ptr<const IncidentList>()> incidents;
    /// A last word on whether it may be changed, given its name in Slurm. It is called on another thread.
    std::function<Result<>(const QString&)> permission;
};

} // namespace rackglass
