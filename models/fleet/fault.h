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
};

template <>
struct Names<FaultKind>
{
    static constexpr std::array values{
        "xid",           "remapped_rows",  "row_remap_failure", "ecc_uncorrected", "temperature", "memory_temperature",
        "vendor_health", "device_missing", "no_readings",       "node_down",       "no_devices",  "exporter_down",
        "exporter_busy", "bad_target",
    };
};

/// Something wrong with a node or one of its devices, now.
struct Fault
{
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

    bool isSameAs(const Fault& other) const { return kind == other.kind && code == other.code && slot == other.slot; }
};

} // namespace rackglass
