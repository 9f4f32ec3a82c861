#pragma once

#include "models/core/result.h"
#include "models/fleet/scope.h"

namespace rackglass {

enum class Threshold : quint8 {
    Operating,
    Slowdown,
    Memory,
    Hysteresis,
    Hotter,
    Slower,
    RackRise,
    PcieReplays,
    NvlinkErrors,
    CorrectedErrors,
    Frozen,
    ExpectedDevices,
};

template <>
struct Names<Threshold>
{
    static constexpr std::array values{
        "operating_c",
        "slowdown_c",
        "memory_c",
        "hysteresis_c",
        "hotter_c",
        "slower_pct",
        "rack_rise_c",
        "pcie_replays_per_min",
        "nvlink_errors_per_min",
        "corrected_errors",
        "frozen_s",
        "expected_devices",
    };
};

inline constexpr size_t thresholdCount = Names<Threshold>::values.size();

struct ThresholdSpec
{
    QStringView title;
    QStringView unit;
    int lowest = 0;
    int highest = 0;
    /// None where it follows from the device, as `whence` says.
    std::optional<int> usual;
    QStringView whence;
};

const ThresholdSpec& specOf(Threshold threshold);

/// Those that someone has set.
struct ThresholdValues
{
    std::array<std::optional<int>, thresholdCount> given;

    /// What is given, else the usual.
    std::optional<int> operator[](Threshold threshold) const
    {
        return given[size_t(threshold)] ? given[size_t(threshold)] : specOf(threshold).usual;
    }
    bool operator==(const ThresholdValues&) const = default;
};

/// A cluster's own thresholds. Of two rules that cover a device, the later wins.
struct Thresholds
{
    struct Rule
    {
        Scope scope;
        ThresholdValues values;

        bool operator==(const Rule&) const = default;
    };

    /// A file that does not exist sets none.
    static Result<Thresholds> load(const QString& path);
    Result<> save(const QString& path) const;
    ThresholdValues of(const Node& node, const QString& model) const;

    std::vector<Rule> rules;
};

} // namespace rackglass
