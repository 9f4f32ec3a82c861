#pragma once

#include "models/core/clock.h"

#include <array>
#include <optional>

namespace rackglass {

/// How long something has been so, reading after reading.
class Streak
{
public:
    /// 0 for the first reading of a streak, and none while it is not so.
    std::optional<Duration> update(bool isSo, Time readAt)
    {
        m_since = isSo ? std::optional(m_since.value_or(readAt)) : std::nullopt;
        return m_since ? std::optional(readAt - *m_since) : std::nullopt;
    }

private:
    std::optional<Time> m_since;
};

/// The rises of a counter that can start again from 0, and can read 0 when the read fails.
class Counter
{
public:
    double riseTo(std::optional<double> value);

private:
    std::optional<double> m_last;
    /// Set while it reads 0 after having been higher.
    double m_beforeZero = 0;
};

/// Events a minute.
class Rate
{
public:
    void add(double events, Time readAt);
    /// Over the last whole minute, or so far in this one if that is already more.
    std::optional<double> perMinute() const;

private:
    std::optional<Time> m_start;
    double m_events = 0;
    std::optional<double> m_lastMinute;
};

/// Events in three successive periods.
class Acceleration
{
public:
    explicit Acceleration(Duration period)
        : m_period(period)
    {
    }

    void add(double events, Time readAt);
    /// Each period has had at least half as many again as the one before, and this one at least `least`.
    bool isRising(double least) const;
    const std::array<double, 3>& counts() const { return m_counts; }
    Duration period() const { return m_period; }

private:
    Duration m_period;
    std::optional<Time> m_start;
    int m_wholePeriods = 0;
    std::array<double, 3> m_counts{};
};

} // namespace rackglass
