#pragma once

#include "models/fleet/fault.h"
#include "models/fleet/incident.h"

namespace rackglass {

/// A line of the kernel log that means something, or a burst of like ones.
struct LogEntry
{
    /// For a timeline.
    Event asEvent() const;

    /// Its times are on this machine's clock. It has no slot.
    Fault fault;
    QString line;
    /// The node's boot, and the microseconds since then of its last line: together they tell it from any other.
    QString boot;
    qint64 stamp = 0;
    /// As from pciDevice(); empty if the line names none.
    QString pci;
    /// Where the log says which card that was.
    QString uuid;
    /// In place of an address, from older Gaudi drivers.
    std::optional<int> index;
    /// Nothing short of a reboot mends it, so it does not grow too old to count.
    bool lasts = false;
    /// Its burst may have had more lines than were read.
    bool isPartial = false;
};

/// For each boot, the stamp up to which a node's log has been merged.
using LogCursor = QMap<QString, qint64>;

struct KernelLog
{
    struct Reset
    {
        Time time;
        /// Both are empty for all devices.
        QString pci;
        std::optional<int> index;
    };

    /// The lines after `cursor`, with each burst as one entry, oldest first. It moves the cursor on.
    std::vector<LogEntry> burstsAfter(LogCursor& cursor) const;
    /// When that device was last known to start afresh: by a reboot, a driver's load or a reset.
    Time lastResetOf(const QString& pci, std::optional<int> index) const;
    /// Whether it is an alarm, recent, and not followed by a reset.
    bool stands(const LogEntry& entry, Time now) const;

    /// "journal" or "dmesg"; empty if it could not be read.
    QString source;
    QString problem;
    /// There were more lines than were read.
    bool isPartial = false;
    QString boot;
    Time bootedAt;
    /// One for each line, oldest first.
    std::vector<LogEntry> entries;
    std::vector<Reset> resets;
    /// The UUID at each address, for cards whose exporter does not give theirs.
    QHash<QString, QString> uuids;
};

} // namespace rackglass
