#include "models/prometheus/server_history.h"

#include "models/prometheus/past_node.h"

#include <deque>

namespace rackglass::prometheus {
namespace {

/// In one answer. Prometheus allows 11,000 steps.
constexpr int64_t mostSteps = 8000;
constexpr int64_t mostSeries = 20'000;
constexpr int64_t mostPoints = 250'000;
constexpr size_t longestList = 6000;
/// In all, for an overview.
constexpr int64_t roughPoints = 600'000;
constexpr int64_t fewestRoughSteps = 12;

struct Asked
{
    int position = 0;
    const Node* present = nullptr;
    const NodeAddress* address = nullptr;

    int64_t devices() const { return std::max<int64_t>(std::ssize(present->devices), 1); }
};

} // namespace

/// Of nodes that go by the same label and are scraped at the same pace.
class ServerHistory::Scan
{
public:
    Scan(const Parts& parts, const HistoryQuery& query, const Need& need, const Visitor& visit)
        : m_parts(parts)
        , m_query(query)
        , m_need(need)
        , m_visit(visit)
        , m_rules(*parts.tables.limits, *parts.tables.xids, parts.thresholds)
    {
    }

    /// The times are those of the first and last step. Returns whether to go on.
    Result<bool> run(std::span<const Asked> nodes, Time first, Time last)
    {
        const Duration step = m_query.shape().step;
        const int64_t steps = ((last - first) / step) + 1;
        while (!nodes.empty()) {
            const auto [count, series] = batchOf(nodes, std::min(steps, mostSteps));
            std::deque<PastNode> past;
            for (const Asked& node : nodes.first(count))
                past.emplace_back(*node.present, *m_parts.tables.dialects, m_query.shape());
            int64_t stride = std::clamp(mostPoints / series, int64_t(1), m_mostSteps);
            for (Time from = first; from <= last && !m_isOver;) {
                const Time to = std::min(from + (step * (stride - 1)), last);
                const auto refusal = fetch(nodes.first(count), past, from, to);
                if (!refusal) {
                    visit(nodes.first(count), past, to);
                    from = to + step;
                } else if (refusal->isTooMuch && from == first && count > 1) {
                    m_mostNodes = count / 2;
                    break;
                } else if (refusal->isTooMuch && to > from) {
                    stride = m_mostSteps = (((to - from) / step) + 1) / 2;
                } else {
                    return failure(refusal->message);
                }
            }
            if (m_isOver)
                return false;
            nodes = nodes.subspan(count > m_mostNodes ? 0 : count);
        }
        return true;
    }

private:
    /// How many of them to ask about at once, and the series that they have.
    std::pair<size_t, int64_t> batchOf(std::span<const Asked> nodes, int64_t steps) const
    {
        size_t count = 0;
        size_t length = 0;
        int64_t series = 0;
        while (count < std::min(nodes.size(), m_mostNodes) && length < longestList && series < mostSeries
               && series * steps < mostPoints) {
            const Asked& node = nodes[count++];
            series += node.devices() * m_query.seriesOfDevice();
            for (const auto& [instance, job] : node.address->targets)
                length += std::max(instance.size(), node.address->values.begin()->size()) + 8;
        }
        return {count, series};
    }

    std::optional<Refusal> fetch(std::span<const Asked> nodes, std::deque<PastNode>& past, Time from, Time to)
    {
        std::vector<const NodeAddress*> addresses;
        std::multimap<std::string_view, size_t> byValue;
        std::multimap<std::pair<std::string_view, std::string_view>, size_t> byTarget;
        for (const Asked& node : nodes) {
            for (const std::string& value : node.address->values)
                byValue.emplace(value, addresses.size());
            for (const auto& [instance, job] : node.address->targets)
                byTarget.emplace(std::pair<std::string_view, std::string_view>(instance, job), addresses.size());
            past[addresses.size()].clear();
            addresses.push_back(node.address);
        }
        const auto deal = [&](const Series& series, auto candidates, void (PastNode::*add)(const Series&)) {
            for (auto [each, end] = candidates; each != end; ++each) {
                const auto fits = [&series](const auto& label) { return series.label(label.first) == label.second; };
                if (std::ranges::all_of(addresses[each->second]->others, fits))
                    (past[each->second].*add)(series);
            }
        };

        const std::string matchers = m_parts.api.settings().matchers();
        // VictoriaMetrics overwrites the last 30 s of a range with what came before, unless the range goes on past
        // them.
        const Duration step = m_query.shape().step;
        const Time now = m_parts.present.time;
        const Time end = to < now - 1min || step >= 1min ? to : std::max(to, now + 2min) + (2 * step);
        const auto ask = [&](const std::string& query) {
            m_isOver = m_isOver || (m_need.cancelled && *m_need.cancelled);
            return m_isOver
                       ? std::nullopt
                       : m_parts.line->ask(m_parts.api.queryRange(query, from + m_parts.skew, end + m_parts.skew, step),
                                           m_parts.skew, m_answer);
        };

        std::vector<std::string> queries = m_query.readingsOf(addresses, matchers);
        for (size_t i = 0, first = queries.size(); i < queries.size(); ++i) {
            if (auto refusal = ask(queries[i]))
                return refusal;
            for (const Series& series : m_answer.series())
                deal(series, byValue.equal_range(series.label(addresses.front()->label)), &PastNode::addReadings);
            if (i < first)
                std::ranges::move(m_query.repairsOf(m_answer, addresses, matchers), std::back_inserter(queries));
        }
        if (!m_query.shape().isJudged)
            return std::nullopt;
        auto refusal = ask(m_query.outagesOf(addresses, matchers));
        for (const Series& series : m_answer.series())
            deal(series, byTarget.equal_range({series.label("instance"), series.label("job")}), &PastNode::addOutages);
        return refusal;
    }

