#pragma once

#include "models/core/clock.h"
#include "models/core/names.h"

namespace rackglass {

enum class Severity : quint8 { Notice, Warning, Critical };

template <>
struct Names<Severity>
{
    static constexpr std::array values{"notice", "warning", "critical"};
};

/// From best to worst. Unknown ranks above a notice: not knowing is worse than knowing of something harmless.
enum class Health : quint8 { Ok, Notice, Unknown, Warning, Critical };

template <>
struct Names<Health>
{
    static constexpr std::array values{"ok", "notice", "unknown", "warning", "critical"};
};

constexpr Health healthWith(Severity severity)
{
    constexpr std::array healths{Health::Notice, Health::Warning, Health::Critical};
    return healths[size_t(severity)];
}

constexpr bool isAlarm(Health health)
{
    return health >= Health::Warning;
}

enum class FaultKind : quint8 {
    Xid,
    RemappedRows,
    RowRemapFailure,
    EccUncorrected,
    Temperature,
    MemoryTemperature,
    VendorHealth,
    DeviceMissing,
    NoReadings,
    NodeDown,
    NoDevices,
    ExporterDown,
    ExporterBusy,
    BadTarget,
    RetiredPages,
    MemoryDegrading,
    Slowdown,
    PcieReplays,
    NvlinkErrors,
    PortDown,
    LinkDown,
    ExporterFrozen,
    HotterThanSiblings,
    SlowerThanSiblings,
    RackWarming,
    OddDriver,
    ClusterUnreachable,
    NotSignedIn,
    Sxid,
    PcieError,
    KernelLog,
    Diagnostic,
    NotScraped,
};

template <>
struct Names<FaultKind>
{
    static constexpr std::array values{
        "xid",           "remapped_rows",      "row_remap_failure",    "ecc_uncorrected",
        "temperature",   "memory_temperature", "vendor_health",        "device_missing",
        "no_readings",   "node_down",          "no_devices",           "exporter_down",
        "exporter_busy", "bad_target",         "retired_pages",        "memory_degrading",
        "slowdown",      "pcie_replays",       "nvlink_errors",        "port_down",
        "link_down",     "exporter_frozen",    "hotter_than_siblings", "slower_than_siblings",
        "rack_warming",  "odd_driver",         "cluster_unreachable",  "not_signed_in",
        "sxid",          "pcie_error",         "kernel_log",           "diagnostic",
        "not_scraped",
    };
};

/// A device's faults of one family are signs of one trouble, and fold into one incident.
enum class Family : quint8 {
    None,
    Bus,
    Memory,
    Heat,
    Nvlink,
    /// Follows from whatever else is wrong with the device.
    SideEffect
};

template <>
struct Names<Family>
{
    static constexpr std::array values{"none", "bus", "memory", "heat", "nvlink", "side_effect"};
};

/// What an operator has done about a fault. One that is silenced or resolved counts as a notice.
enum class Handling : quint8 { None, Acknowledged, Silenced, Resolved };

template <>
struct Names<Handling>
{
    static constexpr std::array values{"open", "acknowledged", "silenced", "resolved"};
};

/// Whether it can strike the devices of many nodes at once, through their cooling, power or switch.
constexpr bool canSpread(FaultKind kind)
{
    return kind == FaultKind::Temperature || kind == FaultKind::MemoryTemperature || kind == FaultKind::Slowdown
           || kind == FaultKind::PortDown;
}

/// Counted from 1 in each cluster's store.
using IncidentId = qint64;

/// Something wrong with a node or one of its devices, now.
struct Fault
{
    /// Begins the summary of a node that is down though something answers. It is stored.
    static constexpr QStringView badReply = u"Bad reply";

    FaultKind kind{};
    Severity severity{};
    QString summary;
    QString action;
    /// An Xid's code, or the port of an exporter.
    std::optional<int> code;
    /// The device's slot; none for a fault of the whole node.
    std::optional<int> slot;
    Time since;
    /// It was there at first contact, so it began at some time before `since`.
    bool ageUnknown = false;
    /// When there was last a sign of it.
    Time last;
    /// Of events, such as Xids or errors, since it began. A lasting condition is one.
    qint64 count = 1;
    Family family = Family::None;
    /// Set where it is a fault of a whole group of nodes, such as a rack.
    QString group;
    /// 0 until it is in one.
    IncidentId incident = 0;
    Handling handling = Handling::None;

    bool isBadReply() const { return kind == FaultKind::NodeDown && summary.startsWith(badReply); }
    bool isSameAs(const Fault& other) const { return kind == other.kind && code == other.code && slot == other.slot; }
};

} // namespace rackglass
