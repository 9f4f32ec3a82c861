#include "models/cluster/keeper.h"

#include "models/store/load_marks.h"

#include <QDir>

namespace rackglass {

namespace {

constexpr Duration pulseGap = 3s;
const QString pulseKey = u"pulse"_s;
const QString watchedUntilKey = u"watched_until"_s;

std::optional<Time> watchedUntil(Ledger& ledger)
{
    const qint64 stamp = QByteArrayView(ledger.value(watchedUntilKey)).toLongLong();
    return stamp > 0 ? std::optional(Time(Duration(stamp))) : std::nullopt;
}

} // namespace

Keeper::Keeper(ClusterSetup setup, Gateway& gateway, const Clock& clock, Publish publish)
    : m_clock(clock)
    , m_publish(std::move(publish))
    , m_givenAlerts(setup.alerts)
    , m_beats(setup.sendsHeartbeat)
    , m_gateway(gateway)
    , m_inventory(setup.config, setup.inventory)
    , m_alertsFile(setup.files.alerts)
    , m_thresholdsFile(setup.files.thresholds)
    , m_lock(setup.files.recorderLock())
    , m_ledger(setup.files.store, Database::Access::Write)
    , m_history(std::make_shared<StoredHistory>(setup.config.prometheus.isUsed() ? QString() : setup.files.store,
                                                setup.historyBytes, setup.poll.interval))
    , m_keepsReadings(!setup.config.prometheus.isUsed())
    , m_vigil(watchedUntil(m_ledger), clock.now())
    , m_courier(setup.config.isSimulated ? u"demo (simulated)"_s : setup.config.title(),
                m_ledger.isShared() ? setup.files.store : QString(), m_ledger, clock)
{
    m_collector = std::make_unique<Worker<Collector>>(
        u"collector"_s, [this, &gateway, setup = std::move(setup), recalled = m_ledger.recall()]() mutable {
            return std::make_unique<Collector>(std::move(setup), gateway, std::move(recalled), m_clock,
                                               [this](const Collector::Batch& batch) {
                                                   QMetaObject::invokeMethod(&m_timer, [this, batch] {
                                                       m_judged = batch.snapshot;
                                                       m_isFinal |= batch.isFinal;
                                                       m_ledger.remember(batch.memories);
                                                       process();
                                                   });
                                               });
        });
    m_courier.configure(m_givenAlerts);
    readSettings();
    // What was stored comes first, so that whoever listens can tell it from what is new.
    m_list = m_ledger.book().list();
    m_lock.tryToHold();
    m_publish(std::make_shared<Snapshot>(Snapshot{m_clock.now(), {}, m_list, m_history}), m_status = status());
    m_timer.callOnTimeout([this] {
        readSettings();
        process();
    });
    m_timer.start(500ms);
}

Keeper::~Keeper()
{
    m_collector.reset();
    if (records())
        m_ledger.update(Ledger::Mode::Write, [] {});
    m_history->finish(records());
}

/// A broken edit leaves the last good settings in force.
void Keeper::readSettings()
{
    if (const QSet<QString> loaded = loadedCards(m_clock.now()); std::exchange(m_loadedCards, loaded) != loaded)
        m_collector->post([loaded](Collector& collector) { collector.setLoadedCards(loaded); });
    if (const auto inventory = m_inventory.takeChange()) {
        m_gateway.setInventory(*inventory);
        m_collector->post([inventory, recalled = m_ledger.recall()](Collector& collector) {
            collector.setInventory(*inventory, recalled);
        });
    }
    if (m_thresholdsFile.hasChanged()) {
        const auto thresholds = Thresholds::load(m_thresholdsFile.path());
        m_thresholdsProblem = thresholds ? QString() : thresholds.error();
        if (thresholds)
            m_collector->post([loaded = *thresholds](Collector& collector) { collector.setThresholds(loaded); });
    }
    if (m_alertsFile.hasChanged()) {
        auto settings = AlertSettings::load(m_alertsFile.path());
        m_alertsProblem = settings ? QString() : settings.error();
        if (settings) {
            if (!m_beats)
                settings->heartbeatUrl.clear();
            m_courier.configure(settings->with(m_givenAlerts));
        }
    }
}

Result<> Keeper::apply(const IncidentAction& action)
{
    auto outcome = m_ledger.apply(action, m_clock.now());
    process();
    return outcome;
}

void Keeper::mergeLog(const QString& node, const KernelLog& log)
{
    if (const Node* known = m_judged->find(node))
        m_ledger.merge(*known, log, m_clock.now());
    process();
}

void Keeper::mergeDiagnosis(const NodeDiagnosis& diagnosis)
{
    if (const Node* known = m_judged->find(diagnosis.node))
        m_ledger.merge(*known, diagnosis, m_clock.now());
    process();
}

void Keeper::pollAgain(const QString& node)
{
    m_collector->post([node](Collector& collector) { collector.source().pollAgain(node); });
}

void Keeper::capture(size_t exporter, std::function<void(Result<QByteArray>)> receive)
{
    m_collector->post([exporter, receive = std::move(receive)](Collector& collector) {
        collector.source().capture(exporter, receive);
    });
}

/// One that has been suspended, by Ctrl+Z say, keeps its locks and does nothing.
void Keeper::checkOnRecorder()
{
    const bool isDue = !m_sincePulse.isValid() || Duration(m_sincePulse.elapsed()) >= pulseGap;
    if (m_lock.tryToHold()) {
        m_standsIn = false;
        if (isDue) {
            m_sincePulse.start();
            m_ledger.setValue(pulseKey, std::to_string(m_sincePulse.msecsSinceReference()));
        }
    } else if (std::string pulse = m_ledger.value(pulseKey); pulse != m_pulse || !m_sincePulse.isValid()) {
        m_pulse = std::move(pulse);
        m_sincePulse.start();
        m_standsIn = false;
    } else {
        m_standsIn = m_ledger.isShared() && Duration(m_sincePulse.elapsed()) > 4 * pulseGap;
    }
}

void Keeper::process()
{
    const Time now = m_clock.now();
    const bool keptBook = keepsBook();
    checkOnRecorder();
    m_vigil.tick(now);
    m_history->tick(now, records());

    IncidentBook& book = m_ledger.book();
    const bool isResized = m_judged->nodes.size() != m_shown.size();
    std::vector<size_t> changed;
    m_ledger.update(records() ? Ledger::Mode::Write : Ledger::Mode::Read,
                    [&] { changed = enter(now, keepsBook() && !keptBook); });
    if (const auto time = m_vigil.takeRetry())
        m_collector->post([time](Collector& collector) { collector.source().retryBy(*time); });

    const bool isBookChanged = std::exchange(m_list, book.list()) != book.list();
    for (size_t i = 0; isBookChanged && i < m_admitted.size(); ++i) {
        const bool hasFaults = !m_admitted[i]->faults.empty() || (m_shown[i] && !m_shown[i]->faults.empty())
                               || !book.unpolledFaultsOf(*m_admitted[i]).empty();
        if (hasFaults && !std::ranges::binary_search(changed, i))
            m_shown[i] = book.annotate(m_admitted[i], now);
    }
    for (const size_t i : changed) {
        m_shown[i] = book.annotate(m_admitted[i], now);
        if (m_keepsReadings)
            m_history->note(*m_shown[i], now);
    }

    const bool isWatching = !m_vigil.isBlind() && m_vigil.hasMadeContact();
    m_courier.update(m_list, isWatching, m_standsIn);
    if (records() && isWatching && now - m_stampedAt >= 15s)
        m_ledger.setValue(watchedUntilKey, std::to_string((m_stampedAt = now).time_since_epoch().count()));
    if (!records() && m_ledger.hasUnsavedValues())
        m_ledger.update(Ledger::Mode::WriteValues, [] {});

    if (const WatchStatus latest = status();
        std::exchange(m_status, latest) != latest || isBookChanged || !changed.empty() || isResized) {
        m_publish(std::make_shared<Snapshot>(Snapshot{.time = now,
                                                      .nodes = m_shown,
                                                      .incidents = m_list,
                                                      .history = m_judged->history ? m_judged->history : m_history,
                                                      .caveat = m_judged->caveat}),
                  m_status);
    }
}

std::vector<size_t> Keeper::enter(Time now, bool revisitsAll)
{
    IncidentBook& book = m_ledger.book();
    const std::vector<NodePointer>& nodes = m_judged->nodes;
    const bool revisitsFaulty = m_vigil.assess(
        *m_judged, [&book](const Node& node, const Fault& fault) { return book.knows(node, fault); }, now);
    m_hasCheckedMembers &= nodes.size() == m_entered.size();
    for (auto* stage : {&m_entered, &m_admitted, &m_shown})
        stage->resize(nodes.size());

    std::vector<size_t> changed;
    for (size_t i = 0; i < nodes.size(); ++i) {
        if (m_entered[i] == nodes[i] && !revisitsAll && (!revisitsFaulty || nodes[i]->faults.empty()))
            continue;
        m_hasCheckedMembers &= m_entered[i] && m_entered[i]->name == nodes[i]->name;
        changed.push_back(i);
        const Node& node = *(m_admitted[i] = m_entered[i] = nodes[i]);
        const auto isWithheld = [&](const Fault& fault) {
            return m_vigil.withholds(node, fault) && !book.knows(node, fault);
        };
        if (std::ranges::any_of(node.faults, isWithheld)) {
            auto admitted = std::make_shared<Node>(node);
            std::erase_if(admitted->faults, isWithheld);
            m_admitted[i] = std::move(admitted);
        }
        if (!keepsBook())
            continue;
        book.rehome(node, *m_judged);
        book.observe(*m_admitted[i], now,
                     m_admitted[i] == nodes[i] ? IncidentBook::Sight::Whole : IncidentBook::Sight::Partial);
    }
    if (!keepsBook())
        return changed;

    // Until every node has answered, it is not settled what nodes there are.
    const auto isPending = [](const NodePointer& node) { return node->state == NodeState::Pending; };
    if (!m_hasCheckedMembers && !nodes.empty() && std::ranges::none_of(nodes, isPending)) {
        m_hasCheckedMembers = true;
        book.forgetOthers(*m_judged, now);
    }
    book.observe(m_vigil.wholeCluster(now), now);
    book.settle(now);
    return changed;
}

WatchStatus Keeper::status()
{
    QStringList problems = m_courier.problems();
    const auto add = [&problems](const QString& consequence, const QString& cause) {
        if (!cause.isEmpty())
            problems << consequence + u". "_s + cause;
    };
    add(u"Incidents and notes are not being saved"_s, m_ledger.problem());
    add(u"Readings are not being saved"_s, m_history->problem());
    add(u"Nodes or readings may be missing"_s, m_judged->caveat);
    add(u"Past readings may be missing"_s,
        m_judged->history && m_judged->caveat.isEmpty() ? m_judged->history->caveat() : QString());
    add(u"The list of nodes was not changed"_s, m_inventory.problem());
    add(u"The thresholds were not changed"_s, m_thresholdsProblem);
    add(u"The alert settings were not taken up"_s, m_alertsProblem);
    return {records(), m_ledger.hasUsedSsh(), m_vigil.gap(), problems, m_isFinal};
}

} // namespace rackglass
