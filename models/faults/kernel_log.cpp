#include "models/faults/kernel_log.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

constexpr Duration burstGap = 3min;
/// Nothing is logged when a GPU is reset by hand, so a line that is older than this may well have been dealt with.
constexpr Duration standsFor = 24h;

} // namespace

Event LogEntry::asEvent() const
{
    const QString times = fault.count > 1 ? u" × "_s + format::number(double(fault.count)) : QString();
    return {fault.since, Event::Type::Log, fault.severity,
            fault.summary + times + (isPartial && fault.count > 1 ? u" or more"_s : QString()),
            u"Kernel log: "_s + line};
}

std::vector<LogEntry> KernelLog::burstsAfter(LogCursor& cursor) const
{
    const LogCursor before = cursor;
    std::vector<LogEntry> bursts;
    std::map<std::tuple<QString, QString, std::optional<int>, QString>, size_t> latest;
    for (const LogEntry& entry : entries) {
        if (entry.stamp <= before.value(entry.boot, -1))
            continue;
        cursor[entry.boot] = std::max(cursor.value(entry.boot), entry.stamp);
        const auto [known, isNew] =
            latest.try_emplace({entry.boot, entry.pci, entry.index, entry.fault.summary}, bursts.size());
        if (isNew || entry.fault.since - bursts[known->second].fault.last > burstGap) {
            known->second = bursts.size();
            bursts.push_back(entry);
            continue;
        }
        LogEntry& burst = bursts[known->second];
        burst.fault.last = entry.fault.last;
        burst.stamp = entry.stamp;
        burst.isPartial = isPartial;
        // A GPU falls off the bus once, and the driver says so in several ways.
        burst.fault.count += entry.fault.kind == FaultKind::Xid && entry.fault.code == 79 ? 0 : 1;
    }
    return bursts;
}

Time KernelLog::lastResetOf(const QString& pci, std::optional<int> index) const
{
    Time last = bootedAt;
    for (const Reset& reset : resets) {
        if (reset.index ? reset.index == index : reset.pci.isEmpty() || reset.pci == pci)
            last = std::max(last, reset.time);
    }
    return last;
}

bool KernelLog::stands(const LogEntry& entry, Time now) const
{
    return entry.fault.severity > Severity::Notice && entry.boot == boot
           && (entry.lasts || now - entry.fault.last < standsFor)
           && entry.fault.last > lastResetOf(entry.pci, entry.index);
}

} // namespace rackglass
