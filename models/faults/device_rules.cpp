#include "models/faults/device_rules.h"

#include "models/core/text.h"

namespace rackglass {

void judgeXids(DeviceCase& c, const XidCatalog& catalog)
{
    const Device& device = c.device;
    const auto isShown = [&device](std::optional<int> code) {
        return std::ranges::find(device.xids, code, &XidCount::code) != device.xids.end();
    };
    for (const auto& [code, count] : device.xids) {
        const auto known = std::ranges::find(c.memory.xids, code, &XidCount::code);
        const qint64 events = known == c.memory.xids.end() ? std::max<qint64>(count, 1) : count - known->count;
        c.sheet.raise(catalog.faultFor(code), std::max<qint64>(events, 0));
    }

    // Newer exporters leave the series out until there is an Xid, but so does a failed read, for a while.
    const bool isOmitted = !device.exportsXids && !device.isXidUnreadable && c.value(Metric::Temperature);
    const bool isKnown = c.trends.withoutXids.update(isOmitted, device.readAt) >= 1min || device.exportsXids;
    if (isKnown)
        c.memory.xids = device.xids;

    // The gauge shows only the latest code, and forgets that when the exporter restarts. Neither mends the GPU.
    constexpr int mostKept = 32;
    int kept = 0;
    c.sheet.keepIf([&](const Fault& fault) {
        if (fault.kind != FaultKind::Xid || isShown(fault.code) || fault.last < c.memory.resetAt)
            return false;
        const bool isRecent = !isKnown || (!device.xids.empty() && device.readAt - fault.last < 1h);
        return (fault.severity > Severity::Notice || isRecent) && ++kept <= mostKept;
    });
}

void judgeVendorHealth(DeviceCase& c)
{
    const auto verdict = c.value(Metric::VendorHealth);
    if (!verdict) {
        c.sheet.keep(FaultKind::VendorHealth);
    } else if (*verdict > 0) {
        c.sheet.raise(FaultKind::VendorHealth, *verdict > 1 ? Severity::Critical : Severity::Warning,
                      *verdict > 1 ? u"The vendor's own health check fails"_s
                                   : u"The vendor's own health check warns"_s,
                      u"Ask the vendor's tool on the node for the reason, and read the kernel log"_s);
    }
}

} // namespace rackglass
