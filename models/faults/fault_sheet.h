#pragma once

#include "models/fleet/fault.h"

#include <span>
#include <vector>

namespace rackglass {

/// The faults of one device, or of a node itself, as rules write them down. It carries each fault's start and count
/// over from the last time.
class FaultSheet
{
public:
    /// `before` and `faults` are the whole node's. `isAfterGap` says that nothing is known of the time just before.
    FaultSheet(std::span<const Fault> before, std::vector<Fault>& faults, std::optional<int> slot, bool isAfterGap,
               Time now);

    const Fault* before(FaultKind kind, std::optional<int> code = {}) const;
    bool was(FaultKind kind, Severity atLeast) const;
    bool has(FaultKind kind) const;
    bool isAfterGap() const { return m_isAfterGap; }

    /// A condition that holds now or, with `events`, something that has happened that many more times, which may be
    /// none.
    void raise(FaultKind kind, Severity severity, const QString& summary, const QString& action,
               std::optional<qint64> events = {});
    void raise(Fault fault, std::optional<qint64> events = {});
    /// Lets earlier faults of that kind stand: there is no data, and that clears nothing.
    void keep(FaultKind kind);
    /// The same, until there has been no sign of it for that long.
    void keepFor(FaultKind kind, Duration quiet);

    template <typename Predicate>
    void keepIf(Predicate isKept)
    {
        for (const Fault& fault : m_before) {
            if (fault.slot == m_slot && isKept(fault))
                m_faults.push_back(fault);
        }
    }

private:
    std::span<const Fault> m_before;
    std::vector<Fault>& m_faults;
    std::optional<int> m_slot;
    bool m_isAfterGap;
    Time m_now;
};

} // namespace rackglass
