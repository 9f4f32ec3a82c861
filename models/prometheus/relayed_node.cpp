#include "models/prometheus/relayed_node.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/prometheus/census.h"

#include <QRegularExpression>

namespace rackglass::prometheus {
namespace {

constexpr Duration usualInterval = 1min;

/// Replicas agree in this, and so does a pod with the one that it replaces. Another job may keep other series.
std::string outletKey(const Target& target)
{
    return target.job + (target.isOfDevices ? "\ndevices " : "\nhost ")
           + std::to_string(Endpoint::of(target.instance).port);
}

QUrl urlOf(std::string_view instance)
{
    const auto [host, port] = Endpoint::of(instance);
    QUrl url(u"prometheus://host"_s);
    url.setHost(QString::fromUtf8(host));
    url.setPort(port > 0 ? port : -1);
    return url;
}

bool showsBoardOf(const Scrape& scrape, const Device& device)
{
    return std::ranges::any_of(scrape.devices,
                               [&device](const Device& each) { return isSameBoard(*each.card, *device.card); });
}

HttpReply missOf(bool isEmpty)
{
    if (isEmpty)
        return {.error = u"it answers Prometheus, but with no series about a device"_s, .lacksDevices = true};
    return {.error = u"Prometheus cannot scrape it"_s,
            .advice =
                u"Check that the node is up and its exporter is running. The server's list of targets has the error"_s};
}

HttpReply cutBy(const QString& cause)
{
    return {.error = cause, .contact = Contact::Cut, .advice = u"Check the server, and this machine's way to it"_s};
}

} // namespace

/// An exporter, which is told the server's scrapes as if they were our own polls.
struct RelayedNode::Outlet
{
    Outlet(std::string name, std::string_view instance, Context& context)
        : key(std::move(name))
        , settings{.interval = usualInterval, .relayDelay = context.delay}
        , exporter(urlOf(instance), Exporter::Origin::Listed, context.dialects, settings)
        , id(context.nextId++)
    {
        exporter.setId(id);
    }

    bool isLive(Time now) const { return exporter.state(now) == ExporterState::Answering && !exporter.isStale(now); }
    bool isCut() const { return !exporter.reach().cut.isEmpty(); }
    void record(const HttpReply& reply, Time time) { exporter.record(reply, time, time); }
    /// For what has lasted, and so needs no second sight.
    void recordVerdict(const HttpReply& reply, Time time)
    {
        record(reply, time);
        record(reply, time);
    }

