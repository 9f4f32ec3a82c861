#pragma once

#include "models/core/clock.h"

#include <QString>

#include <vector>

namespace rackglass {

struct TimeSpan
{
    Time from;
    Time to;

    Duration length() const { return to - from; }
    /// 0 at its start and 1 at its end.
    double fractionOf(Time time) const { return toSeconds(time - from) / toSeconds(length()); }
    Time at(double fraction) const { return from + fromSeconds(toSeconds(length()) * fraction); }
    bool contains(Time time) const { return time >= from && time <= to; }
    /// Longer or shorter by that factor, with `pivot` staying where it is.
    TimeSpan scaled(double factor, Time pivot) const
    {
        return {pivot - fromSeconds(toSeconds(pivot - from) * factor),
                pivot + fromSeconds(toSeconds(to - pivot) * factor)};
    }
    bool operator==(const TimeSpan&) const = default;
};

/// Round local times within a span, at most that many, with their labels.
std::vector<std::pair<Time, QString>> ticksIn(TimeSpan span, int most);

} // namespace rackglass
