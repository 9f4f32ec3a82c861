#include "models/fleet/dossier.h"

#include "models/core/format.h"
#include "models/fleet/incident_text.h"

#include <bit>

namespace rackglass {

namespace {

std::vector<Details::Fact> countersOf(const Device& device)
{
    const Readings& readings = device.lastReadings;
    std::vector<Details::Fact> facts;
    const auto add = [&](QStringView label, std::initializer_list<std::pair<Metric, QStringView>> parts) {
        QStringList values;
        for (const auto& [metric, pattern] : parts) {
            if (const auto value = readings[metric])
                values << (pattern.isEmpty() ? (*value > 0 ? u"yes"_s : u"no"_s) : pattern.arg(format::number(*value)));
        }
        facts.push_back({label.toString(), values.join(u", ")});
    };
    const Vendor vendor = device.card->vendor;
    if (vendor != Vendor::Amd) {
        add(u"Remapped rows",
            {{Metric::RemappedCorrectable, u"%1 correctable"}, {Metric::RemappedUncorrectable, u"%1 uncorrectable"}});
        add(u"Remap pending", {{Metric::RemapPending, {}}});
    }
    if (vendor == Vendor::Nvidia)
        add(u"Remap failure", {{Metric::RemapFailure, {}}});
    if (readings[Metric::RetiredCorrectable] || readings[Metric::RetiredUncorrectable])
        add(u"Retired pages",
            {{Metric::RetiredCorrectable, u"%1 correctable"}, {Metric::RetiredUncorrectable, u"%1 uncorrectable"}});
    add(u"Uncorrectable ECC",
        {{Metric::EccUncorrected, u"%1 since driver load"}, {Metric::EccUncorrectedLifetime, u"%1 in its life"}});
    add(u"Corrected ECC", {{Metric::EccCorrected, u"%1"}});
    add(u"PCIe replays", {{Metric::PcieReplays, u"%1"}});
    if (vendor == Vendor::Nvidia)
        add(u"NVLink errors", {{Metric::NvlinkFlitErrors, u"%1 flit"},
                               {Metric::NvlinkDataErrors, u"%1 data"},
                               {Metric::NvlinkReplays, u"%1 replay"},
                               {Metric::NvlinkRecoveries, u"%1 recovery"}});
    if (device.portsListed != 0)
        facts.push_back(
            {u"Ports up"_s, u"%1 of %2"_s.arg(std::popcount(device.portsUp)).arg(std::popcount(device.portsListed))});
    static constexpr auto throttles = std::to_array<QStringView>(
        {u"no", u"by its power cap", u"to stay cool", u"by hardware", u"by hardware, for heat", u"by the power brake"});
    const auto throttle = readings[Metric::Throttle];
    facts.push_back({u"Slowed down"_s, throttle ? throttles[size_t(*throttle)].toString() : QString()});
    return facts;
}

Dossier::Verdict verdictWithoutIncident(const Node* node, std::optional<int> slot, Time now)
{
    if (!node)
        return {.headline = u"No longer in this cluster"_s};
    const Device* device = node->deviceAt(slot);
    if (slot && !device)
        return {.headline = u"There is no device in this slot"_s};
    for (const Fault& fault : node->faults) {
        if (!fault.slot || !device || fault.slot == device->slot)
            return {healthWith(fault.severity), fault.summary, ageOf(fault, now), {}, fault.action};
    }
    if (node->state != NodeState::Up)
        return {.headline = u"Not known: "_s + inWords(node->state), .also = node->error};
    if (device && device->health == Health::Unknown)
        return {.headline = u"Not known: there is no present reading"_s};
    return {.health = Health::Ok, .headline = u"No fault"_s};
}

std::vector<IncidentPointer> recordOf(const Dossier& dossier, const IncidentList& list,
                                      std::span<const IncidentPointer> older)
{
    const Subject& subject = dossier.subject;
    std::vector<IncidentPointer> record;
    for (const IncidentPointer& incident : list.incidents) {
        const bool isHere = subject.node.isEmpty()
                                ? subject.incident && incident->id == subject.incident->id
                                : incident->node == subject.node || incident->members.contains(subject.node);
        if (subject.slot && incident->slot ? incident->cardKey == dossier.cardKey : isHere)
            record.push_back(incident);
    }
    std::ranges::copy_if(older, std::back_inserter(record),
                         [&list](const IncidentPointer& incident) { return !list.find(incident->id); });
    std::ranges::sort(record, std::greater(), &Incident::id);
    return record;
}

std::vector<Event> wholeStoryOf(const Dossier& dossier)
{
    const Subject& subject = dossier.subject;
    std::vector<Event> story;
    for (const IncidentPointer& incident : dossier.record) {
        const bool isOwn = incident->node == subject.node && incident->slot.has_value() == subject.slot.has_value();
        const Fault& lead = incident->lead();
        const QString about = lead.kind == FaultKind::Xid ? u"Xid %1"_s.arg(lead.code.value_or(0)) : titleOf(lead.kind);
        for (Event event : storyOf(*incident)) {
            const bool saysLittle = event.type == Event::Type::Action || event.text == Event::resolved;
            event.detail = format::dotted({isOwn || incident->isShared() ? QString() : incident->place(),
                                           saysLittle ? about : QString(), event.detail});
            story.push_back(std::move(event));
        }
    }
    std::ranges::stable_sort(story, std::greater(), &Event::time);
    return story;
}

IncidentPointer worstOpenOf(const Dossier& dossier, const Node* node)
{
    const Subject& subject = dossier.subject;
    IncidentPointer worst;
    for (const IncidentPointer& incident : dossier.record) {
        const auto isItsFault = [&](const Fault& fault) {
            return fault.incident == incident->id && (!fault.slot || !subject.slot || fault.slot == subject.slot);
        };
        const bool isHere = incident->isShared() ? node && std::ranges::any_of(node->faults, isItsFault)
                                                 : incident->node == subject.node;
        if (isHere && !incident->resolvedAt && (!worst || incident->severity() > worst->severity()))
            worst = incident;
    }
    return worst;
}

Dossier::Verdict verdictOnFocus(const Dossier& dossier, const IncidentList& list, Time now)
{
    const Incident& focus = *dossier.focus;
    Dossier::Verdict verdict = verdictOn(focus, list.timesOf(focus), now);
    if (focus.place() != dossier.title)
        verdict.when = format::dotted({focus.place(), verdict.when});
    QStringList others;
    for (const IncidentPointer& other : dossier.record) {
        if (other->id != focus.id && !other->resolvedAt)
            others << (other->place() == dossier.title ? other->summary()
                                                       : other->place() + u": "_s + other->summary());
    }
    if (!others.isEmpty())
        verdict.also = format::dotted({verdict.also, u"Also open: "_s + format::someOf(others, 2)});
    return verdict;
}

void describeCard(Dossier& dossier, const Node& node, const Device& device, Time now)
{
    const Card& card = *device.card;
    dossier.title = node.placeName(device.slot);
    dossier.subtitle = format::dotted({card.model, card.pciAddress, card.identity,
                                       card.jobs.isEmpty() ? card.pods.value(0) : u"job "_s + card.jobs.front()});
    dossier.limits = device.limits;
    for (const auto& [channel, metric] : storedMetrics) {
        if (!device.isUnread() && !device.lastReadings[metric == Metric::PcieReplayRate ? Metric::PcieReplays : metric])
            dossier.unexported.push_back(channel);
    }
    if (!device.isUnread())
        dossier.counters = countersOf(device);
    dossier.wantsCountersFile = card.exporter == u"dcgm-exporter"
                                && std::ranges::any_of(dossier.counters, &QString::isEmpty, &Details::Fact::value);
    const Details details = describePlace(node, device.slot, now);
    dossier.identity = {{u"Model"_s, card.model}};
    for (const auto* facts : {&details.readings, &details.background})
        dossier.identity.insert(dossier.identity.end(), facts->begin(), facts->end());
}

} // namespace

Dossier Dossier::of(const Snapshot& snapshot, const Subject& subject, Time now, std::span<const IncidentPointer> older)
{
    static const IncidentList none;
    const IncidentList& list = snapshot.incidents ? *snapshot.incidents : none;
    const Node* node = snapshot.find(subject.node);
    const Device* device = node ? node->deviceAt(subject.slot) : nullptr;
    Dossier dossier{.subject = subject, .title = subject.node, .cardKey = device ? device->cardKey : QString()};
    if (const IncidentPointer& asked = subject.incident; asked && asked->slot && asked->cardKey != dossier.cardKey) {
        const bool isGone = device || !node || node->showsAllItHas();
        dossier.title = asked->place();
        dossier.subtitle =
            format::dotted({asked->model, asked->uuid, isGone ? u"no longer in this slot"_s : QString()});
        dossier.cardKey = asked->cardKey;
        dossier.identity = {{u"Model"_s, asked->model}, {u"UUID"_s, asked->uuid}};
    } else if (subject.node.isEmpty() && asked) {
        dossier.title = asked->place();
        dossier.subtitle = asked->members.keys().join(u", ");
    } else if (device) {
        describeCard(dossier, *node, *device, now);
    } else if (node) {
        const Details details = describePlace(*node, std::nullopt, now);
        dossier.subtitle = details.subtitle;
        dossier.identity = details.readings;
        dossier.identity.insert(dossier.identity.end(), details.background.begin(), details.background.end());
    }

    dossier.record = recordOf(dossier, list, older);
    dossier.story = wholeStoryOf(dossier);
    const IncidentPointer latest = subject.incident ? list.find(subject.incident->id) : worstOpenOf(dossier, node);
    dossier.focus = latest ? latest : subject.incident;
    dossier.verdict =
        dossier.focus ? verdictOnFocus(dossier, list, now) : verdictWithoutIncident(node, subject.slot, now);
    return dossier;
}

PlotRequest Dossier::plotRequest(TimeSpan span, int points) const
{
    Channel telling = Channel::MemoryUsed;
    for (const Symptom& symptom : focus ? std::span(focus->symptoms) : std::span<const Symptom>()) {
        const Fault& fault = symptom.fault;
        if (fault.family == Family::Bus)
            telling = Channel::PcieReplayRate;
        else if (fault.family == Family::Heat)
            telling = fault.kind == FaultKind::MemoryTemperature ? Channel::MemoryTemperature : Channel::CoreClock;
        else if (fault.family == Family::Memory)
            telling = Channel::Errors;
    }
    if (std::ranges::contains(unexported, telling))
        telling = Channel::MemoryUsed;
    return {{subject.node, subject.slot.value_or(0)},
            tagOf(cardKey),
            limits,
            {Channel::Temperature, Channel::Power, Channel::Utilization, telling},
            span,
            points};
}

} // namespace rackglass
