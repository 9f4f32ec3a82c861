#include "models/fleet/metric.h"

namespace rackglass {

bool isPossible(Metric metric, double value)
{
    const auto within = [value](double low, double high) { return value >= low && value <= high; };
    const auto countUpTo = [&](double high) { return within(0, high) && value == std::floor(value); };
    constexpr double mostMemory = 4 << 20;

    switch (metric) {
    case Metric::Temperature:
    case Metric::MemoryTemperature: return within(1, 150);
    case Metric::OperatingLimit:
    case Metric::SlowdownLimit:
    case Metric::MemoryLimit: return within(50, 150);
    case Metric::TemperatureMargin: return within(-50, 150);
    case Metric::Power:
    case Metric::PowerLimit: return within(0.1, 4000);
    case Metric::Utilization: return within(0, 100);
    case Metric::MemoryUsed:
    case Metric::MemoryFree:
    case Metric::MemoryReserved: return within(0, mostMemory);
    case Metric::MemoryTotal: return within(1, mostMemory);
    case Metric::CoreClock: return within(1, 10'000);
    case Metric::RemappedCorrectable:
    case Metric::RemappedUncorrectable:
    case Metric::RetiredCorrectable:
    case Metric::RetiredUncorrectable:
    case Metric::RetirementPending:
    case Metric::RemapPending: return countUpTo(50'000);
    case Metric::RemapFailure: return countUpTo(1);
    case Metric::EccUncorrectedLifetime:
    case Metric::EccUncorrected: return countUpTo(2e9);
    case Metric::EccCorrected:
    case Metric::PcieReplays:
    case Metric::NvlinkFlitErrors:
    case Metric::NvlinkDataErrors:
    case Metric::NvlinkReplays:
    case Metric::NvlinkRecoveries: return countUpTo(1e13) && value != 0xffffffff;
    case Metric::PcieReplayRate: return within(0, 1e13);
    case Metric::PcieGeneration: return value > 0 && countUpTo(7);
    case Metric::PcieWidth: return value > 0 && countUpTo(32);
    case Metric::Energy: return within(1, 1e13);
    case Metric::Throttle: return countUpTo(double(Throttle::PowerBrake));
    case Metric::VendorHealth: return countUpTo(2);
    }
    return false;
}

void Readings::merge(const Readings& other)
{
    for (size_t i = 0; i < metricCount; ++i) {
        if (std::isnan(m_values[i]) || (Metric(i) >= Metric::RemappedCorrectable && other.m_values[i] > m_values[i]))
            m_values[i] = other.m_values[i];
    }
}

} // namespace rackglass
