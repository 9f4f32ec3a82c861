#include "models/core/format.h"
#include "models/faults/incident_book.h"

namespace rackglass {

namespace {

/// A notice says too little to claim a fault that comes later than this.
constexpr Duration relatedWithin = 10min;

void end(Symptom& symptom, Time now)
{
    if (symptom.endedAt)
        return;
    symptom.endedAt = now;
    symptom.fault.severity = symptom.worst;
    symptom.fault.summary = symptom.worstSummary;
}

Time endOf(const Incident& incident)
{
    return std::ranges::max(incident.symptoms, {}, &Symptom::endedAt).endedAt.value_or(incident.last());
}

/// Whether a new fault of the same card is one more sign of that incident's trouble.
bool claims(const Incident& incident, const Fault& fault, Time now)
{
    const auto isKin = [&fault](const Symptom& each) {
        const Family family = each.fault.family;
        return fault.family == Family::SideEffect || family == Family::SideEffect
               || (family == fault.family && family != Family::None);
    };
    const Fault& lead = incident.lead();
    const bool isOldNotice = lead.severity == Severity::Notice && lead.kind != FaultKind::Xid && lead.ageUnknown;
    const bool isAnyJobsDoing = fault.family == Family::SideEffect && fault.severity == Severity::Notice;
    const bool isTimely =
        now - incident.last() <= relatedWithin || (lead.severity > Severity::Notice && !isAnyJobsDoing);
    return !incident.resolvedAt && isTimely && !isOldNotice && std::ranges::any_of(incident.symptoms, isKin);
}

/// Of that device, or without one of the whole node.
Time lastResetOf(const Node& node, const Device* device)
{
    if (device)
        return device->resetAt;
    return node.devices.empty() ? Time() : std::ranges::min_element(node.devices, {}, &Device::resetAt)->resetAt;
}

const Fault* faultLike(const Node& node, const Fault& other)
{
    const auto found =
        std::ranges::find_if(node.faults, [&other](const Fault& fault) { return fault.isSameAs(other); });
    return found == node.faults.end() ? nullptr : &*found;
}

} // namespace

Event IncidentBook::onsetOf(const Fault& fault, Time now)
{
    return {now, Event::Type::Fault, fault.severity, fault.summary,
            fault.ageUnknown ? u"Already so when first seen"_s : QString()};
}

Incident IncidentBook::incidentFor(const Node& node, const Fault& fault, Time now)
{
    Incident incident{.node = node.name,
                      .labels = node.labels,
                      .slot = fault.slot,
                      .symptoms = {Symptom::of(fault)},
                      .events = {onsetOf(fault, now)}};
    if (const Device* device = node.deviceAt(fault.slot)) {
        incident.index = device->index();
        incident.cardKey = device->cardKey;
        incident.uuid = device->card->uuid;
        incident.model = device->card->model;
    }
    return incident;
}

void IncidentBook::endAll(Incident& incident, Time now)
{
    for (Symptom& symptom : incident.symptoms)
        end(symptom, now);
    std::ranges::fill(incident.members, 0);
}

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
        Newcomer newcomer{incidentFor(node, fault, now)};
        const Incident* relative = relativeOf(node, fault, now);
        newcomer.earlier = relative ? relative->id : 0;
        if (relative && relative->isShared())
            join(relative->id, newcomer, now);
        else if (relative && relative->hasActiveSymptom())
            add(relative->id, fault, now);
        else if (!fault.slot || canSpread(fault.kind))
            m_newcomers.push_back(std::move(newcomer));
        else
            admit(newcomer, now);
    }
}

/// By itself. Another fault of its card may have opened an incident since it was observed.
void IncidentBook::admit(const Newcomer& newcomer, Time now)
{
    const Incident& alone = newcomer.alone;
    for (const IncidentId id : alone.slot&& newcomer.earlier == 0 ? idsAt(alone.node) : std::vector<IncidentId>()) {
        if (const Incident& other = *m_incidents.at(id);
            other.cardKey == alone.cardKey && claims(other, newcomer.fault(), now)) {
            add(id, newcomer.fault(), now);
            return;
        }
    }
    if (newcomer.earlier != 0)
        add(newcomer.earlier, newcomer.fault(), now);
    else
        open(alone, now);
}

