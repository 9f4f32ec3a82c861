#pragma once

#include "models/fleet/node.h"

#include <array>

namespace rackglass {

/// The mean temperature and power of a node's devices over the last half hour.
class Warmth
{
public:
    struct Rise
    {
        double from = 0;
        double to = 0;
    };

    void add(const Node& node, Time now);
    /// From a quarter of an hour ago to now. None unless its power has been steady, and was so long enough before.
    std::optional<Rise> rise() const;
    /// Over the last five minutes.
    std::optional<double> temperature() const;

private:
    struct Minute
    {
        float temperature = 0;
        float power = 0;
        float count = 0;
    };

    /// From `oldest` minutes ago up to, but not including, `newest`.
    std::optional<double> mean(float Minute::* figure, int oldest, int newest) const;

    std::array<Minute, 30> m_minutes{};
    qint64 m_current = 0;
    int m_devices = 0;
};

} // namespace rackglass
