#include "models/telemetry/scrape_reader.h"

#include "models/core/text.h"
#include "models/telemetry/device_tally.h"

namespace rackglass {

ScrapeReader::ScrapeReader(const Dialects& dialects)
    : m_dialects(dialects)
{
}

Result<Scrape> ScrapeReader::read(std::string_view body)
{
    auto values = m_plan.read(body);
    while (!values) { // a plan fits the reply that it was made from, so this runs once
        auto plan = ScrapePlan::make(body, m_dialects);
        if (!plan)
            return failure(plan.error());
        m_plan = std::move(*plan);
        values = m_plan.read(body);
    }
    if (!m_plan.dialect() && exposition::Lines(body).next().value_or("").starts_with('<'))
        return failure(u"the reply is an HTML page, not metrics"_s);
    if (values->goodLines == 0 && values->badLines > 0)
        return failure(u"the reply is not in the Prometheus text format"_s);

    std::vector<DeviceTally> devices(m_plan.boards().begin(), m_plan.boards().end());
    HostTally host(m_plan.hostKeys());
    for (size_t i = 0; i < m_plan.rows().size(); ++i) {
        const ScrapePlan::Row& row = m_plan.rows()[i];
        const auto value = row.rule->convert(values->ofRows[i]);
        const auto* field = std::get_if<HostField>(&row.rule->target);
        if (!field)
            devices[row.board].add(row, value.value_or(std::numeric_limits<double>::quiet_NaN()));
        else if (value)
            host.add(*field, row.board, *value);
    }

    Scrape scrape{.dialect = m_plan.dialect(), .goodLines = values->goodLines, .badLines = values->badLines};
    scrape.devices.reserve(devices.size());
    for (DeviceTally& device : devices)
        scrape.devices.push_back(device.finish());
    if (!m_plan.hostKeys().isEmpty())
        scrape.host = std::make_shared<Host>(host.finish(m_cpu));
    return scrape;
}

} // namespace rackglass
