#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/device_rules.h"

#include <bit>

namespace rackglass {

namespace {

constexpr Duration linkQuietToClear = 15min;
/// DCGM fails a link at 100 a second.
constexpr double failingCrcRate = 6000;

void judgePcie(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::PcieReplays;
    const double limit = c.device.limits.pcieReplays;
    const auto replays = c.value(Metric::PcieReplays);
    if (!replays) {
        c.trends.pcieReplays = {};
        c.trends.replayRate = {};
        c.sheet.keep(kind);
        return;
    }
    const double fresh = c.trends.pcieReplays.riseTo(replays);
    c.trends.replayRate.add(fresh, c.device.readAt);
    const auto rate = c.trends.replayRate.perMinute();
    c.device.lastReadings.set(Metric::PcieReplayRate, rate);
    if (rate > limit) {
        c.sheet.raise(
            kind, Severity::Warning,
            u"%1 PCIe replays a minute, against a limit of %2"_s.arg(format::number(*rate), format::number(limit)),
            u"Reseat the card and its riser when the node is idle"_s, qint64(fresh));
    } else {
        c.sheet.keepFor(kind, rate ? linkQuietToClear : Duration::max());
    }
}

void judgeNvlink(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::NvlinkErrors;
    bool isExported = false;
    const auto rise = [&](Counter& counter, Metric metric) {
        isExported |= c.value(metric).has_value();
        if (!c.value(metric))
            counter = {};
        return counter.riseTo(c.value(metric));
    };
    CardTrends& trends = c.trends;
    const double corrupted =
        rise(trends.flitErrors, Metric::NvlinkFlitErrors) + rise(trends.dataErrors, Metric::NvlinkDataErrors);
    const double retried =
        rise(trends.nvlinkReplays, Metric::NvlinkReplays) + rise(trends.nvlinkRecoveries, Metric::NvlinkRecoveries);
    trends.crcRate.add(corrupted, c.device.readAt);
    const double rate = trends.crcRate.perMinute().value_or(0);

    const Severity severity = corrupted > 0 && rate >= failingCrcRate                         ? Severity::Critical
                              : retried > 0 || rate >= *c.thresholds[Threshold::NvlinkErrors] ? Severity::Warning
                                                                                              : Severity::Notice;
    const Fault* earlier = c.sheet.before(kind);
    if (!isExported) {
        c.sheet.keep(kind);
    } else if (corrupted + retried == 0
               || (earlier && earlier->severity > severity && c.device.readAt - earlier->last < linkQuietToClear)) {
        c.sheet.keepFor(kind, linkQuietToClear);
    } else {
        c.sheet.raise(kind, severity,
                      retried > 0 && severity < Severity::Critical
                          ? u"NVLink has had to replay or recover"_s
                          : u"%1 a minute on NVLink"_s.arg(format::count(qsizetype(std::ceil(rate)), u"CRC error")),
                      severity == Severity::Notice
                          ? u"Nothing to do unless they become frequent"_s
                          : u"Reset the GPU when it is idle. If it recurs, check its seating and the baseboard"_s,
                      qint64(corrupted + retried));
    }
}

void judgePorts(DeviceCase& c)
{
    const Device& device = c.device;
    CardMemory& memory = c.memory;
    memory.portsEverUp |= device.portsUp;
    // A failed read looks like a port that is down, so it takes two readings.
    const quint64 readDown = memory.portsEverUp & device.portsListed & ~device.portsUp;
    const quint64 confirmed = c.isFresh ? std::exchange(c.trends.portsDoubted, readDown) & readDown : 0;
    const int fresh = std::popcount(confirmed & ~memory.portsDown);
    memory.portsDown = (memory.portsDown | confirmed) & ~device.portsUp;
    if (memory.portsDown == 0)
        return;
    QStringList ports;
    for (quint64 left = memory.portsDown; left != 0; left &= left - 1)
        ports << QString::number(std::countr_zero(left));
    c.sheet.raise({.kind = FaultKind::PortDown,
                   .severity = Severity::Warning,
                   .summary = (ports.size() == 1 ? u"Port %1 was up and is down"_s : u"Ports %1 were up and are down"_s)
                                  .arg(format::someOf(ports, 6)),
                   .action = u"Check the cable and the other end; hl-smi -n link shows each port"_s},
                  fresh);
}

} // namespace

void judgeLinks(DeviceCase& c)
{
    judgePcie(c);
    judgeNvlink(c);
    judgePorts(c);
}

} // namespace rackglass
