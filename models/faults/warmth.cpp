#include "models/faults/warmth.h"

namespace rackglass {

void Warmth::add(const Node& node, Time now)
{
    Minute sum;
    for (const Device& device : node.devices) {
        const auto heat = device.reading(Metric::Temperature);
        const auto power = device.reading(Metric::Power);
        if (heat && power)
            sum = {sum.temperature + float(*heat), sum.power + float(*power), sum.count + 1};
    }
    if (sum.count == 0)
        return;
    // Means over different devices cannot be compared.
    if (std::exchange(m_devices, int(sum.count)) != int(sum.count))
        m_minutes = {};
    const qint64 minute = now.time_since_epoch() / 1min;
    for (m_current = std::max(m_current, minute - std::ssize(m_minutes)); m_current < minute;)
        m_minutes[size_t(++m_current) % m_minutes.size()] = {};
    Minute& current = m_minutes[size_t(m_current) % m_minutes.size()];
    current = {current.temperature + sum.temperature, current.power + sum.power, current.count + sum.count};
}

std::optional<double> Warmth::mean(float Minute::* figure, int oldest, int newest) const
{
    double sum = 0;
    double count = 0;
    for (int ago = newest; ago < oldest; ++ago) {
        const Minute& minute = m_minutes[size_t(m_current - ago) % m_minutes.size()];
        sum += minute.*figure;
        count += minute.count;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::optional<double> Warmth::temperature() const
{
    return mean(&Minute::temperature, 5, 0);
}

std::optional<Warmth::Rise> Warmth::rise() const
{
    std::array<double, 6> power{};
    for (int part = 0; part < std::ssize(power); ++part)
        power[size_t(part)] = mean(&Minute::power, 5 * (part + 1), 5 * part).value_or(0);
    const auto [least, most] = std::ranges::minmax(power);
    if (least <= 0.93 * most)
        return std::nullopt;
    return Rise{*mean(&Minute::temperature, 20, 15), *temperature()};
}

} // namespace rackglass
