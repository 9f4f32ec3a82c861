#pragma once

#include "models/telemetry/host_tally.h"
#include "models/telemetry/scrape_plan.h"

namespace rackglass {

/// One reply, understood.
struct Scrape
{
    /// None if no series is one that we read.
    const Dialect* dialect = nullptr;
    /// Without slot, time or health: those come from the node.
    std::vector<Device> devices;
    std::shared_ptr<const Host> host;
    int goodLines = 0;
    int badLines = 0;
};

/// Reads the successive replies of one exporter.
class ScrapeReader
{
public:
    explicit ScrapeReader(const Dialects& dialects);

    /// Fails on what is not metrics at all, or past a limit. An empty reply is an empty scrape.
    Result<Scrape> read(std::string_view body);

private:
    const Dialects& m_dialects;
    ScrapePlan m_plan;
    std::optional<CpuSeconds> m_cpu;
};

} // namespace rackglass
