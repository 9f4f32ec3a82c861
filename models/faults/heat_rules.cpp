#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/device_rules.h"

namespace rackglass {

namespace {

/// An unsupported margin can read 0. It is believed only if it puts the limit this near the known one, or the memory,
/// which it may also follow, is at least this hot.
constexpr double marginTolerance = 8;
constexpr double hotMemory = 80;
/// Longer than dcgm-exporter repeats one sample, so that a blip on a change of P-state does not count.
constexpr Duration hardwareSlowdownAfter = 35s;
constexpr Duration thermalSlowdownAfter = 2min;

/// A temperature must fall some way to clear its fault, so that one hovering at the limit does not flap.
bool isReached(const DeviceCase& c, double degreesLeft, FaultKind kind, Severity severity)
{
    return degreesLeft <= 0 || (c.sheet.was(kind, severity) && degreesLeft < *c.thresholds[Threshold::Hysteresis]);
}

void judgeTemperature(DeviceCase& c)
{
    const auto temperature = c.value(Metric::Temperature);
    if (!temperature) {
        c.sheet.keep(FaultKind::Temperature);
        return;
    }
    // The margin is the device's own word, and outranks the table, but not the user.
    const Limits& limits = c.device.limits;
    auto margin = c.value(Metric::TemperatureMargin);
    if (c.thresholds[Threshold::Operating] || c.thresholds[Threshold::Slowdown]
        || (margin && *temperature + *margin < limits.operating - marginTolerance
            && c.value(Metric::MemoryTemperature) < hotMemory))
        margin.reset();
    const double toOperating = margin.value_or(limits.operating - *temperature);
    const double toSlowdown = margin && !c.value(Metric::SlowdownLimit) ? *margin + limits.slowdown - limits.operating
                                                                        : limits.slowdown - *temperature;
    const auto report = [&](Severity severity, double left, QStringView limit, const QString& action) {
        const QString relation = left <= 0 ? u"at or above"_s : u"still close to"_s;
        c.sheet.raise(FaultKind::Temperature, severity,
                      u"%1, %2 its %3 of %4"_s.arg(format::celsius(*temperature), relation, limit,
                                                   format::celsius(*temperature + left)),
                      action);
    };
    if (isReached(c, toSlowdown, FaultKind::Temperature, Severity::Critical))
        report(Severity::Critical, toSlowdown, u"slowdown limit", u"Take the load off it, then check the cooling"_s);
    else if (isReached(c, toOperating, FaultKind::Temperature, Severity::Warning))
        report(Severity::Warning, toOperating, u"operating limit", u"Check the airflow, fans and heat sink"_s);
}

void judgeMemoryTemperature(DeviceCase& c)
{
    const auto temperature = c.value(Metric::MemoryTemperature);
    const auto limit = c.device.limits.memory;
    if (!temperature || !limit) {
        c.sheet.keep(FaultKind::MemoryTemperature);
    } else if (isReached(c, *limit - *temperature, FaultKind::MemoryTemperature, Severity::Warning)) {
        c.sheet.raise(
            FaultKind::MemoryTemperature, Severity::Warning,
            u"Memory at %1, against a limit of %2"_s.arg(format::celsius(*temperature), format::celsius(*limit)),
            u"Check the airflow, fans and heat sink"_s);
    }
}

void judgeSlowdown(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::Slowdown;
    const auto value = c.value(Metric::Throttle);
    const auto throttle = Throttle(value.value_or(0));
    const auto byHardware = c.trends.hardwareSlowdown.update(throttle >= Throttle::Hardware, c.device.readAt);
    const auto byAnything = c.trends.thermalSlowdown.update(throttle >= Throttle::SoftwareThermal, c.device.readAt);
    const bool isLasting = byHardware >= hardwareSlowdownAfter || (byHardware && c.sheet.was(kind, Severity::Critical));
    // A single poll cannot wait to see whether it lasts, and these two causes are no mere blip.
    const bool isSuspect = throttle >= Throttle::HardwareThermal && (c.sheet.isAfterGap() || c.sheet.before(kind));
    const Severity severity = isLasting ? Severity::Critical : Severity::Warning;
    const QString cooling = u"Take the load off it, then check the cooling"_s;

    if (!value)
        c.sheet.keep(kind);
    else if (throttle == Throttle::PowerBrake && (isLasting || isSuspect))
        c.sheet.raise(kind, severity, u"Power brake: the system has cut its clocks"_s,
                      u"Check the node's power supplies and feeds"_s);
    else if (throttle == Throttle::HardwareThermal && (isLasting || isSuspect))
        c.sheet.raise(kind, severity, u"Hardware slowdown for heat: its clocks are halved or worse"_s, cooling);
    else if (isLasting)
        c.sheet.raise(kind, severity, u"Hardware slowdown: its clocks are halved or worse"_s,
                      u"Check its cooling and the node's power supplies"_s);
    else if (byAnything >= thermalSlowdownAfter)
        c.sheet.raise(kind, severity, u"It is holding its clocks down to stay cool"_s,
                      u"Check the airflow, fans and heat sink"_s);
    else
        c.sheet.keepFor(kind, byAnything ? 2 * thermalSlowdownAfter : 1min);
}

} // namespace

void judgeHeat(DeviceCase& c)
{
    judgeTemperature(c);
    judgeMemoryTemperature(c);
    judgeSlowdown(c);
}

} // namespace rackglass
