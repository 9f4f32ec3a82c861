#include "models/faults/incident_book.h"

#include "models/core/format.h"

namespace rackglass {

namespace {

constexpr size_t mostEvents = 200;
constexpr qsizetype mostResolvedListed = 5000;
constexpr qsizetype longestNote = 10'000;

/// Whether the exporter goes on showing it after the trouble is over, so that only an operator can say that it is.
bool outlivesItsCause(const Fault& fault)
{
    using enum FaultKind;
    constexpr std::array kinds{Xid,         EccUncorrected, DeviceMissing, PortDown, LinkDown,  MemoryDegrading,
                               PcieReplays, NvlinkErrors,   OddDriver,     Sxid,     PcieError, KernelLog,
                               Diagnostic};
    return fault.severity == Severity::Notice || std::ranges::contains(kinds, fault.kind);
}

Handling handlingOf(const Fault& fault, const Incident& incident, const QString& node)
{
    const auto isIt = [&](const Symptom& each) { return incident.isShared() || each.fault.isSameAs(fault); };
    const Symptom& symptom = *std::ranges::find_if(incident.symptoms, isIt);
    // Where another process keeps the book, or none does, it may not have heard of the latest event.
    if (fault.count > incident.members.value(node, symptom.seen) || fault.severity > symptom.fault.severity
        || incident.hasSpreadTo(fault))
        return Handling::None;
    return incident.resolvedAt ? Handling::Resolved : incident.isAcknowledged ? Handling::Acknowledged : Handling::None;
}

/// Drops the oldest lines of a long story, but for its beginning and what people wrote.
void trim(std::vector<Event>& events)
{
    qsizetype excess = std::ssize(events) - qsizetype(mostEvents);
    if (excess > 0) {
        events.erase(
            std::remove_if(events.begin() + 20, events.end() - 20,
                           [&excess](const Event& event) { return event.type < Event::Type::Action && excess-- > 0; }),
            events.end() - 20);
    }
}

} // namespace

void IncidentBook::restore(IncidentPointer incident)
{
    if (m_unsaved.contains(incident->id))
        return;
    m_highestId = std::max(m_highestId, incident->id);
    m_mark = std::max(m_mark, incident->marks.changed);
    index(*incident);
    m_incidents[incident->id] = std::move(incident);
    m_list.reset();
}

void IncidentBook::restore(std::vector<Silence> silences)
{
    if (m_areSilencesUnsaved)
        return;
    m_silences = std::move(silences);
    m_haveSilencesChanged = true;
    m_list.reset();
}

void IncidentBook::index(const Incident& incident)
{
    if (incident.slot && !m_idsByCard.contains(incident.cardKey, incident.id))
        m_idsByCard.insert(incident.cardKey, incident.id);
    if (!incident.isShared())
        m_idsByNode[incident.node].insert(incident.id);
    for (auto member = incident.members.keyBegin(); member != incident.members.keyEnd(); ++member)
        m_idsByNode[*member].insert(incident.id);
}

/// Newest first.
std::vector<IncidentId> IncidentBook::idsAt(const QString& node) const
{
    const auto ids = m_idsByNode.constFind(node);
    return ids == m_idsByNode.constEnd() ? std::vector<IncidentId>() : std::vector(ids->rbegin(), ids->rend());
}

Incident& IncidentBook::edit(IncidentId id, Weight weight)
{
    auto& [copy, heaviest] = m_edited[id];
    if (!copy)
        m_incidents[id] = copy = std::make_shared<Incident>(*m_incidents.at(id));
    heaviest = std::max(heaviest, weight);
    return *copy;
}

Incident& IncidentBook::open(Incident incident, Time now)
{
    incident.id = ++m_highestId;
    incident.firstNode = incident.node;
    incident.firstIndex = incident.index;
    incident.marks.opened = m_mark + 1;
    incident.isSilenced = isSilenced(incident, now);
    index(incident);
    m_incidents[m_highestId] = std::make_shared<Incident>(std::move(incident));
    return edit(m_highestId, Weight::News);
}

void IncidentBook::reopen(Incident& incident, const QString& why, Time now)
{
    if (!incident.resolvedAt && !incident.isAcknowledged)
        return;
    if (incident.resolvedAt) {
        incident.marks.opened = m_mark + 1;
        incident.times += now - *incident.resolvedAt > flapWindow ? 1 : 0;
    }
    incident.resolvedAt.reset();
    incident.resolution.clear();
    incident.isAcknowledged = false;
    incident.isSilenced = isSilenced(incident, now);
    incident.events.push_back({now, Event::Type::Fault, incident.severity(), u"Reopened"_s, why});
    edit(incident.id, Weight::News);
}

void IncidentBook::resolve(Incident& incident, const QString& why, Time now)
{
    if (incident.resolvedAt)
        return;
    incident.resolvedAt = now;
    incident.resolution = why;
    incident.events.push_back({now, Event::Type::Cleared, {}, Event::resolved.toString(), why});
    edit(incident.id, Weight::News);
}

Result<> IncidentBook::apply(const IncidentAction& action, const QString& author, Time now)
{
    using Type = IncidentAction::Type;
    const QString text = action.text.trimmed();
    if (text.size() > longestNote)
        return failure(u"A note can be at most %1 characters long"_s.arg(format::number(longestNote)));
    for (const IncidentId id : action.incidents) {
        if (!m_incidents.contains(id))
            return failure(u"There is no incident %1"_s.arg(id));
        if (action.type == Type::Reopen && action.incidents.size() == 1 && !m_incidents.at(id)->hasActiveSymptom())
            return failure(u"Incident %1 is over, and cannot be reopened: %2"_s.arg(QString::number(id),
                                                                                    m_incidents.at(id)->resolution));
    }

    for (const Scope& scope : action.scopes) {
        if (action.type == Type::Unsilence && !std::ranges::contains(m_silences, scope, &Silence::scope))
            return failure(u"%1 is not silenced"_s.arg(printable(scope.toText())));
    }

    for (const Scope& scope : action.scopes) {
        std::erase_if(m_silences, [&scope](const Silence& silence) { return silence.scope == scope; });
        if (action.type == Type::Silence)
            m_silences.push_back({scope, now + action.length, format::dotted({text, author})});
        m_areSilencesUnsaved = m_haveSilencesChanged = true;
    }
    const QString by = u"by "_s + author;
    for (const IncidentId id : action.incidents) {
        Incident& incident = edit(id, Weight::Change);
        if (action.type == Type::Acknowledge && incident.awaitsAcknowledging()) {
            incident.isAcknowledged = true;
            incident.events.push_back({now, Event::Type::Action, {}, Event::acknowledged.toString(), by});
        } else if (action.type == Type::Resolve) {
            resolve(incident, by, now);
        } else if (action.type == Type::Reopen && incident.canBeReopened()) {
            reopen(incident, by, now);
        }
        if (!text.isEmpty())
            incident.events.push_back({now, Event::Type::Note, {}, text, u"Note "_s + by});
    }
    return {};
}

bool IncidentBook::isSilenced(const QString& node, const Labels& labels, const QString& model, Time now) const
{
    return std::ranges::any_of(m_silences, [&](const Silence& silence) {
        return silence.until > now && silence.scope.covers(node, labels, model);
    });
}

bool IncidentBook::isSilenced(const Incident& incident, Time now) const
{
    if (!incident.isShared() || m_silences.empty())
        return isSilenced(incident.node, incident.labels, incident.model, now);
    return std::ranges::all_of(incident.affected(), [&](const QString& member) {
        const auto [labels, model] = m_members.value(member, {incident.labels});
        return isSilenced(member, labels, model, now);
    });
}

void IncidentBook::settle(Time now)
{
    gatherNewcomers(now);
    settleSilences(now);
    if (now - m_rewordedSavedAt > 1min) {
        m_rewordedSavedAt = now;
        m_unsaved.merge(std::exchange(m_reworded, {}));
    }
    const qint64 mark = m_mark + 1;
    for (const auto& [id, edited] : m_edited) {
        finish(*edited.first, edited.second, mark, now);
        m_list.reset();
    }
    m_edited.clear();
}

void IncidentBook::settleSilences(Time now)
{
    const bool hasExpired =
        std::erase_if(m_silences, [now](const Silence& silence) { return silence.until <= now; }) > 0;
    if (!std::exchange(m_haveSilencesChanged, false) && !hasExpired)
        return;
    m_list.reset();
    for (const auto& [id, incident] : m_incidents) {
        if (!incident->resolvedAt && incident->isSilenced != isSilenced(*incident, now))
            edit(id, Weight::Change);
    }
}

/// What follows from an incident's edits. `weight` is its entry in m_edited, which these last ones can still raise.
void IncidentBook::finish(Incident& incident, const Weight& weight, qint64 mark, Time now)
{
    if (!incident.hasActiveSymptom())
        resolve(incident, u"It cleared"_s, now);
    if (!incident.resolvedAt && weight > Weight::Wording && incident.isSilenced != isSilenced(incident, now)) {
        incident.isSilenced = !incident.isSilenced;
        incident.events.push_back(
            {now, Event::Type::Action, {}, incident.isSilenced ? u"Silenced"_s : u"No longer silenced"_s});
        edit(incident.id, incident.isSilenced || incident.isAcknowledged ? Weight::Change : Weight::News);
    }
    incident.severities |= 1U << unsigned(incident.severity());
    trim(incident.events);
    // Whoever was told of it is told of its end, even during a silence.
    const bool isHeard = incident.resolvedAt ? incident.marks.news > 0 : !incident.isSilenced;
    if (weight == Weight::News && isHeard)
        incident.marks.news = mark;
    if (weight >= Weight::Change)
        m_mark = incident.marks.changed = mark;
    (weight == Weight::Wording ? m_reworded : m_unsaved).insert(incident.id);
}

const Incident* IncidentBook::holderOf(const Node& node, const Fault& fault) const
{
    const Device* device = node.deviceAt(fault.slot);
    const auto isIt = [&fault](const Symptom& each) { return !each.endedAt && each.fault.isSameAs(fault); };
    for (const IncidentId id : idsAt(node.name)) {
        const Incident& incident = *m_incidents.at(id);
        const bool holds = incident.isShared()
                               ? incident.members.value(node.name) > 0 && isPartOf(incident, fault)
                               : incident.node == node.name && (!device || device->cardKey == incident.cardKey)
                                     && std::ranges::any_of(incident.symptoms, isIt);
        if (holds)
            return &incident;
    }
    return nullptr;
}

NodePointer IncidentBook::annotate(NodePointer node, Time now) const
{
    // The log names the cause, so it goes first.
    std::vector<Fault> faults = unpolledFaultsOf(*node);
    faults.insert(faults.end(), node->faults.begin(), node->faults.end());
    if (faults.empty())
        return node;
    auto seen = std::make_shared<Node>(*node);
    seen->faults.clear();
    for (Fault& fault : faults) {
        const Device* device = node->deviceAt(fault.slot);
        if (const Incident* incident = holderOf(*node, fault)) {
            fault.incident = incident->id;
            fault.handling = handlingOf(fault, *incident, node->name);
        }
        if (fault.handling == Handling::Resolved && outlivesItsCause(fault)) {
            if (fault.kind == FaultKind::DeviceMissing)
                std::erase_if(seen->devices, [&fault](const Device& each) { return each.slot == fault.slot; });
            continue;
        }
        if (fault.handling != Handling::Resolved
            && isSilenced(node->name, node->labels, device ? device->card->model : QString(), now))
            fault.handling = Handling::Silenced;
        if (fault.handling >= Handling::Silenced)
            fault.severity = Severity::Notice;
        seen->faults.push_back(std::move(fault));
    }
    std::erase_if(seen->faults, [&seen](const Fault& fault) { return fault.slot && !seen->deviceAt(*fault.slot); });
    seen->settleHealth();
    return seen;
}

std::shared_ptr<const IncidentList> IncidentBook::list()
{
    if (m_list)
        return m_list;
    std::vector<IncidentPointer> listed;
    auto excess =
        std::ranges::count_if(m_incidents, [](const auto& entry) { return !entry.second->hasActiveSymptom(); })
        - mostResolvedListed;
    for (auto entry = m_incidents.begin(); entry != m_incidents.end();) {
        const auto [id, incident] = *entry++;
        if (excess <= 0 || incident->hasActiveSymptom() || m_unsaved.contains(id)) {
            listed.push_back(incident);
            continue;
        }
        --excess;
        for (const QString& node : incident->isShared() ? incident->members.keys() : QStringList(incident->node))
            m_idsByNode[node].erase(id);
        m_idsByCard.remove(incident->cardKey, id);
        m_reworded.erase(id);
        m_incidents.erase(id);
    }
    return m_list = std::make_shared<IncidentList>(std::move(listed), m_silences, m_mark);
}

IncidentBook::Unsaved IncidentBook::unsaved() const
{
    Unsaved unsaved{.silences = m_areSilencesUnsaved ? std::optional(m_silences) : std::nullopt};
    for (const IncidentId id : m_unsaved)
        unsaved.incidents.push_back(m_incidents.at(id));
    return unsaved;
}

void IncidentBook::markSaved()
{
    m_unsaved.clear();
    m_areSilencesUnsaved = false;
}

} // namespace rackglass