    void visit(std::span<const Asked> nodes, std::deque<PastNode>& past, Time last)
    {
        for (size_t i = 0; i < nodes.size() && !m_isOver; ++i)
            m_isOver = !past[i].visit(m_rules, last, m_parts.present.time,
                                      std::bind_front(std::cref(m_visit), nodes[i].position));
    }

    const Parts& m_parts;
    const HistoryQuery& m_query;
    const Need& m_need;
    const Visitor& m_visit;
    FaultRules m_rules;
    Answer m_answer;
    /// These fall when the server finds a query too much.
    size_t m_mostNodes = std::numeric_limits<size_t>::max();
    int64_t m_mostSteps = mostSteps;
    bool m_isOver = false;
};

ServerHistory::ServerHistory(Parts parts)
    : m_parts(std::move(parts))
{
}

Duration ServerHistory::restFor(Duration length) const
{
    return std::max<Duration>(length / 120, 5s);
}

Result<> ServerHistory::scan(const QStringList& nodes, Time from, Time to, const Need& need, const Visitor& visit) const
{
    if (from < to)
        return scanAt(0s, nodes, from, to, need, visit);
    // It may have been scraped less often then, or have been thinned since.
    QStringList rest = nodes;
    const auto note = [&](int node, const Sample& sample) {
        rest[node].clear();
        return visit(node, sample);
    };
    return scanAt(0s, nodes, from, to, need, note).and_then([&] { return scanAt(1min, rest, from, to, need, visit); });
}

QStringList ServerHistory::unreadableNodes() const
{
    QStringList names = m_parts.departed;
    names.removeIf([this](const QString& name) {
        const auto address = m_parts.directory.value(name);
        return address && !address->values.empty();
    });
    return names;
}

Result<> ServerHistory::scanAt(Duration leastInterval, const QStringList& nodes, Time from, Time to, const Need& need,
                               const Visitor& visit) const
{
    std::map<std::pair<std::string, Duration>, std::vector<Asked>> groups;
    int64_t devices = 0;
    for (int i = 0; i < nodes.size(); ++i) {
        const Asked node{i, m_parts.present.find(nodes[i]), m_parts.directory.value(nodes[i]).get()};
        if (node.present && node.address && !node.address->values.empty()) {
            groups[{node.address->label, std::max(node.address->interval, leastInterval)}].push_back(node);
            devices += node.devices();
        }
    }

    for (const auto& [kind, members] : groups) {
        const Duration interval = kind.second;
        Duration step = need.step;
        if (need.isRough)
            step = std::max(step, (to - from) / std::max(roughPoints / (2 * devices), fewestRoughSteps));
        // A chart has room for a few scrapes to a point, and those need no thinning.
        const bool isThinned = from < to && (need.isRough || step > 4 * interval);
        step = isThinned ? interval * std::max<int64_t>((step + interval - 1ms) / interval, 2) : interval;
        const HistoryQuery query(*m_parts.tables.dialects, m_parts.names, need.channels,
                                 {interval, step, isThinned, need.isRough, need.isRough || need.channels.empty()});

        // On whole steps, so that a chart holds still from one reading to the next, and the server can cache it.
        const auto stepAt = [&](Time time) { return time - ((time + m_parts.skew).time_since_epoch() % step); };
        const Time end = std::min(to, m_parts.present.time + 1min);
        const Time first = from == to ? from : stepAt(from) + step;
        const Time last = from == to ? from : isThinned ? stepAt(end) + step : stepAt(end);
        const auto goesOn =
            first > last ? Result<bool>(true) : Scan(m_parts, query, need, visit).run(members, first, last);
        if (!goesOn || !*goesOn)
            return goesOn.transform([](bool) {});
    }
    return {};
}

} // namespace rackglass::prometheus
