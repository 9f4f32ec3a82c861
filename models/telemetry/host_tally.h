#pragma once

#include "models/fleet/node.h"
#include "models/telemetry/dialect.h"

namespace rackglass {

/// The counters from which the next reply's CPU use follows.
struct CpuSeconds
{
    double idle = 0;
    double busy = 0;
};

/// Turns a reply's rows about the machine into a Host.
class HostTally
{
public:
    /// `keys` name what the rows are about: CPUs and mount points.
    explicit HostTally(const QStringList& keys);

    void add(HostField field, int key, double value);
    /// Compares with `cpu`, then updates it.
    Host finish(std::optional<CpuSeconds>& cpu);

private:
    struct Keyed
    {
        bool isCpu = false;
        std::optional<double> size, free, available;
        std::optional<double> isActive, timesDowned;
    };

    const QStringList& m_keys;
    std::vector<Keyed> m_keyed;
    CpuSeconds m_cpu;
    std::optional<double> m_memoryAvailable;
    Host m_host;
};

} // namespace rackglass
