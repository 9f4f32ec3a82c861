#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/device_rules.h"

namespace rackglass {

namespace {

/// Long enough for a heat sink to forget the job before.
constexpr Duration hotterAfter = 5min;
constexpr Duration slowerAfter = 10min;
constexpr double busyPercent = 80;
constexpr int rowDifference = 8;

/// Of the same model, and drawing no less power to speak of, so that it has no reason to be cooler or faster.
bool worksAsHard(const Device& sibling, const Device& device)
{
    const auto power = device.reading(Metric::Power);
    return &sibling != &device && power && sibling.reading(Metric::Power) >= 0.9 * *power
           && sibling.card->model == device.card->model;
}

/// The second highest of the siblings' scores, or the higher of two. Not their median: in an air-cooled node, the whole
/// back row is warmer than the front. Not the highest of many, or two bad devices would cover for each other.
template <typename Score>
std::optional<double> yardstick(const Node& node, Score scoreOf)
{
    int count = 0;
    std::optional<double> first;
    std::optional<double> second;
    for (const Device& sibling : node.devices) {
        if (const std::optional<double> score = scoreOf(sibling)) {
            ++count;
            second = std::max(second, std::min(first, score));
            first = std::max(first, score);
        }
    }
    return count > 2 ? second : count == 2 ? first : std::nullopt;
}

void judgeHotter(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::HotterThanSiblings;
    const auto own = c.value(Metric::Temperature);
    size_t compared = 0;
    const auto others = yardstick(c.node, [&](const Device& sibling) {
        const auto temperature = worksAsHard(sibling, c.device) ? sibling.reading(Metric::Temperature) : std::nullopt;
        compared += temperature ? 1 : 0;
        return temperature;
    });
    const bool was = c.sheet.before(kind);
    // If only some of them work as hard, those may all be in the cool row.
    const int allowance = compared * 5 >= (c.node.devices.size() - 1) * 4 ? 0 : rowDifference;
    const int limit = *c.thresholds[Threshold::Hotter] + (was ? -*c.thresholds[Threshold::Hysteresis] : allowance);
    const auto streak = c.trends.hotter.update(own && others && *own - *others >= std::max(limit, 2), c.device.readAt);
    if (streak >= hotterAfter || (streak && was)) {
        c.sheet.raise(kind, Severity::Warning,
                      u"%1 hotter than its siblings at like power"_s.arg(format::celsius(*own - *others)),
                      u"Check its heat sink, thermal paste and airflow before it throttles"_s);
    } else if (!own || !others) {
        c.sheet.keep(kind);
    } else {
        // Bad cooling does not show on an idle device.
        c.sheet.keepFor(kind, c.value(Metric::Utilization).value_or(100) >= busyPercent ? hotterAfter : 24h);
    }
}

void judgeSlower(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::SlowerThanSiblings;
    const Device& device = c.device;
    const auto own = c.value(Metric::CoreClock);
    const bool isCapped = c.value(Metric::Throttle) == double(Throttle::PowerCap)
                          || (device.limits.power && c.value(Metric::Power) >= 0.97 * *device.limits.power);
    std::optional<double> others;
    if (own && c.value(Metric::Utilization) >= busyPercent && !isCapped) {
        others = yardstick(c.node, [&device](const Device& sibling) -> std::optional<double> {
            const auto clock = sibling.reading(Metric::CoreClock);
            const bool isAlike = clock && sibling.reading(Metric::Utilization) >= busyPercent
                                 && worksAsHard(sibling, device) && sibling.limits.power == device.limits.power
                                 && sibling.card->jobs == device.card->jobs;
            return isAlike ? std::optional(-*clock) : std::nullopt;
        });
    }
    const bool was = c.sheet.before(kind);
    const double shortfall = others ? 100 * (1 + (*own / *others)) : 0;
    const auto streak =
        c.trends.slower.update(shortfall >= *c.thresholds[Threshold::Slower] * (was ? 0.67 : 1), device.readAt);
    if (streak >= slowerAfter || (streak && was)) {
        c.sheet.raise(kind, Severity::Warning,
                      u"Its clock is %1 MHz under load, against its siblings' %2"_s.arg(format::number(*own),
                                                                                        format::number(-*others)),
                      u"It holds back any job that spans the node. Check its clock settings and cooling"_s);
    } else if (others) {
        c.sheet.keepFor(kind, 2min);
    } else {
        c.sheet.keep(kind);
    }
}

} // namespace

void judgeAgainstSiblings(DeviceCase& c)
{
    judgeHotter(c);
    judgeSlower(c);
}

} // namespace rackglass