    std::string key;
    PollSettings settings;
    Exporter exporter;
    size_t id;
    bool isOfDevices = false;
    /// The server has stopped scraping it.
    bool isDropped = false;
    /// Since when the server, after a break, has had samples of others but none of this.
    std::optional<Time> passedOverSince;
    Time recordedUntil;
    Time seenAt;
};

RelayedNode::RelayedNode(const QString& name, std::shared_ptr<const NodeMemory> memory, Context& context)
    : m_memory(std::move(memory))
    , m_context(context)
    , m_assembler(name, {})
{
    addOutlet({}, name.toStdString());
    if (m_memory)
        m_assembler.recall(*m_memory);
}

RelayedNode::~RelayedNode()
{
    for (Target* target : m_targets)
        target->node = nullptr;
}

void RelayedNode::add(Target& target)
{
    m_targets.push_back(&target);
    target.node = this;
}

void RelayedNode::remove(const Target& target)
{
    const auto known = std::ranges::find(m_targets, &target);
    (*known)->node = nullptr;
    m_targets.erase(known);
}

RelayedNode::Outlet& RelayedNode::addOutlet(const std::string& key, std::string_view instance)
{
    return *m_outlets.emplace_back(std::make_unique<Outlet>(key, instance, m_context));
}

RelayedNode::Outlet& RelayedNode::outletOf(const Target& target)
{
    const std::string key = outletKey(target);
    const auto found = std::ranges::find(m_outlets, key, &Outlet::key);
    return found != m_outlets.end() ? **found : addOutlet(key, target.instance);
}

void RelayedNode::record(const Target& target, const Feed::Samples& samples, const Feed::Reading& reading)
{
    Outlet& outlet = outletOf(target);
    const Duration interval = target.feed.interval().value_or(usualInterval);
    outlet.isOfDevices |= target.isOfDevices;
    outlet.settings.interval = outlet.isOfDevices ? interval : std::max(interval, usualInterval);
    outlet.settings.relayDelay = m_context.delay;
    outlet.seenAt = std::max(outlet.seenAt, target.feed.seenAt());
    // Whatever it was told while the server was away, it must now be told otherwise.
    if (outlet.isCut())
        outlet.recordedUntil = {};

    const bool isNew = reading.time > outlet.exporter.readAt()
                       || (reading.time == outlet.exporter.readAt() && reading.time > outlet.recordedUntil);
    if (reading.time && (isNew || m_context.captures.contains(outlet.id))) {
        const std::string body = target.feed.replyAt(samples, *reading.time);
        while (const auto waiting = m_context.captures.extract(outlet.id))
            waiting.mapped()(QByteArray::fromStdString(body));
        if (isNew) {
            outlet.record({.status = 200, .body = body}, outlet.recordedUntil = *reading.time);
            m_isChanged = true;
        }
    }
    for (const auto& [time, isEmpty] : reading.misses) {
        // One replica's trouble is not the node's.
        const auto reachesIt = [&, since = time - (interval * 3 / 2)](const Target* other) {
            return other != &target && other->feed.dialect() && other->feed.upAt() >= since
                   && outletKey(*other) == outlet.key;
        };
        if (time <= outlet.recordedUntil || time <= outlet.exporter.readAt()
            || (!isEmpty && std::ranges::any_of(m_targets, reachesIt)))
            continue;
        outlet.record(missOf(isEmpty), outlet.recordedUntil = time);
        // Nothing is known that a second miss could outweigh.
        if (!outlet.exporter.readAt() && !isEmpty)
            outlet.record(missOf(isEmpty), time);
        while (const auto waiting = m_context.captures.extract(outlet.id))
            waiting.mapped()(failure(missOf(isEmpty).error));
        m_isChanged = true;
    }
}

void RelayedNode::cut(const QString& cause, Time now)
{
    for (const auto& outlet : m_outlets)
        outlet->record(cutBy(cause), now);
    m_isChanged = true;
}

void RelayedNode::judgeSilence(Time newest, const QString& caveat, Time now)
{
    for (const auto& outlet : std::span(m_outlets).subspan(isHeard() ? 1 : 0)) {
        const auto standing = [&] {
            return std::tuple(outlet->isCut(), outlet->isDropped, outlet->exporter.state(now));
        };
        const auto before = standing();
        judgeSilence(*outlet, newest, caveat, now);
        m_isChanged |= standing() != before;
    }
}

void RelayedNode::judgeSilence(Outlet& outlet, Time newest, const QString& caveat, Time now) const
{
    const Exporter& exporter = outlet.exporter;
    const bool isSilent = now - outlet.seenAt > exporter.freshFor();
    const std::optional<Time> passedOverSince = std::exchange(outlet.passedOverSince, std::nullopt);
    outlet.isDropped = false;
    if (!isSilent && (caveat.isEmpty() || !exporter.isStale(now)))
        return;

    const auto was = [&](ExporterState state, FaultKind kind) {
        return outlet.key.empty() ? m_memory && std::ranges::contains(m_memory->faults, kind, &Fault::kind)
                                  : exporter.state(now) == state;
    };
    if (const bool wasEmpty = was(ExporterState::Empty, FaultKind::NoDevices);
        wasEmpty || was(ExporterState::Failed, FaultKind::NodeDown)) {
        // A dead node is soon taken off the list of targets, and is dead still.
        outlet.isDropped = isSilent;
        outlet.recordVerdict(missOf(wasEmpty), outlet.key.empty() ? now : outlet.seenAt);
    } else if (!caveat.isEmpty()) {
        outlet.recordVerdict(cutBy(caveat), now);
    } else if (newest <= outlet.seenAt + (2 * outlet.settings.interval)) {
        outlet.recordVerdict(cutBy(ofServer(u"it has had no new samples since "_s + format::dated(newest))), now);
    } else if (outlet.isCut() && now - passedOverSince.value_or(now) < outlet.settings.interval + m_context.delay) {
        // A server that has just come back takes an interval to get round to everybody.
        outlet.passedOverSince = passedOverSince.value_or(now);
    } else {
        outlet.isDropped = true;
        const QString since = outlet.seenAt == Time() ? QString() : u" since "_s + format::dated(outlet.seenAt);
        outlet.recordVerdict(
            {.error = u"Prometheus has not scraped it"_s + since,
             .contact = Contact::Barred,
             .advice = u"Find out why it has left the server's list of targets. If it was meant to, resolve this"_s},
            now);
    }
}

void RelayedNode::inherit(RelayedNode& former, Time now)
{
    NodeMemory memory = former.m_memory && !former.isHeard() ? *former.m_memory : NodeMemory();
    for (const Device& device : former.m_assembler.assemble(now).devices)
        memory.cards.push_back({.slot = device.slot, .card = device.card, .readAt = device.readAt});
    m_assembler.recall(memory);
}

bool RelayedNode::isPhantom(Time now) const
{
    const auto isLeft = [&](const std::unique_ptr<Outlet>& outlet) {
        return !outlet->isOfDevices || now - outlet->seenAt > outlet->exporter.freshFor();
    };
    const auto hasDevices = [](const std::unique_ptr<Outlet>& outlet) {
        return !outlet->exporter.scrape().devices.empty();
    };
    const auto isNamed = [](const Target* target) { return !target->nodeValue.empty(); };
    return isHeard() && (!m_memory || m_memory->cards.empty()) && std::ranges::none_of(m_outlets, hasDevices)
           && (std::ranges::none_of(m_targets, &Target::isOfDevices)
               || (std::ranges::all_of(m_outlets, isLeft) && std::ranges::none_of(m_targets, isNamed)));
}

const Target* RelayedNode::rivalOf(const Scrape& scrape, Time now) const
{
    const auto isKnown = [](const Device& device) { return !device.card->identity.isEmpty(); };
    for (const Target* target : m_targets) {
        const auto outlet = std::ranges::find(m_outlets, outletKey(*target), &Outlet::key);
        if (outlet == m_outlets.end() || !(*outlet)->isLive(now) || target->feed.upAt() < (*outlet)->exporter.readAt())
            continue;
        const Scrape& own = (*outlet)->exporter.scrape();
        if (own.dialect == scrape.dialect && std::ranges::any_of(own.devices, isKnown)
            && std::ranges::any_of(scrape.devices, isKnown)
            && std::ranges::none_of(own.devices, std::bind_front(showsBoardOf, std::cref(scrape))))
            return target;
    }
    return nullptr;
}

QStringList RelayedNode::identities() const
{
    QStringList found;
    for (const auto& outlet : m_outlets) {
        for (const Device& device : outlet->exporter.scrape().devices)
            found << device.card->identity;
    }
    for (const CardMemory& known :
         found.isEmpty() && m_memory ? std::span(m_memory->cards) : std::span<const CardMemory>())
        found << known.card->identity;
    found.removeAll(QString());
    return found;
}

bool RelayedNode::isLive(Time now) const
{
    return std::ranges::any_of(m_outlets,
                               [now](const auto& outlet) { return outlet->isOfDevices && outlet->isLive(now); });
}

bool RelayedNode::isOverdue(Time now) const
{
    return std::ranges::any_of(m_outlets, [now](const auto& outlet) {
        return outlet->isOfDevices && !outlet->isDropped && now - outlet->seenAt > outlet->exporter.freshFor() / 2;
    });
}

bool RelayedNode::hasExporter(size_t id) const
{
    return std::ranges::contains(m_outlets, id, &Outlet::id);
}

bool RelayedNode::isHeard() const
{
    return std::ranges::any_of(m_outlets, [](const auto& outlet) {
        return outlet->isOfDevices && outlet->exporter.state(outlet->seenAt) != ExporterState::Waiting;
    });
}

Time RelayedNode::seenAt() const
{
    Time latest;
    for (const auto& outlet : m_outlets)
        latest = std::max(latest, outlet->isOfDevices ? outlet->seenAt : Time());
    return latest;
}

NodeAddress RelayedNode::address(const std::string& nodeLabel) const
{
    const bool isLabelled = std::ranges::any_of(
        m_targets, [](const Target* each) { return each->isOfDevices && !each->nodeValue.empty(); });
    NodeAddress address{.label = isLabelled ? nodeLabel : "instance"};
    for (const Target* target : m_targets) {
        if (!target->isOfDevices)
            continue;
        if (!isLabelled || !target->nodeValue.empty())
            address.values.insert(isLabelled ? target->nodeValue : target->instance);
        address.targets.emplace(target->instance, target->job);
        address.interval = std::max(address.interval, target->feed.interval().value_or(0s));
    }
    address.interval = address.interval > 0s ? address.interval : usualInterval;
    return address;
}

/// One that is no longer scraped is no loss if it had no devices, or another now shows them.
std::vector<const Exporter*> RelayedNode::exportersInUse(Time now) const
{
    if (!isHeard())
        return {&m_outlets.front()->exporter};
    std::vector<const Exporter*> exporters;
    for (const auto& outlet : std::span(m_outlets).subspan(1)) {
        const auto replacesIt = [&](const std::unique_ptr<Outlet>& other) {
            return other->isOfDevices && other->isLive(now)
                   && std::ranges::all_of(outlet->exporter.scrape().devices,
                                          std::bind_front(showsBoardOf, std::cref(other->exporter.scrape())));
        };
        if (!outlet->isDropped || (outlet->isOfDevices && std::ranges::none_of(m_outlets, replacesIt)))
            exporters.push_back(&outlet->exporter);
    }
    return exporters;
}

Labels RelayedNode::labels() const
{
    // These say how it is scraped, and not where it stands.
    static const QRegularExpression plumbing(
        u"^(instance|job|endpoint|service|container|(kubernetes_)?(pod|namespace).*|controller_revision_hash|prometheus|.*replica.*|_.*)$"_s);
    const Target* latest = std::ranges::max(
        m_targets, {}, [](const Target* each) { return std::pair(each->isOfDevices, each->feed.upAt()); });
    Labels labels;
    for (const auto& [name, value] : latest->labels) {
        // Replicas take turns at being the latest.
        const auto differs = [&, &key = name, &text = value](const Target* other) {
            const auto theirs = other->labels.find(key);
            return other->instance == latest->instance && other->isOfDevices
                   && other->feed.seenAt() > latest->feed.seenAt() - usualInterval && theirs != other->labels.end()
                   && theirs->second != text;
        };
        if (const QString key = printable(name).toLower();
            value != latest->nodeValue && !key.contains(plumbing) && std::ranges::none_of(m_targets, differs))
            labels.insert(key, printable(value));
    }
    return labels;
}

std::optional<Node> RelayedNode::takeChange(Time now)
{
    const bool isStale = std::ranges::any_of(
        m_outlets, [now](const auto& outlet) { return outlet->isOfDevices && outlet->exporter.isStale(now); });
    m_isChanged |= std::exchange(m_wasStale, isStale) != isStale;
    if (!std::exchange(m_isChanged, false))
        return std::nullopt;
    m_assembler.setExporters(exportersInUse(now));
    if (!m_targets.empty())
        m_assembler.setLabels(labels());
    return m_assembler.assemble(now);
}

} // namespace rackglass::prometheus
