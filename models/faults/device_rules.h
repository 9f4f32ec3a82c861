#pragma once

#include "models/faults/fault_sheet.h"
#include "models/faults/thresholds.h"
#include "models/faults/trends.h"
#include "models/faults/xid_catalog.h"
#include "models/fleet/node_memory.h"

namespace rackglass {

/// What the rules have noticed of a card since its readings were last interrupted.
struct CardTrends
{
    Counter pcieReplays, flitErrors, dataErrors, nvlinkReplays, nvlinkRecoveries, correctedErrors;
    Rate replayRate, crcRate;
    std::array<Acceleration, 2> correctedPace{Acceleration(10min), Acceleration(6h)};
    Streak hardwareSlowdown, thermalSlowdown, hotter, slower, withoutXids, eccZero, eccApart;
    /// The rises of the lifetime count and of the volatile one.
    std::pair<double, double> eccSeen;
    /// Its ports that read down at the reading before.
    quint64 portsDoubted = 0;
};

/// One reporting device before the rules. Missing data neither raises nor clears a fault.
struct DeviceCase
{
    const Node& node;
    Device& device;
    const ThresholdValues& thresholds;
    CardMemory& memory;
    CardTrends& trends;
    FaultSheet& sheet;
    /// It has been read since it was last judged.
    bool isFresh = false;

    std::optional<double> value(Metric metric) const { return device.lastReadings[metric]; }
};

/// device_rules.cpp
void judgeXids(DeviceCase& c, const XidCatalog& catalog);
void judgeVendorHealth(DeviceCase& c);
/// memory_rules.cpp
void judgeMemory(DeviceCase& c);
/// heat_rules.cpp
void judgeHeat(DeviceCase& c);
/// sibling_rules.cpp
void judgeAgainstSiblings(DeviceCase& c);
/// link_rules.cpp
void judgeLinks(DeviceCase& c);

} // namespace rackglass
