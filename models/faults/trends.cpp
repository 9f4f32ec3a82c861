#include "models/faults/trends.h"

#include <algorithm>
#include <utility>

namespace rackglass {

double Counter::riseTo(std::optional<double> value)
{
    if (!value)
        return 0;
    const double last = std::exchange(m_last, value).value_or(*value);
    if (*value == 0) {
        m_beforeZero = std::max(m_beforeZero, last);
        return 0;
    }
    // Back at its old count, the 0 was a failed read and no reset.
    const double beforeZero = std::exchange(m_beforeZero, 0);
    return std::max(*value - (*value >= beforeZero ? std::max(last, beforeZero) : last), 0.0);
}

void Rate::add(double events, Time readAt)
{
    m_start = m_start.value_or(readAt);
    m_events += events;
    if (const Duration length = readAt - *m_start; length >= 1min) {
        m_lastMinute = std::exchange(m_events, 0) * 60 / toSeconds(length);
        m_start = readAt;
    }
}

std::optional<double> Rate::perMinute() const
{
    return m_events > m_lastMinute.value_or(0) ? m_events : m_lastMinute;
}

void Acceleration::add(double events, Time readAt)
{
    m_start = m_start.value_or(readAt);
    if (readAt - *m_start >= m_period) {
        m_counts = {m_counts[1], m_counts[2], 0};
        m_start = readAt;
        m_wholePeriods = std::min(m_wholePeriods + 1, 2);
    }
    m_counts[2] += events;
}

bool Acceleration::isRising(double least) const
{
    const auto [first, second, third] = m_counts;
    return m_wholePeriods == 2 && second > 0 && second >= 1.5 * first && third >= std::max(1.5 * second, least);
}

} // namespace rackglass
