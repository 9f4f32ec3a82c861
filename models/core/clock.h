#pragma once

#include <QString>

#include <chrono>
#include <optional>

namespace rackglass {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

/// The time, for every thread. It never runs backwards.
class Clock
{
public:
    virtual ~Clock() = default;
    virtual Time now() const = 0;
};

/// The wall time at start plus the time since, sleep included: setting the date ages no reading, and a suspend does.
const Clock& systemClock();

/// "90s", "15m", "2h", "1h30m" or "7d".
std::optional<Duration> parseDuration(const QString& text);

inline Duration fromSeconds(double seconds)
{
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

inline double toSeconds(Duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

} // namespace rackglass
