#include "models/core/text.h"
#include "models/faults/incident_book.h"

namespace rackglass {
namespace {

/// A line this close to an incident is part of its story.
constexpr Duration nearby = 10min;
constexpr size_t mostPerReading = 100;

QString addressOf(const Card& card, const KernelLog& log)
{
    return !card.pciAddress.isEmpty() || card.identity.isEmpty() ? pciDevice(card.pciAddress)
                                                                 : log.uuids.key(card.uuid);
}

const Device* deviceOf(const LogEntry& entry, const Node& node, const KernelLog& log)
{
    const auto found = std::ranges::find_if(node.devices, [&](const Device& device) {
        const Card& card = *device.card;
        if (!entry.uuid.isEmpty() && !card.uuid.isEmpty() && card.identity == card.uuid)
            return entry.uuid == card.uuid;
        return entry.index ? card.vendor == Vendor::Intel && card.index == entry.index
                           : !entry.pci.isEmpty() && entry.pci == addressOf(card, log);
    });
    return found == node.devices.end() ? nullptr : &*found;
}

/// The same trouble, whether the exporter or the log told of it.
bool isAbout(const Symptom& symptom, const Fault& logged)
{
    return symptom.fault.code == logged.code && symptom.fault.kind == logged.kind;
}

/// How well a line belongs to an incident of its place: 0 not at all, then by time, then by being one of its faults.
int affinity(const Incident& incident, const Fault& logged, bool isOfThisBoot)
{
    const auto isNear = [&](const Symptom& each) {
        const bool beganBefore = each.fault.ageUnknown && isOfThisBoot && isAbout(each, logged);
        const Time end = each.endedAt.value_or(isAbout(each, logged) ? Time::max() - nearby : each.fault.last);
        return (beganBefore || logged.last >= each.fault.since - nearby) && logged.since <= end + nearby;
    };
    int best = 0;
    for (const Symptom& symptom : incident.symptoms)
        best = std::max(best, !isNear(symptom) ? 0 : isAbout(symptom, logged) ? 3 : incident.resolvedAt ? 1 : 2);
    return incident.foldedInto == 0 ? best : 0;
}

/// A further line about a fault that the incident has.
void addLogged(Symptom& known, const Fault& fault, bool stands, Time now)
{
    if (fault.since <= known.fault.since) {
        known.fault.since = fault.since;
        known.fault.ageUnknown = false;
    }
    if (known.mergedAt || (stands && known.endedAt && known.endedAt < fault.last)) {
        Symptom again = Symptom::of(fault.severity >= known.worst && (stands || known.endedAt) ? fault : known.fault);
        again.fault.since = known.fault.since;
        again.fault.last = std::max(known.fault.last, fault.last);
        again.seen = again.fault.count = known.fault.count + fault.count;
        again.endedAt = stands ? std::nullopt : known.endedAt;
        again.mergedAt = stands ? now : known.mergedAt;
        known = again;
    }
}

void insertInOrder(std::vector<Event>& events, const Event& event)
{
    events.insert(std::ranges::upper_bound(events, event.time, {}, &Event::time), event);
}

} // namespace

void IncidentBook::merge(const Node& node, const KernelLog& log, LogCursor& cursor, Time now)
{
    std::vector<LogEntry> bursts = log.burstsAfter(cursor);
    // The worst first, so that a cause opens the incident that its side effects join.
    std::ranges::stable_sort(bursts, std::greater(), [&](const LogEntry& entry) {
        return std::tuple(log.stands(entry, now), entry.fault.severity, entry.boot == log.boot);
    });
    bursts.resize(std::min(bursts.size(), mostPerReading));
    endLoggedBeforeResets(node, log, now);
    for (const LogEntry& entry : bursts)
        mergeEntry(node, log, entry, now);
}

void IncidentBook::endLoggedBeforeResets(const Node& node, const KernelLog& log, Time now)
{
    for (const IncidentId id : idsAt(node.name)) {
        const IncidentPointer incident = m_incidents.at(id);
        const Device* device = node.deviceAt(incident->slot);
        const Time reset =
            device ? log.lastResetOf(addressOf(*device->card, log), device->card->index) : log.lastResetOf({}, {});
        for (size_t i = 0; i < incident->symptoms.size(); ++i) {
            if (const Symptom& symptom = incident->symptoms[i]; symptom.endsWithReset() && symptom.fault.last < reset)
                clear(id, i, now);
        }
    }
}

void IncidentBook::mergeEntry(const Node& node, const KernelLog& log, LogEntry entry, Time now)
{
    const Device* device = deviceOf(entry, node, log);
    // Most of what is on the bus is not ours to raise an alarm about. Nor is a card that has since been replaced.
    const auto isAtItsAddress = [&](const Device& each) { return addressOf(*each.card, log) == entry.pci; };
    const bool isForeign = !device
                           && (entry.fault.kind == FaultKind::PcieError
                               || (!entry.uuid.isEmpty() && std::ranges::any_of(node.devices, isAtItsAddress)));
    entry.fault.slot = device ? std::optional(device->slot) : std::nullopt;

    IncidentId home = 0;
    int best = 0;
    for (const auto& [id, incident] : m_incidents) {
        const bool isHere = device ? incident->cardKey == device->cardKey
                                   : incident->node == node.name && (isForeign || !incident->slot);
        if (const int score = isHere ? affinity(*incident, entry.fault, entry.boot == log.boot) : 0;
            score > 0 && score >= best) {
            best = score;
            home = id;
        }
    }
    const bool stands = log.stands(entry, now) && !isForeign && (!device || entry.fault.last > device->resetAfter);
    // One that cleared by itself does not cover a fault that still stands. Somebody who resolved it later did.
    if (home != 0 && stands && best == 1
        && !(m_incidents.at(home)->hasActiveSymptom() && m_incidents.at(home)->resolvedAt > entry.fault.last))
        home = 0;
    if (home != 0 && isForeign) {
        insertInOrder(edit(home, Weight::Unreported).events, entry.asEvent());
        return;
    }
    if (home != 0) {
        attach(home, entry, stands, now);
        return;
    }
    if (isForeign)
        return;

    Incident fresh = incidentFor(node, entry.fault, now);
    fresh.events = {entry.asEvent()};
    fresh.symptoms.front().mergedAt = now;
    Incident& incident = open(std::move(fresh), now);
    if (!stands) {
        endAll(incident, entry.fault.last);
        incident.resolvedAt = entry.fault.last;
        incident.resolution = u"Found in the kernel log afterwards"_s;
    }
}

void IncidentBook::attach(IncidentId id, const LogEntry& entry, bool stands, Time now)
{
    const Fault& fault = entry.fault;
    Incident& incident = edit(id, m_incidents.at(id)->resolvedAt ? Weight::Unreported : Weight::Change);
    const Fault leadBefore = incident.lead();
    // Whoever acknowledged or resolved it after this happened has dealt with it, unless it is worse than they knew.
    const auto isHandling = [](const Event& event) {
        return event.type != Event::Type::Note && (event.text == Event::acknowledged || event.text == Event::resolved);
    };
    const auto handled = std::ranges::find_if(incident.events.rbegin(), incident.events.rend(), isHandling);
    const bool isAfterHandling = handled == incident.events.rend() || handled->time < fault.last;
    insertInOrder(incident.events, entry.asEvent());

    const auto known =
        std::ranges::find_if(incident.symptoms, [&fault](const Symptom& each) { return isAbout(each, fault); });
    if (known == incident.symptoms.end() && (stands || fault.severity > leadBefore.severity)) {
        incident.symptoms.push_back(Symptom::of(fault));
        incident.symptoms.back().mergedAt = now;
        incident.symptoms.back().endedAt = stands ? std::nullopt : std::optional(fault.last);
    } else if (known != incident.symptoms.end()) {
        addLogged(*known, fault, stands, now);
    }
    if (stands && (isAfterHandling || fault.severity > leadBefore.severity) && incident.hasActiveSymptom())
        reopen(incident, u"The kernel log has a new sign of it"_s, now);
    if (!incident.resolvedAt && (!incident.lead().isSameAs(leadBefore) || incident.severity() > leadBefore.severity))
        edit(id, Weight::News);
}

void IncidentBook::noteUnreadLog(const QString& node, const QString& why, Time now)
{
    const QString text = u"The kernel log could not be read"_s;
    for (const IncidentId id : idsAt(node)) {
        const Incident& incident = *m_incidents.at(id);
        if (!incident.resolvedAt && incident.severity() == Severity::Critical
            && !std::ranges::contains(incident.events, text, &Event::text))
            edit(id, Weight::Unreported).events.push_back({now, Event::Type::Action, {}, text, why});
    }
}

std::vector<Fault> IncidentBook::unpolledFaultsOf(const Node& node) const
{
    std::vector<Fault> faults;
    for (const IncidentId id : idsAt(node.name)) {
        const Incident& incident = *m_incidents.at(id);
        const Device* device = node.deviceAt(incident.slot);
        if (incident.slot && (!device || device->cardKey != incident.cardKey))
            continue;
        for (const Symptom& symptom : incident.symptoms) {
            const auto isIt = [&symptom](const Fault& fault) { return fault.isSameAs(symptom.fault); };
            if (symptom.standsUnpolled() && std::ranges::none_of(node.faults, isIt)
                && std::ranges::none_of(faults, isIt))
                faults.push_back(symptom.fault);
        }
    }
    return faults;
}

} // namespace rackglass
