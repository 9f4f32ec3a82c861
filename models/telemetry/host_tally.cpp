#include "models/telemetry/host_tally.h"

namespace rackglass {

HostTally::HostTally(const QStringList& keys)
    : m_keys(keys)
    , m_keyed(size_t(keys.size()))
{
}

void HostTally::add(HostField field, int key, double value)
{
    constexpr double beyondAnyMachine = 1e13;
    if (value < 0 || value > beyondAnyMachine)
        return;
    Keyed& keyed = m_keyed[key];
    switch (field) {
    case HostField::CpuIdle:
        m_cpu.idle += value;
        m_host.cpuCount += std::exchange(keyed.isCpu, true) ? 0 : 1;
        break;
    case HostField::CpuBusy: m_cpu.busy += value; break;
    case HostField::Load: m_host.load = value; break;
    case HostField::BootTime: m_host.bootTime = Time(fromSeconds(value)); break;
    case HostField::MemoryTotal: m_host.memoryTotalMib = value; break;
    case HostField::MemoryAvailable: m_memoryAvailable = value; break;
    case HostField::DiskSize: keyed.size = value; break;
    case HostField::DiskFree: keyed.free = value; break;
    case HostField::DiskAvailable: keyed.available = value; break;
    case HostField::InfinibandActive:
        // A dialect that does not tell the ports apart still counts them.
        if (keyed.isActive)
            m_host.infiniband.push_back({.isUp = value > 0});
        else
            keyed.isActive = value;
        break;
    case HostField::InfinibandDowned: keyed.timesDowned = value; break;
    }
}

Host HostTally::finish(std::optional<CpuSeconds>& cpu)
{
    if (cpu && m_host.cpuCount > 0) {
        const double idle = m_cpu.idle - cpu->idle;
        const double busy = m_cpu.busy - cpu->busy;
        if (idle >= 0 && busy >= 0 && idle + busy > 0) // a fall is a reboot
            m_host.cpuPercent = 100 * busy / (idle + busy);
    }
    cpu = m_host.cpuCount > 0 ? std::optional(m_cpu) : std::nullopt;

    if (m_host.memoryTotalMib && m_memoryAvailable && *m_memoryAvailable <= *m_host.memoryTotalMib)
        m_host.memoryUsedMib = *m_host.memoryTotalMib - *m_memoryAvailable;

    for (size_t i = 0; i < m_keyed.size(); ++i) {
        if (const Keyed& link = m_keyed[i]; link.isActive)
            m_host.infiniband.push_back({m_keys[qsizetype(i)], link.isActive > 0, link.timesDowned});
        const Keyed& disk = m_keyed[i];
        if (!disk.size || !disk.available)
            continue;
        // As df counts: the blocks kept for root are neither used nor available.
        const double used = *disk.size - disk.free.value_or(*disk.available);
        if (used < 0 || used + *disk.available <= 0)
            continue;
        const double percent = 100 * used / (used + *disk.available);
        if (!m_host.fullestDisk || percent > m_host.fullestDisk->usedPercent)
            m_host.fullestDisk = Host::Disk{m_keys[qsizetype(i)], percent, *disk.available};
    }
    return m_host;
}

} // namespace rackglass
