#pragma once

#include "models/remote/command.h"
#include "models/telemetry/slurm_node.h"
#include "models/telemetry/tool_rows.h"

namespace rackglass {

/// What the vendors' tools said when resources/remote/smi.sh ran.
struct SmiReport
{
    struct Board
    {
        /// The first of these fields that has a value.
        QString field(std::initializer_list<QStringView> names) const;
        QString index() const { return field({u"index", u"gpu"}); }
        QString pciAddress() const { return field({u"pci.bus_id", u"bus_id", u"bdf", u"bus.bdf"}); }

        QString tool;
        ToolRow row;
    };

    static SmiReport of(const RemoteOutcome& outcome);

    /// In the exporters' text format, for the dialects that are named after the tools.
    std::string asMetrics(const SlurmNode& slurm) const;

    std::vector<Board> boards;
    /// Why there are none, or why some are missing.
    QString error;
    /// That is only because there is no tool, or no device.
    bool isEmpty = false;
};

} // namespace rackglass
