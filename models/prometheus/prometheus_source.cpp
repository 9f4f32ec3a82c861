#include "models/prometheus/prometheus_source.h"

#include "models/core/text.h"

namespace rackglass::prometheus {
namespace {

constexpr Duration defaultTimeout = 30s;
constexpr Duration censusGap = 1min;
constexpr Duration hostGap = 1min;
/// When a target has gone quiet, since its successor may be at another address.
constexpr Duration hastyCensusGap = 10s;
/// For a sample to be written to a remote store and become searchable there.
constexpr Duration ingestion = 30s;

std::string namesMatcher(const Dialects& dialects)
{
    promql::AnyOf names;
    names.add("up");
    for (const Dialect& dialect : dialects.all()) {

        for (const SeriesRule& rule : dialect.rules) {
            for (const std::string& name : isFetched(rule) ? rule.names : std::vector<std::string>())
                dialect.anyPrefix ? names.addEnding(name) : names.add(name);
        }
    }
    return names.matcher("__name__");
}

} // namespace

PrometheusSource::PrometheusSource(const PrometheusSettings& server, PollSettings settings,
                                   std::unique_ptr<Fetcher> fetcher, RuleTables tables, Memories recalled,
                                   const Clock& clock)
    : m_api(server, settings.credentials, settings.timeout.value_or(defaultTimeout))
    , m_settings(std::move(settings))
    , m_tables(std::move(tables))
    , m_clock(clock)
    , m_names(namesMatcher(*m_tables.dialects))
    , m_roster(*m_tables.dialects, server.label())
    , m_fleet(*m_tables.dialects, server.label(), server.title(), std::move(recalled))
    , m_changes(m_fleet.takeChanges(clock.now()))
    , m_line(std::make_shared<HistoryLine>(this, *fetcher))
    , m_fetcher(std::move(fetcher))
{
    m_fleet.context().delay = ingestion + (2 * m_settings.interval);
    m_timer.setSingleShot(true);
    m_timer.callOnTimeout(this, &PrometheusSource::startRound);
    m_timer.start(0);
    m_ageing.callOnTimeout(this, &PrometheusSource::publish);
}

PrometheusSource::~PrometheusSource()
{
    m_line->close();
}

Source::Changes PrometheusSource::takeChanges()
{
    return std::exchange(m_changes, {});
}

void PrometheusSource::capture(size_t exporter, std::function<void(Result<QByteArray>)> receive)
{
    m_fleet.context().captures.emplace(exporter, std::move(receive));
    if (m_timer.isActive())
        m_timer.start(0);
}

HistoryPointer PrometheusSource::historyOf(const std::vector<NodePointer>& nodes, const Thresholds& thresholds) const
{
    const Census& census = m_roster.census();
    return std::make_shared<ServerHistory>(ServerHistory::Parts{m_line,
                                                                m_api,
                                                                m_tables,
                                                                thresholds,
                                                                census.deviceNames,
                                                                census.skew,
                                                                m_fleet.directory(),
                                                                {.time = m_clock.now(), .nodes = nodes},
                                                                m_fleet.departed()});
}

void PrometheusSource::startRound()
{
    m_roundAt = m_clock.now();
    m_roundCaveat.clear();
    m_refusals = 0;
    const Duration age = m_roundAt - m_censusAt.value_or(Time());
    const bool isHasty = m_fleet.directory().isEmpty() || !m_roster.census().caveat.isEmpty()
                         || (age >= hastyCensusGap && m_fleet.isOverdue(m_roundAt));
    if (age >= censusGap || isHasty)
        askCensus(std::make_shared<Census>());
    else
        queueDue();
}

void PrometheusSource::askCensus(const std::shared_ptr<Census>& census)
{
    const Time askedAt = m_clock.now();
    const Api::Request request = census->next(m_api, askedAt);
    if (!request) {
        if (census->lacksNodeLabel(m_api.settings())) {
            endRound(census->whyEmpty(m_api.settings()));
            return;
        }
        m_censusAt = askedAt;
        m_mostAllowed = std::min(m_mostAllowed + ((m_mostAllowed + 7) / 8), mostInstances);
        m_roster.setCensus(std::move(*census), askedAt);
        queueDue();
        return;
    }
    m_ageing.start(defaultTimeout / 2);
    m_fetcher->fetch(0, {}, request, [this, census, askedAt](const HttpReply& reply) {
        const auto refusal = m_answer.read(reply, 0s);
        if (!refusal)
            census->take(m_answer, m_api, *m_tables.dialects, askedAt, m_clock.now());
        if (!refusal || ((refusal->isTooMuch || refusal->isTimeout) && census->skip()))
            askCensus(census);
        else
            endRound(refusal->message);
    });
}

void PrometheusSource::queueDue()
{
    const auto& captures = m_fleet.context().captures;
    m_queue = m_roster.due(m_roundAt, [&](const Target& target, Time askedAt) {
        const auto isIts = [&target](const auto& capture) { return target.node->hasExporter(capture.first); };
        if (m_failedRounds > 0 || (target.node && std::ranges::any_of(captures, isIts)))
            return true;
        // There is nothing new to read before the server scrapes it again.
        const bool isFailing = target.node && target.feed.upAt() < target.feed.seenAt();
        return m_roundAt >= (target.isOfDevices || isFailing
                                 ? target.feed.settledAt() + target.feed.interval().value_or(0s)
                                 : askedAt + hostGap);
    });
    askNext();
}

void PrometheusSource::askNext()
{
    if (m_queue.empty()) {
        if (Roster::Batch search = m_roster.search(); !search.instances.empty()) {
            m_queue.push_back(std::move(search));
        } else if (m_refusals == 0) {
            if (m_fleet.takeRenaming())
                m_roster.forgetAsking();
            m_roster.adoptOthers();
            m_queue = m_roster.due(m_clock.now(), [](const Target&, Time) { return false; });
        }
    }
    if (m_queue.empty()) {
        endRound({});
        return;
    }

    const std::string matchers = m_api.settings().matchers();
    const size_t most = std::clamp(size_t(aimedBytes / m_bytesEach), size_t(1), m_mostAllowed);
    const size_t room = promql::longestQuery - std::min(m_names.size() + matchers.size() + 500, promql::longestQuery);
    std::vector<std::string>& waiting = m_queue.front().instances;
    Roster::Batch batch{.window = m_queue.front().window};
    promql::AnyOf instances;
    do {
        instances.add(batch.instances.emplace_back(std::move(waiting.back())));
        waiting.pop_back();
    } while (!waiting.empty() && batch.instances.size() < most && instances.length() < room);
    if (waiting.empty())
        m_queue.pop_front();

    // A range of raw samples, since an instant query would pass off a value five minutes old as the present one.
    const std::string query =
        promql::selector({m_names, instances.matcher("instance"), matchers}) + promql::range(batch.window);
    m_ageing.start(defaultTimeout / 2);
    m_fetcher->fetch(0, {}, m_api.query(query), [this, batch](const HttpReply& reply) { receive(batch, reply); });
}

void PrometheusSource::receive(const Roster::Batch& batch, const HttpReply& reply)
{
    if (const auto refusal = m_answer.read(reply, m_roster.census().skew)) {
        fail(batch, *refusal);
        return;
    }
    const Time now = m_clock.now();
    if (m_answer.series().size() > batch.instances.size() * 2)
        m_bytesEach = std::max(double(reply.body.size()) / double(batch.instances.size()), m_bytesEach / 2);
    m_roundCaveat = m_answer.caveat().isEmpty() ? m_roundCaveat : m_answer.caveat();
    m_roster.take(batch, m_answer, now,
                  [&](Target& target, const Feed::Samples& samples, const Feed::Reading& reading) {
                      m_fleet.record(target, m_roster.baseNameOf(target), samples, reading, now);
                  });
    askNext();
}

void PrometheusSource::fail(const Roster::Batch& batch, const Refusal& refusal)
{
    const size_t size = batch.instances.size();
    if (size > 1 && (refusal.isTooMuch || refusal.isTimeout))
        m_mostAllowed = size / 2;
    if (size > 1 && refusal.isTooMuch) {
        m_queue.push_front(batch);
    } else if (constexpr int mostRefusals = 3; refusal.isTooMuch && ++m_refusals < mostRefusals) {
        // One target can be too much by itself.
        m_roundCaveat = refusal.message;
    } else {
        endRound(refusal.message);
        return;
    }
    askNext();
}

void PrometheusSource::endRound(const QString& failure)
{
    const Time now = m_clock.now();
    const Duration length = now - m_roundAt;
    m_queue.clear();
    m_ageing.stop();
    m_failedRounds = failure.isEmpty() ? 0 : m_failedRounds + 1;
    if (failure.isEmpty()) {
        // A slow round is followed by as long a rest, which leaves the server half its time.
        m_fleet.context().delay = ingestion + (2 * std::max(m_settings.interval, 2 * length));
        m_caveat = m_roundCaveat.isEmpty() ? m_roster.census().caveat : m_roundCaveat;
        m_fleet.settle(m_roster, m_caveat, m_caveat.isEmpty() ? m_roster.census().whyEmpty(m_api.settings()) : m_caveat,
                       now);
    } else {
        m_caveat.clear();
        m_fleet.cut(failure, now);
    }
    for (const auto& [id, receive] : std::exchange(m_fleet.context().captures, {}))
        receive(rackglass::failure(failure.isEmpty() ? u"the server has no recent scrape of it"_s : failure));
    publish();

    if (m_failedRounds == 1)
        m_timer.start(std::min<Duration>(m_settings.interval, m_settings.once ? 100ms : 2s));
    else if (m_settings.once)
        Q_EMIT finished();
    else
        m_timer.start(std::max(m_settings.interval - length, failure.isEmpty() ? length : 0s));
}

void PrometheusSource::publish()
{
    Changes changes = m_fleet.takeChanges(m_clock.now());
    for (const Node& node : changes.nodes)
        m_changes.removed.removeAll(node.name);
    m_changes.removed += changes.removed;
    std::ranges::move(changes.nodes, std::back_inserter(m_changes.nodes));
    Q_EMIT changed();
}

} // namespace rackglass::prometheus
