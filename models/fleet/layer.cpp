#include "models/fleet/layer.h"

#include "models/core/text.h"

namespace rackglass {
namespace {

std::optional<double> errorCount(const Device& device)
{
    const Readings& readings = device.lastReadings;
    bool isExported = device.exportsXids;
    auto count = double(device.xids.size());
    for (const Metric metric : {Metric::RemappedCorrectable, Metric::RemappedUncorrectable, Metric::EccUncorrected}) {
        isExported |= readings[metric].has_value();
        count += readings[metric].value_or(0);
    }
    for (const Metric flag : {Metric::RemapPending, Metric::RemapFailure, Metric::VendorHealth}) {
        isExported |= readings[flag].has_value();
        count += readings[flag] > 0 ? 1 : 0;
    }
    return isExported ? std::optional(count) : std::nullopt;
}

} // namespace

QString titleOf(Layer layer)
{
    static const std::array titles{u"Temperature"_s, u"Power"_s, u"Errors"_s, u"Utilisation"_s, u"Memory"_s};
    return titles[size_t(layer)];
}

QString unitOf(Layer layer)
{
    static const std::array units{u"°C"_s, u"W"_s, u"errors"_s, u"%"_s, u"%"_s};
    return units[size_t(layer)];
}

std::optional<double> lastValue(const Device& device, Layer layer)
{
    const Readings& readings = device.lastReadings;
    switch (layer) {
    case Layer::Temperature: return readings[Metric::Temperature];
    case Layer::Power: return readings[Metric::Power];
    case Layer::Errors: return device.isPast ? std::optional<double>(device.pastErrors) : errorCount(device);
    case Layer::Utilization: return readings[Metric::Utilization];
    case Layer::Memory: break;
    }
    const auto used = readings[Metric::MemoryUsed];
    const auto total = readings[Metric::MemoryTotal];
    return used && total ? std::optional(100 * *used / *total) : std::nullopt;
}

std::optional<double> presentValue(const Device& device, Layer layer)
{
    return device.state == DeviceState::Reporting ? lastValue(device, layer) : std::nullopt;
}

Scale scaleOf(Layer layer, double highestPower)
{
    constexpr double powerStep = 200;
    switch (layer) {
    case Layer::Temperature: return {20, 100};
    case Layer::Power: return {0, std::max(std::ceil(highestPower / powerStep), 1.0) * powerStep};
    case Layer::Errors: return {0, 10};
    default: return {0, 100};
    }
}

} // namespace rackglass
