#include "models/fleet/time_span.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <QDateTime>

namespace rackglass {

std::vector<std::pair<Time, QString>> ticksIn(TimeSpan span, int most)
{
    static constexpr auto steps = std::to_array<Duration>(
        {5s, 15s, 30s, 1min, 2min, 5min, 15min, 30min, 1h, 2h, 3h, 6h, 12h, 24h, 48h, 120h, 240h});
    const Duration step = *std::lower_bound(steps.begin(), steps.end() - 1, span.length() / std::max(most, 1));
    const std::chrono::seconds offset(
        QDateTime::fromMSecsSinceEpoch(span.to.time_since_epoch().count()).offsetFromUtc());
    std::vector<std::pair<Time, QString>> ticks;
    for (Time time = span.from + step - ((span.from + offset).time_since_epoch() % step); time <= span.to;
         time += step) {
        const bool isMidnight = (time + offset).time_since_epoch() % 24h == 0s;
        ticks.emplace_back(time, format::localTime(isMidnight ? time + 2h : time, isMidnight    ? u"d MMM"
                                                                                  : step < 1min ? u"HH:mm:ss"
                                                                                                : u"HH:mm"));
    }
    return ticks;
}

} // namespace rackglass
