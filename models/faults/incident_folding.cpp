#include "models/core/format.h"
#include "models/faults/incident_book.h"

namespace rackglass {

namespace {

/// A notice says too little to claim a fault that comes later than this.
constexpr Duration relatedWithin = 10min;
constexpr size_t fewestTogether = 3;
/// Nodes that fail this close together share a cause; so do those that fail a little later in the same rack.
constexpr Duration sameMoment = 15s;
constexpr Duration sameOutage = 2min;

Symptom symptomOf(const Fault& fault)
{
    return {.fault = fault, .seen = fault.count, .worst = fault.severity, .worstSummary = fault.summary};
}

Event onsetOf(const Fault& fault, Time now)
{
    return {now, Event::Type::Fault, fault.severity, fault.summary,
            fault.ageUnknown ? u"Already so when first seen"_s : QString()};
}

void end(Symptom& symptom, Time now)
{
    if (symptom.endedAt)
        return;
    symptom.endedAt = now;
    symptom.fault.severity = symptom.worst;
    symptom.fault.summary = symptom.worstSummary;
}

void endAll(Incident& incident, Time now)
{
    for (Symptom& symptom : incident.symptoms)
        end(symptom, now);
    std::ranges::fill(incident.members, 0);
}

Time endOf(const Incident& incident)
{
    return std::ranges::max(incident.symptoms, {}, &Symptom::endedAt).endedAt.value_or(incident.last());
}

const Fault* faultLike(const Node& node, const Fault& other)
{
    const auto found =
        std::ranges::find_if(node.faults, [&other](const Fault& fault) { return fault.isSameAs(other); });
    return found == node.faults.end() ? nullptr : &*found;
}

} // namespace

void IncidentBook::observe(const Node& node, Time now, Sight sight)
{
    for (const IncidentId id : sight == Sight::Whole ? idsAt(node.name) : std::vector<IncidentId>()) {
        const Incident& incident = *m_incidents.at(id);
        if (!incident.hasActiveSymptom() && now - endOf(incident) > flapWindow)
            m_idsByNode[node.name].erase(id);
        else if (incident.isShared())
            followMember(id, node, now);
        else
            follow(id, node, now);
    }
    // They come worst first, so a cause is in the book before its side effects.
    for (const Fault& fault : node.faults) {
        if (knows(node, fault))
            continue;
        if (const Incident* relative = relativeOf(node, fault, now); relative && relative->isShared()) {
            join(relative->id, {node.name, node.labels, fault}, now);
        } else if (relative) {
            add(relative->id, fault, now);
        } else if (const Device* device = fault.slot ? node.deviceAt(*fault.slot) : nullptr) {
            open({.node = node.name,
                  .labels = node.labels,
                  .slot = fault.slot,
                  .index = device->index(),
                  .cardKey = device->cardKey,
                  .uuid = device->card->uuid,
                  .model = device->card->model,
                  .symptoms = {symptomOf(fault)},
                  .events = {onsetOf(fault, now)}},
                 now);
        } else {
            m_newcomers.push_back({node.name, node.labels, fault});
        }
    }
}

void IncidentBook::follow(IncidentId id, const Node& node, Time now)
{
    const IncidentPointer before = m_incidents.at(id);
    const Device* device = before->slot ? node.deviceAt(*before->slot) : nullptr;
    if (!before->hasActiveSymptom() || node.state == NodeState::Pending || (before->slot && !device))
        return;
    if (device && device->cardKey != before->cardKey) {
        Incident& incident = edit(id, Weight::Unreported);
        endAll(incident, now);
        resolve(incident, u"The card was replaced"_s, now);
        return;
    }
    if (before->labels != node.labels)
        edit(id, Weight::Unreported).labels = node.labels;
    for (size_t i = 0; i < before->symptoms.size(); ++i) {
        const Symptom& symptom = before->symptoms[i];
        if (symptom.endedAt)
            continue;
        if (const Fault* fault = faultLike(node, symptom.fault)) {
            update(id, i, *fault, now);
            continue;
        }
        Incident& incident = edit(id, before->resolvedAt ? Weight::Unreported : Weight::Change);
        end(incident.symptoms[i], now);
        if (incident.symptoms.size() > 1 || incident.resolvedAt)
            incident.events.push_back(
                {now, Event::Type::Cleared, {}, u"Cleared"_s, incident.symptoms[i].fault.summary});
    }
}

void IncidentBook::update(IncidentId id, size_t number, const Fault& fault, Time now)
{
    const IncidentPointer before = m_incidents.at(id);
    const Symptom known = before->symptoms[number];
    const qint64 events = known.endedAt ? fault.count : std::max<qint64>(fault.count - known.seen, 0);
    const bool isWorse = fault.severity > known.fault.severity;
    const bool isChanged = events > 0 || fault.severity != known.fault.severity;
    if (!isChanged && fault.count == known.seen && fault.summary == known.fault.summary
        && fault.last - known.fault.last < 30s)
        return;

    const Severity severityBefore = before->severity();
    Incident& incident = edit(id, isChanged                   ? Weight::Change
                                  : fault.count == known.seen ? Weight::Wording
                                                              : Weight::Unreported);
    Symptom& symptom = incident.symptoms[number];
    symptom = {.fault = fault,
               .seen = fault.count,
               .worst = std::max(known.worst, fault.severity),
               .worstSummary = known.worstSummary};
    symptom.fault.since = known.fault.since;
    symptom.fault.ageUnknown = known.fault.ageUnknown;
    symptom.fault.count = known.fault.count + events;
    if (fault.severity > known.worst || (fault.severity == known.worst && events > 0))
        symptom.worstSummary = fault.summary;

    // Such a fault ends only with a reset, so its return is no flap.
    if (known.endedAt && fault.severity == Severity::Critical
        && (fault.kind == FaultKind::Xid || fault.kind == FaultKind::EccUncorrected))
        ++incident.times;

    // A storm is one line for as long as it lasts.
    if (known.endedAt || fault.severity != known.fault.severity || (events > 0 && now - known.fault.last > 3min))
        incident.events.push_back(
            {now, Event::Type::Fault, fault.severity, fault.summary, events > 0 && !isWorse ? u"Again"_s : QString()});
    if (isWorse || (events > 0 && (fault.severity > Severity::Notice || severityBefore == Severity::Notice)))
        reopen(incident, isWorse ? u"It became worse"_s : u"It happened again"_s, now);
    if (incident.severity() > severityBefore)
        edit(id, Weight::News);
}

void IncidentBook::add(IncidentId id, const Fault& fault, Time now)
{
    const std::vector<Symptom>& symptoms = m_incidents.at(id)->symptoms;
    const auto known =
        std::ranges::find_if(symptoms, [&fault](const Symptom& each) { return each.fault.isSameAs(fault); });
    if (known != symptoms.end()) {
        update(id, size_t(known - symptoms.begin()), fault, now);
        return;
    }
    Incident& incident = edit(id, Weight::Change);
    const Fault leadBefore = incident.lead();
    incident.symptoms.push_back(symptomOf(fault));
    incident.events.push_back(onsetOf(fault, now));
    if (fault.severity > Severity::Notice || leadBefore.severity == Severity::Notice)
        reopen(incident, u"There is a new sign of it"_s, now);
    if (!incident.lead().isSameAs(leadBefore))
        edit(id, Weight::News);
}

const Incident* IncidentBook::relativeOf(const Node& node, const Fault& fault, Time now) const
{
    const Device* device = fault.slot ? node.deviceAt(*fault.slot) : nullptr;
    for (const IncidentId id : idsAt(node.name)) {
        const Incident& incident = *m_incidents.at(id);
        if (incident.slot != fault.slot || (device && device->cardKey != incident.cardKey)
            || incident.resolution.startsWith(foldedInto))
            continue;
        const auto hasJustEnded = [&](const Symptom& each) {
            return each.fault.isSameAs(fault) && each.endedAt && now - *each.endedAt <= flapWindow;
        };
        if (incident.isShared()) {
            // One that falls back while the outage lasts is still part of it.
            const Fault& shared = incident.lead();
            if (!incident.resolvedAt && shared.isSameAs(fault) && shared.severity == fault.severity
                && now - shared.last <= flapWindow)
                return &incident;
            continue;
        }
        if (std::ranges::any_of(incident.symptoms, hasJustEnded))
            return &incident;

        const auto isKin = [&fault](const Symptom& each) {
            const Family family = each.fault.family;
            return fault.family == Family::SideEffect || family == Family::SideEffect
                   || (family == fault.family && family != Family::None);
        };
        const bool isRecent = now - incident.last() <= relatedWithin;
        const bool isClaimed =
            fault.family == Family::SideEffect
                ? isRecent || (fault.severity > Severity::Notice && incident.severity() > Severity::Notice)
                : isRecent || incident.severity() > Severity::Notice;
        const bool isOldNotice = incident.severity() == Severity::Notice && incident.lead().kind != FaultKind::Xid
                                 && incident.lead().ageUnknown;
        if (device && !incident.resolvedAt && isClaimed && !isOldNotice
            && std::ranges::any_of(incident.symptoms, isKin))
            return &incident;
    }
    return nullptr;
}

void IncidentBook::followMember(IncidentId id, const Node& node, Time now)
{
    const Incident& before = *m_incidents.at(id);
    const qint64 seen = before.members.value(node.name);
    if (seen == 0 || node.state == NodeState::Pending)
        return;
    if (std::exchange(m_memberLabels[node.name], node.labels) != node.labels)
        m_haveSilencesChanged |= !m_silences.empty();

    const Fault* fault = faultLike(node, before.lead());
    if (fault && fault->severity == before.severity() && fault->count <= seen) {
        if (!fault->group.isEmpty() && fault->last > before.last()) {
            Fault& shared = edit(id, Weight::Wording).symptoms.front().fault;
            shared.summary = fault->summary;
            shared.last = fault->last;
        }
        return;
    }
    // It has recovered, or has a story of its own from here on.
    const bool isLast = std::ranges::count(before.members, 0) + 1 == before.members.size();
    Incident& incident = edit(id, before.resolvedAt ? Weight::Unreported : Weight::Change);
    incident.members[node.name] = 0;
    if (isLast)
        endAll(incident, now);
}

void IncidentBook::join(IncidentId id, const Newcomer& newcomer, Time now)
{
    Incident& incident = edit(id, Weight::News);
    Symptom& symptom = incident.symptoms.front();
    if (newcomer.fault.summary != symptom.fault.summary && newcomer.fault.group.isEmpty())
        symptom.worstSummary = symptom.fault.summary = titleOf(newcomer.fault.kind);
    symptom.endedAt.reset();
    symptom.fault.last = now;
    ++symptom.fault.count;
    incident.labels = commonTo(incident.labels, newcomer.labels);
    incident.members[newcomer.node] = newcomer.fault.count;
    m_memberLabels[newcomer.node] = newcomer.labels;
    m_idsByNode[newcomer.node].insert(id);
    reopen(incident, newcomer.node + u" has joined it"_s, now);
}

void IncidentBook::gather(std::span<const Newcomer> alike, Time now)
{
    const Fault& model = alike.front().fault;
    const Incident* outage = nullptr;
    std::vector<IncidentPointer> singles;
    for (const auto& [id, incident] : m_incidents) {
        const Fault& lead = incident->symptoms.front().fault;
        if (incident->resolvedAt || !incident->hasActiveSymptom() || !lead.isSameAs(model)
            || lead.severity != model.severity || lead.group != model.group)
            continue;
        if (incident->isShared() && (now - lead.last <= sameOutage || !model.group.isEmpty()))
            outage = incident.get();
        else if (!incident->isShared() && now - lead.since <= sameOutage)
            singles.push_back(incident);
    }

    std::vector<Newcomer> rest;
    const IncidentId outageId = outage ? outage->id : 0;
    const bool isSameMoment = outage && (now - outage->last() <= sameMoment || !model.group.isEmpty());
    const Labels outageLabels = outage ? outage->labels : Labels();
    for (const Newcomer& newcomer : alike) {
        if (isSameMoment || (outageId != 0 && commonTo(outageLabels, newcomer.labels) == outageLabels))
            join(outageId, newcomer, now);
        else
            rest.push_back(newcomer);
    }
    if (rest.empty())
        return;

    Labels shared = rest.front().labels;
    for (const Newcomer& newcomer : rest)
        shared = commonTo(shared, newcomer.labels);
    std::erase_if(singles, [&](const IncidentPointer& single) {
        return now - single->first() > sameMoment && commonTo(shared, single->labels) != shared;
    });
    if (model.group.isEmpty() && rest.size() + singles.size() < fewestTogether) {
        for (const auto& [node, labels, fault] : rest)
            open({.node = node, .labels = labels, .symptoms = {symptomOf(fault)}, .events = {onsetOf(fault, now)}},
                 now);
        return;
    }

    Symptom symptom = symptomOf(singles.empty() ? rest.front().fault : singles.front()->lead());
    symptom.fault.count = 0;
    const IncidentId id = open({.labels = shared, .members = {{rest.front().node, 0}}, .symptoms = {symptom}}, now).id;
    for (const IncidentPointer& single : singles) {
        Fault fault = single->lead();
        fault.count = single->symptoms.front().seen;
        rest.push_back({single->node, single->labels, fault});
        Incident& folded = edit(single->id, Weight::Change);
        endAll(folded, now);
        resolve(folded, foldedInto + QString::number(id), now);
        folded.times = 0;
    }
    for (const Newcomer& newcomer : rest)
        join(id, newcomer, now);
    Incident& incident = edit(id, Weight::News);
    incident.isSilenced = isSilenced(incident, now);
    incident.events = {onsetOf(incident.lead(), now)};
    incident.events.front().detail = format::dotted({incident.place(), incident.events.front().detail});
}

void IncidentBook::forgetOthers(const Snapshot& snapshot, Time now)
{
    for (const QString& name : m_idsByNode.keys()) {
        if (name.isEmpty() || snapshot.find(name))
            continue;
        for (const IncidentId id : idsAt(name)) {
            if (m_incidents.at(id)->isShared()) {
                followMember(id, {.name = name, .state = NodeState::Up}, now);
            } else if (m_incidents.at(id)->hasActiveSymptom()) {
                Incident& incident = edit(id, Weight::Unreported);
                endAll(incident, now);
                resolve(incident, u"The node is no longer in the cluster"_s, now);
            }
        }
        m_idsByNode.remove(name);
    }
}

} // namespace rackglass