void IncidentBook::rehome(const Node& node, const Snapshot& snapshot)
{
    for (const Fault& fault : node.faults) {
        const Device* device = node.deviceAt(fault.slot);
        for (const IncidentId id : device ? m_idsByCard.values(device->cardKey) : QList<IncidentId>()) {
            if (const Incident& known = *m_incidents.at(id);
                known.node == node.name || !known.hasActiveSymptom() || snapshot.find(known.node))
                continue;
            Incident& incident = edit(id, Weight::Unreported);
            m_idsByNode[std::exchange(incident.node, node.name)].erase(id);
            incident.slot = device->slot;
            for (Symptom& symptom : incident.symptoms)
                symptom.fault.slot = device->slot;
            index(incident);
        }
    }
}

void IncidentBook::follow(IncidentId id, const Node& node, Time now)
{
    const IncidentPointer before = m_incidents.at(id);
    const Device* device = node.deviceAt(before->slot);
    if (!before->hasActiveSymptom() || node.state == NodeState::Pending
        || (before->slot && !device && !node.showsAllItHas()) || before->node != node.name)
        return;
    if (before->slot && (!device || device->cardKey != before->cardKey)) {
        Incident& incident = edit(id, Weight::Unreported);
        endAll(incident, now);
        resolve(incident, u"The card was replaced"_s, now);
        return;
    }
    if (before->labels != node.labels)
        edit(id, Weight::Unreported).labels = node.labels;
    if (device && device->index() != before->index)
        edit(id, Weight::Unreported).index = device->index();
    for (size_t i = 0; i < before->symptoms.size(); ++i) {
        const Symptom& symptom = before->symptoms[i];
        if (symptom.endedAt)
            continue;
        if (const Fault* fault = faultLike(node, symptom.fault))
            update(id, i, *fault, now);
        else if (!symptom.mergedAt || (symptom.endsWithReset() && lastResetOf(node, device) > *symptom.mergedAt))
            clear(id, i, now);
    }
}

void IncidentBook::clear(IncidentId id, size_t number, Time now)
{
    Incident& incident = edit(id, m_incidents.at(id)->resolvedAt ? Weight::Unreported : Weight::Change);
    end(incident.symptoms[number], now);
    if (incident.symptoms.size() > 1 || incident.resolvedAt)
        incident.events.push_back(
            {now, Event::Type::Cleared, {}, u"Cleared"_s, incident.symptoms[number].fault.summary});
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
    const bool isAfterPause = known.endedAt || now - known.fault.last > 3min;
    if (fault.severity != known.fault.severity || (events > 0 && isAfterPause))
        incident.events.push_back(
            {now, Event::Type::Fault, fault.severity, fault.summary, events > 0 && !isWorse ? u"Again"_s : QString()});
    // A bad link errs without pause. Whoever has acknowledged that knows it.
    const bool isStream = fault.kind == FaultKind::PcieReplays || fault.kind == FaultKind::NvlinkErrors
                          || fault.kind == FaultKind::MemoryDegrading;
    const bool isKnown = isStream && !incident.resolvedAt && !isAfterPause;
    if (isWorse
        || (events > 0 && !isKnown && (fault.severity > Severity::Notice || severityBefore == Severity::Notice)))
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
    incident.symptoms.push_back(Symptom::of(fault));
    incident.events.push_back(onsetOf(fault, now));
    if (fault.severity > Severity::Notice || leadBefore.severity == Severity::Notice)
        reopen(incident, u"There is a new sign of it"_s, now);
    if (!incident.lead().isSameAs(leadBefore))
        edit(id, Weight::News);
}

const Incident* IncidentBook::relativeOf(const Node& node, const Fault& fault, Time now) const
{
    const Device* device = node.deviceAt(fault.slot);
    for (const IncidentId id : idsAt(node.name)) {
        const Incident& incident = *m_incidents.at(id);

        const auto hasJustEnded = [&](const Symptom& each) {
            return each.fault.isSameAs(fault) && each.endedAt && now - *each.endedAt <= flapWindow;
        };
        if (incident.isShared()) {
            // One that falls back while the outage lasts is still part of it.
            if (!incident.resolvedAt && isPartOf(incident, fault) && now - incident.last() <= flapWindow)
                return &incident;
            continue;
        }
        if (incident.slot != fault.slot || (device && device->cardKey != incident.cardKey) || incident.foldedInto != 0)
            continue;
        if (std::ranges::any_of(incident.symptoms, hasJustEnded))
            return &incident;

        if (device && claims(incident, fault, now))
            return &incident;
    }
    return nullptr;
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
