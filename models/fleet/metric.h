#pragma once

#include "models/core/names.h"

#include <cmath>
#include <limits>

namespace rackglass {

/// What a device can report. The name in files says the unit.
enum class Metric : quint8 {
    Temperature,
    MemoryTemperature,
    Power,
    Utilization,
    MemoryUsed,
    MemoryFree,
    MemoryReserved,
    MemoryTotal,
    CoreClock,
    PowerLimit,
    OperatingLimit,
    SlowdownLimit,
    MemoryLimit,
    /// Degrees left before the operating limit.
    TemperatureMargin,
    /// The best that its PCIe link can do, since an idle link trains down.
    PcieGeneration,
    PcieWidth,
    /// Since the driver was loaded, so a fall shows a reload or a reboot.
    Energy,
    /// From here on, more is worse.
    RemappedCorrectable,
    RemappedUncorrectable,
    RemapPending,
    RemapFailure,
    /// Since the driver was loaded.
    EccUncorrected,
    /// The vendor's own verdict: 0 healthy, 1 degraded, 2 failed.
    VendorHealth,
    EccUncorrectedLifetime,
    EccCorrected,
    RetiredCorrectable,
    RetiredUncorrectable,
    RetirementPending,
    PcieReplays,
    /// Worked out by the fault rules.
    PcieReplayRate,
    NvlinkFlitErrors,
    NvlinkDataErrors,
    NvlinkReplays,
    NvlinkRecoveries,
    /// A Throttle.
    Throttle,
};

/// The worst reason for which a device holds its clocks down.
enum class Throttle : quint8 { None, PowerCap, SoftwareThermal, Hardware, HardwareThermal, PowerBrake };

template <>
struct Names<Metric>
{
    static constexpr std::array values{
        "temperature_c",
        "memory_temperature_c",
        "power_w",
        "utilization_pct",
        "memory_used_mib",
        "memory_free_mib",
        "memory_reserved_mib",
        "memory_total_mib",
        "core_clock_mhz",
        "power_limit_w",
        "operating_limit_c",
        "slowdown_limit_c",
        "memory_limit_c",
        "temperature_margin_c",
        "pcie_generation",
        "pcie_width",
        "energy_j",
        "remapped_rows_correctable",
        "remapped_rows_uncorrectable",
        "row_remap_pending",
        "row_remap_failure",
        "ecc_uncorrected",
        "vendor_health",
        "ecc_uncorrected_lifetime",
        "ecc_corrected",
        "retired_pages_correctable",
        "retired_pages_uncorrectable",
        "page_retirement_pending",
        "pcie_replays",
        "pcie_replays_per_min",
        "nvlink_flit_errors",
        "nvlink_data_errors",
        "nvlink_replays",
        "nvlink_recoveries",
        "throttle",
    };
};

inline constexpr size_t metricCount = Names<Metric>::values.size();

/// Whether hardware could give this value. Drivers report 0 for a missing sensor, and garbage for a failed read.
bool isPossible(Metric metric, double value);

/// A value, or none, for each metric.
class Readings
{
public:
    Readings() { m_values.fill(absent); }

    std::optional<double> operator[](Metric metric) const
    {
        const double value = m_values[size_t(metric)];
        return std::isnan(value) ? std::nullopt : std::optional(value);
    }

    void set(Metric metric, std::optional<double> value) { m_values[size_t(metric)] = value.value_or(absent); }
    /// Takes from `other` what is absent here, and of two signs of trouble the worse.
    void merge(const Readings& other);

private:
    static constexpr double absent = std::numeric_limits<double>::quiet_NaN();
    std::array<double, metricCount> m_values{};
};

} // namespace rackglass
