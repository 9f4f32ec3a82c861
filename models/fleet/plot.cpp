#include "models/fleet/plot.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {

namespace {

class RunBuilder
{
public:
    RunBuilder(std::vector<Plot::Run>& runs, Duration step)
        : m_runs(runs)
        , m_step(step)
    {
    }

    void add(const Sample& sample, std::optional<double> low, std::optional<double> high)
    {
        if (!low || !high) {
            m_lastsUntil = std::min(m_lastsUntil, sample.time);
            return;
        }
        const Time time = sample.isThinned ? sample.time + (sample.lasts / 2) : sample.time;
        Plot::Point* last = m_runs.empty() ? nullptr : &m_runs.back().back();
        if (last && last->time.time_since_epoch() / m_step == time.time_since_epoch() / m_step) {
            *last = {time, std::min(last->low, *low), std::max(last->high, *high)};
        } else {
            if (sample.time > m_lastsUntil)
                m_runs.emplace_back();
            m_runs.back().push_back({time, *low, *high});
        }
        m_lastsUntil = sample.time + sample.lasts;
    }

private:
    std::vector<Plot::Run>& m_runs;
    Duration m_step;
    Time m_lastsUntil;
};

std::optional<double> plotted(const StoredDevice& stored, Channel channel)
{
    return channel == Channel::MemoryUsed ? stored.valueOn(Layer::Memory) : stored[channel];
}

std::pair<std::optional<double>, std::optional<double>> rangeOfOthers(const Sample& sample, int own, Channel channel)
{
    std::optional<double> lowest;
    std::optional<double> highest;
    for (int slot = 0; slot < sample.width(); ++slot) {
        if (const auto low = slot == own ? std::nullopt : plotted(sample.low(slot), channel)) {
            lowest = std::min(lowest.value_or(*low), *low);
            highest = std::max(highest, plotted(sample.high(slot), channel));
        }
    }
    return {lowest, highest};
}

std::optional<double> limitOf(Channel channel, const Limits& limits)
{
    switch (channel) {
    case Channel::Temperature: return limits.operating > 0 ? std::optional(limits.operating) : std::nullopt;
    case Channel::MemoryTemperature: return limits.memory;
    case Channel::Power: return limits.power;
    case Channel::PcieReplayRate: return limits.pcieReplays > 0 ? std::optional(limits.pcieReplays) : std::nullopt;
    default: return std::nullopt;
    }
}

} // namespace

Scale scaleFor(const Plot& plot)
{
    const bool isTemperature = plot.channel == Channel::Temperature || plot.channel == Channel::MemoryTemperature;
    const bool isPercent = plot.channel == Channel::Utilization || plot.channel == Channel::MemoryUsed;
    Scale scale{isTemperature ? 20.0 : 0.0,
                isTemperature || isPercent ? 100 : std::max(plot.limit.value_or(0) * 1.05, 4.0)};
    for (const auto* runs : {&plot.runs, &plot.siblings}) {
        for (const Plot::Run& run : *runs) {
            for (const Plot::Point& point : run)
                scale = {point.low < scale.low ? 0 : scale.low, std::max(scale.high, point.high)};
        }
    }
    const double quarter = (std::max(scale.high, plot.limit.value_or(0)) - scale.low) / 4;
    const double unit = std::pow(10, std::floor(std::log10(quarter)));
    const std::array steps{1.0, 2.0, unit > 1 ? 2.5 : 3.0, 3.0, 4.0, 5.0, 10.0};
    return {scale.low, scale.low + (4 * unit * *std::lower_bound(steps.begin(), steps.end() - 1, quarter / unit))};
}

TimeSpan spanWithReadings(std::span<const Plot> plots)
{
    const TimeSpan whole = plots.front().span;
    Duration longest{};
    for (const Plot& plot : plots)
        longest = std::max(longest, plot.runs.empty() ? 0s : whole.to - plot.runs.front().front().time);
    const auto lengths = std::to_array<Duration>({1min, 2min, 5min, 10min, whole.length()});
    return {whole.to - *std::lower_bound(lengths.begin(), lengths.end() - 1, longest), whole.to};
}

QString titleOf(Channel channel)
{
    static constexpr auto titles =
        std::to_array<QStringView>({u"Power", u"Utilisation", u"Temperature", u"Memory temperature", u"Clock",
                                    u"Memory", u"PCIe replays", u"Errors"});
    return titles.at(size_t(channel)).toString();
}

QString Plot::title() const
{
    return titleOf(channel);
}

QString Plot::unit() const
{
    static constexpr auto units =
        std::to_array<QStringView>({u"W", u"%", u"°C", u"°C", u"MHz", u"%", u"a minute", u""});
    return units.at(size_t(channel)).toString();
}

QString Plot::inWords(double value) const
{
    return (format::number(value) + u' ' + unit()).trimmed();
}

const Plot::Point* Plot::pointAt(Time time) const
{
    const Duration reach = span.length() / 100;
    for (const Run& run : runs) {
        if (time >= run.front().time - reach && time <= run.back().time + reach)
            return &*std::ranges::min_element(
                run, {}, [time](const Point& point) { return std::chrono::abs(point.time - time); });
    }
    return nullptr;
}

Result<std::vector<Plot>> plotsOf(const History& history, const PlotRequest& request)
{
    const Duration step = std::max<Duration>(request.span.length() / request.points, 1ms);
    std::vector<Plot> plots(request.channels.size());
    std::vector<std::pair<RunBuilder, RunBuilder>> builders;
    for (Plot& plot : plots) {
        const Channel channel = request.channels[builders.size()];
        plot = {.channel = channel, .span = request.span, .limit = limitOf(channel, request.limits)};
        builders.emplace_back(RunBuilder(plot.runs, step), RunBuilder(plot.siblings, step));
    }

    const int own = request.place.slot;
    const auto visit = [&](int, const Sample& sample) {
        const bool isCard =
            own < sample.width() && sample.low(own).isCard(request.cardTag) && sample.high(own).isCard(request.cardTag);
        for (size_t i = 0; i < plots.size(); ++i) {
            const Channel channel = plots[i].channel;
            const auto high = isCard ? plotted(sample.high(own), channel) : std::nullopt;
            builders[i].first.add(sample, isCard ? plotted(sample.low(own), channel) : std::nullopt, high);
            if (high)
                plots[i].last = sample.isThinned ? std::nullopt : high;
            const auto [lowest, highest] = rangeOfOthers(sample, own, channel);
            builders[i].second.add(sample, lowest, highest);
        }
        return true;
    };
    const auto detail = step >= History::thinnedStep ? History::Detail::Thinned : History::Detail::Finest;
    return history
        .scan({request.place.node}, request.span.from, request.span.to, {detail, step, request.channels}, visit)
        .transform([&plots] {
            for (Plot& plot : plots)
                plot.scale = scaleFor(plot);
            return std::move(plots);
        });
}

} // namespace rackglass
