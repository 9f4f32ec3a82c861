#include "models/reports/diagnosis_details.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {

std::vector<Details::Fact> checksOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis* device)
{
    std::vector<Check> checks = diagnosis.checks;
    if (device)
        checks.insert(checks.end(), device->checks.begin(), device->checks.end());
    std::vector<Details::Fact> facts;
    facts.reserve(checks.size());
    for (const Check& check : checks)
        facts.push_back({check.name, check.grade == Grade::Pass ? u"✓ "_s + check.text
                                                                : format::dotted({inWords(check.grade), check.text})});
    return facts;
}

std::vector<Details::Fact> figuresOf(const DeviceDiagnosis& device)
{
    struct Wording
    {
        QStringView name;
        QStringView title;
        QStringView unit;
        QStringView peak = u"peak";
    };
    static constexpr auto wordings = std::to_array<Wording>({
        {u"memory_tested_mib", u"Memory tested", u"MiB", u"what was free"},
        {u"memory_gbps", u"Memory test", u"GB/s"},
        {u"copy_gbps", u"Memory copy", u"GB/s"},
        {u"to_device_gbps", u"From the host", u"GB/s"},
        {u"to_host_gbps", u"To the host", u"GB/s"},
        {u"fp32_tflops", u"FP32", u"TFLOP/s"},
        {u"tensor_tflops", u"Tensor cores", u"TFLOP/s"},
        {u"sustained_tflops", u"Under full load", u"TFLOP/s"},
        {u"power_w", u"Power", u"W", u"its limit"},
        {u"clock_mhz", u"Clock", u"MHz", u"its highest"},
        {u"nvlinks", u"NVLinks", u"up"},
    });
    const auto number = [](double value) {
        return format::number(value, value < 100 && value != std::round(value) ? 1 : 0);
    };
    std::vector<Details::Fact> facts;
    for (const auto& [name, title, unit, peak] : wordings) {
        if (const Figure* figure = device.figure(name)) {
            facts.push_back(
                {title.toString(),
                 format::dotted({u"%1 %2"_s.arg(number(figure->value), unit),
                                 figure->peak > 0
                                     ? u"%1 of %2"_s.arg(format::percent(100 * figure->value / *figure->peak), peak)
                                     : QString(),
                                 figure->siblings ? u"siblings "_s + number(*figure->siblings) : QString(),
                                 figure->earlier ? u"last time "_s + number(*figure->earlier) : QString()})});
        }
    }
    if (!device.samples.empty()) {
        const auto share = [&device](Throttle least, Throttle most) {
            const auto isIt = [&](const LoadSample& sample) {
                return sample.throttle >= least && sample.throttle <= most;
            };
            return format::percent(100.0 * double(std::ranges::count_if(device.samples, isIt))
                                   / double(device.samples.size()));
        };
        facts.push_back(
            {u"Hottest"_s, format::celsius(std::ranges::max(device.samples, {}, &LoadSample::celsius).celsius)});
        if (std::ranges::all_of(device.samples, [](const LoadSample& each) { return each.throttle.has_value(); }))
            facts.push_back(
                {u"Throttled"_s, u"%1 of the time at its power limit · %2 for heat or by the hardware"_s.arg(
                                     share(Throttle::PowerCap, Throttle::PowerCap),
                                     share(Throttle::SoftwareThermal, Throttle::PowerBrake))});
    }
    return facts;
}

std::vector<Plot> plotsOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis& device)
{
    if (device.samples.empty())
        return {};
    const Time start = device.samples.front().time;
    const TimeSpan span{start, std::max(device.samples.back().time, start + (diagnosis.endedAt ? 1s : 10s))};
    std::vector<Plot> plots{{.channel = Channel::Temperature, .span = span, .limit = device.slowdownCelsius},
                            {.channel = Channel::Power, .span = span, .limit = device.limitWatts},
                            {.channel = Channel::CoreClock, .span = span}};
    for (Plot& plot : plots) {
        const auto valueOf = [&plot](const LoadSample& sample) {
            return plot.channel == Channel::Temperature ? sample.celsius
                   : plot.channel == Channel::Power     ? sample.watts
                                                        : sample.clockMhz;
        };
        Plot::Run line;
        Plot::Run band;
        for (const LoadSample& sample : device.samples) {
            plot.last = valueOf(sample);
            if (plot.last)
                line.push_back({sample.time, *plot.last, *plot.last});
            Plot::Point range{sample.time, INFINITY, -INFINITY};
            for (const DeviceDiagnosis& sibling : diagnosis.devices) {
                const auto then = std::ranges::lower_bound(sibling.samples, sample.time, {}, &LoadSample::time);
                if (const auto value =
                        &sibling == &device || then == sibling.samples.end() ? std::nullopt : valueOf(*then))
                    range = {sample.time, std::min(range.low, *value), std::max(range.high, *value)};
            }
            if (range.low <= range.high)
                band.push_back(range);
        }
        plot.runs.assign(line.empty() ? 0 : 1, line);
        plot.siblings.assign(band.empty() ? 0 : 1, band);
        plot.scale = scaleFor(plot);
    }
    return plots;
}

std::vector<Event> throttlingOf(const DeviceDiagnosis& device)
{
    std::vector<Event> events;
    for (const LoadSample& sample : device.samples) {
        if (sample.throttle > Throttle::PowerCap)
            events.push_back({sample.time, Event::Type::Fault, Severity::Warning});
    }
    return events;
}

} // namespace rackglass
