#pragma once

#include "models/fleet/device.h"

namespace rackglass {

/// What a heatmap shows.
enum class Layer : quint8 { Temperature, Power, Errors, Utilization, Memory };

template <>
struct Names<Layer>
{
    static constexpr std::array values{"temperature", "power", "errors", "utilization", "memory"};
};

inline constexpr std::array allLayers{Layer::Temperature, Layer::Power, Layer::Errors, Layer::Utilization,
                                      Layer::Memory};

QString titleOf(Layer layer);
QString unitOf(Layer layer);

/// The last value read, however old. Memory is the percentage in use. Errors counts each Xid code once, and each
/// remapped row, remap flag, uncorrectable ECC error and failed health check.
std::optional<double> lastValue(const Device& device, Layer layer);
std::optional<double> presentValue(const Device& device, Layer layer);

/// The values at the two ends of a heatmap's colours.
struct Scale
{
    double low = 0;
    double high = 100;

    bool operator==(const Scale&) const = default;
};

/// Fixed, so that a colour means the same all day. Power ends at the next 200 W from `highestPower`.
Scale scaleOf(Layer layer, double highestPower);

} // namespace rackglass
