#include "models/core/format.h"
#include "models/faults/incident_book.h"

#include <QSet>

namespace rackglass {

namespace {

constexpr qsizetype fewestNodes = 3;
/// A few hot devices each have a reason of their own.
constexpr size_t fewestDevices = 8;
/// Nodes that fail this close together share a cause.
constexpr Duration sameMoment = 15s;

/// So do those that fail a little later in the same rack. Heat takes its time.
Duration sameCause(FaultKind kind)
{
    return canSpread(kind) ? 10min : 2min;
}

bool hasAll(const Labels& labels, const Labels& wanted)
{
    return commonTo(labels, wanted) == wanted;
}

Time latestOnsetOf(const Incident& incident)
{
    const auto onset =
        std::ranges::find(incident.events.rbegin(), incident.events.rend(), Event::Type::Fault, &Event::type);
    return onset == incident.events.rend() ? incident.first() : onset->time;
}

} // namespace

bool IncidentBook::isPartOf(const Incident& shared, const Fault& fault)
{
    const Fault& common = shared.symptoms.front().fault;
    return fault.kind == common.kind && fault.code == common.code && fault.severity == common.severity
           && fault.group == common.group && fault.slot.has_value() == canSpread(fault.kind);
}

void IncidentBook::followMember(IncidentId id, const Node& node, Time now)
{
    const Incident& before = *m_incidents.at(id);
    const qint64 seen = before.members.value(node.name);
    if (seen == 0 || node.state == NodeState::Pending
        || (canSpread(before.lead().kind) && node.devices.empty() && node.state != NodeState::Up))
        return;

    const Fault* fault = nullptr;
    bool hasSpread = false;
    for (const Fault& each : node.faults) {
        if (!isPartOf(before, each))
            continue;
        fault = !fault || each.count > fault->count ? &each : fault;
        hasSpread |= before.hasSpreadTo(each);
    }
    const Device* device = fault ? node.deviceAt(fault->slot) : nullptr;
    if (const Member member{node.labels, device ? device->card->model : QString()};
        std::exchange(m_members[node.name], member) != member)
        m_haveSilencesChanged |= !m_silences.empty();

    if (fault && fault->count <= seen && !hasSpread) {
        if (!fault->group.isEmpty() && fault->last > before.last()) {
            Fault& shared = edit(id, Weight::Wording).symptoms.front().fault;
            shared.summary = fault->summary;
            shared.last = fault->last;
        }
        return;
    }
    // It has recovered, or has a new event, with which it comes back as a newcomer.

    Incident& incident = edit(id, before.resolvedAt ? Weight::Unreported : Weight::Change);
    incident.members[node.name] = 0;
    // From the end, because nodes are observed in order, and so this mostly stops at once.
    const auto& members = std::as_const(incident.members);
    if (std::any_of(std::reverse_iterator(members.end()), std::reverse_iterator(members.begin()),
                    [](qint64 each) { return each > 0; }))
        return;
    endAll(incident, now);
    if (const FaultKind kind = incident.lead().kind; !fault && std::ranges::contains(node.faults, kind, &Fault::kind))
        resolve(incident, u"Not over: it goes on at another severity, as another incident"_s, now);
}

void IncidentBook::join(IncidentId id, const Newcomer& newcomer, Time now)
{
    const QString& node = newcomer.alone.node;
    const Fault& fault = newcomer.fault();
    Incident& incident = edit(id, Weight::News);
    Symptom& symptom = incident.symptoms.front();
    if (fault.summary != symptom.fault.summary && fault.group.isEmpty())
        symptom.worstSummary = symptom.fault.summary =
            fault.isBadReply() && symptom.fault.isBadReply() ? Fault::badReply.toString() : titleOf(fault.kind);
    symptom.endedAt.reset();
    symptom.fault.last = now;
    qint64& seen = incident.members[node];
    symptom.fault.count += seen == 0 ? 1 : 0;
    seen = std::max(seen, newcomer.alone.symptoms.front().seen);
    incident.labels = commonTo(incident.labels, newcomer.alone.labels);
    m_members[node] = {newcomer.alone.labels, newcomer.alone.model};
    m_idsByNode[node].insert(id);
    reopen(incident, node + u" has joined it"_s, now);
}

void IncidentBook::gatherNewcomers(Time now)
{
    const auto kindOf = [](const Newcomer& each) {
        return std::tie(each.fault().kind, each.fault().code, each.fault().severity, each.fault().group);
    };
    std::vector<Newcomer> newcomers = std::exchange(m_newcomers, {});
    std::ranges::stable_sort(newcomers, {}, kindOf);
    for (auto from = newcomers.begin(); from != newcomers.end();) {
        const auto to = std::ranges::upper_bound(from, newcomers.end(), kindOf(*from), {}, kindOf);
        gather({from, to}, now);
        from = to;
    }
}

void IncidentBook::gather(std::span<const Newcomer> alike, Time now)
{
    const Fault& model = alike.front().fault();
    const bool isOfGroup = !model.group.isEmpty();
    IncidentPointer outage;
    std::vector<IncidentPointer> singles;
    for (const auto& [id, incident] : m_incidents) {
        if (incident->resolvedAt || !incident->hasActiveSymptom())
            continue;
        if (incident->isShared() && isPartOf(*incident, model)
            && (isOfGroup || now - incident->last() <= sameCause(model.kind)))
            outage = incident;
        else if (const Fault& lead = incident->lead(); !incident->isShared() && incident->symptoms.size() == 1
                                                       && isPartOf(alike.front().alone, lead)
                                                       && now - latestOnsetOf(*incident) <= sameCause(model.kind))
            singles.push_back(incident);
    }

    std::vector<Newcomer> rest;
    const bool takesAny = outage && (isOfGroup || now - outage->last() <= sameMoment);
    const Labels outageLabels = outage ? outage->labels : Labels();
    for (const Newcomer& newcomer : alike) {
        if (takesAny || (outage && hasAll(newcomer.alone.labels, outageLabels)))
            join(outage->id, newcomer, now);
        else
            rest.push_back(newcomer);
    }
    if (rest.empty())
        return;

    Labels shared = rest.front().alone.labels;
    QSet<QString> nodes;
    for (const Newcomer& newcomer : rest) {
        shared = commonTo(shared, newcomer.alone.labels);
        nodes.insert(newcomer.alone.node);
    }
    std::erase_if(singles, [&](const IncidentPointer& single) {
        return now - latestOnsetOf(*single) > sameMoment && !hasAll(single->labels, shared);
    });
    for (const IncidentPointer& single : singles)
        nodes.insert(single->node);
    if (isOfGroup || (nodes.size() >= fewestNodes && (!model.slot || rest.size() + singles.size() >= fewestDevices))) {
        share(std::move(rest), singles, now);
        return;
    }
    for (const Newcomer& newcomer : rest)
        admit(newcomer, now);
}

/// Makes one incident of them all: the one that they had a moment ago, or a new one.
void IncidentBook::share(std::vector<Newcomer> members, const std::vector<IncidentPointer>& singles, Time now)
{
    for (const IncidentPointer& single : singles)
        members.insert(members.begin(), Newcomer{*single});
    const Newcomer& first = members.front();
    const std::vector<IncidentId> near = idsAt(first.alone.node);
    const auto earlier = std::ranges::find_if(near, [&](IncidentId id) {
        const Incident& incident = *m_incidents.at(id);
        const auto known = std::ranges::count_if(
            members, [&incident](const Newcomer& each) { return incident.members.contains(each.alone.node); });
        return incident.isShared() && !incident.hasActiveSymptom() && isPartOf(incident, first.fault())
               && known * 2 > std::ssize(members);
    });
    Symptom symptom = Symptom::of(first.fault());
    symptom.fault.count = 0;
    symptom.fault.slot.reset();
    const IncidentId id =
        earlier != near.end()
            ? *earlier
            : open({.labels = first.alone.labels, .members = {{first.alone.node, 0}}, .symptoms = {symptom}}, now).id;
    for (const Newcomer& member : members)
        join(id, member, now);

    Incident& incident = edit(id, Weight::News);
    incident.isSilenced = isSilenced(incident, now);
    Event onset = onsetOf(incident.lead(), now);
    onset.detail = format::dotted({incident.place(), earlier != near.end() ? u"Again"_s : onset.detail});
    incident.events.push_back(std::move(onset));
    for (const IncidentPointer& single : singles) {
        std::ranges::copy_if(single->events, std::back_inserter(incident.events),
                             [](const Event& event) { return event.type == Event::Type::Note; });
        Incident& folded = edit(single->id, Weight::Change);
        endAll(folded, now);
        resolve(folded, u"Folded into incident %1"_s.arg(id), now);
        folded.foldedInto = id;
        --folded.times;
    }
    std::ranges::stable_sort(incident.events, {}, &Event::time);
}

} // namespace rackglass
