#include "models/faults/fault_sheet.h"

#include <algorithm>

namespace rackglass {

namespace {

Family familyOf(FaultKind kind)
{
    using enum FaultKind;
    switch (kind) {
    case DeviceMissing:
    case NoReadings:
    case PcieReplays: return Family::Bus;
    case RemappedRows:
    case RowRemapFailure:
    case EccUncorrected:
    case RetiredPages:
    case MemoryDegrading: return Family::Memory;
    case Temperature:
    case MemoryTemperature:
    case Slowdown:
    case HotterThanSiblings:
    case SlowerThanSiblings: return Family::Heat;
    case NvlinkErrors: return Family::Nvlink;
    case VendorHealth: return Family::SideEffect;
    default: return Family::None;
    }
}

} // namespace

FaultSheet::FaultSheet(std::span<const Fault> before, std::vector<Fault>& faults, std::optional<int> slot,
                       bool isAfterGap, Time now)
    : m_before(before)
    , m_faults(faults)
    , m_slot(slot)
    , m_isAfterGap(isAfterGap)
    , m_now(now)
{
}

const Fault* FaultSheet::before(FaultKind kind, std::optional<int> code) const
{
    const auto found = std::ranges::find_if(
        m_before, [&](const Fault& fault) { return fault.kind == kind && fault.code == code && fault.slot == m_slot; });
    return found == m_before.end() ? nullptr : &*found;
}

bool FaultSheet::was(FaultKind kind, Severity atLeast) const
{
    const Fault* fault = before(kind);
    return fault && fault->severity >= atLeast;
}

bool FaultSheet::has(FaultKind kind) const
{
    return std::ranges::any_of(m_faults,
                               [&](const Fault& fault) { return fault.kind == kind && fault.slot == m_slot; });
}

void FaultSheet::raise(FaultKind kind, Severity severity, const QString& summary, const QString& action,
                       std::optional<qint64> events)
{
    raise({.kind = kind, .severity = severity, .summary = summary, .action = action}, events);
}

void FaultSheet::raise(Fault fault, std::optional<qint64> events)
{
    const Fault* earlier = before(fault.kind, fault.code);
    fault.slot = m_slot;
    fault.since = earlier ? earlier->since : m_now;
    fault.ageUnknown = earlier ? earlier->ageUnknown : m_isAfterGap;
    fault.last = earlier && events == 0 ? earlier->last : m_now;
    fault.count = std::max<qint64>((earlier ? earlier->count : 0) + events.value_or(0), 1);
    if (fault.kind != FaultKind::Xid)
        fault.family = familyOf(fault.kind);
    m_faults.push_back(std::move(fault));
}

void FaultSheet::keep(FaultKind kind)
{
    keepIf([kind](const Fault& fault) { return fault.kind == kind; });
}

void FaultSheet::keepFor(FaultKind kind, Duration quiet)
{
    keepIf([&](const Fault& fault) { return fault.kind == kind && m_now - fault.last < quiet; });
}

} // namespace rackglass
