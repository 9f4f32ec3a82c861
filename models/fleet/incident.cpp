#include "models/fleet/incident.h"

#include "models/core/format.h"

#include <bit>

namespace rackglass {

namespace {

QString placeKeyOf(const Incident& incident)
{
    return incident.slot         ? incident.cardKey
           : incident.isShared() ? u'\n' + incident.labels.values().join(u'\n')
                                 : u'\t' + incident.node;
}

} // namespace

QString titleOf(FaultKind kind)
{
    static constexpr auto titles = std::to_array<QStringView>({
        u"Xid",
        u"Remapped rows",
        u"Row remapping failed",
        u"Uncorrectable ECC errors",
        u"Too hot",
        u"Memory too hot",
        u"The vendor's health check",
        u"A device is missing",
        u"No valid reading",
        u"No answer",
        u"No devices",
        u"An exporter is down",
        u"An exporter is busy",
        u"Not a valid target",
        u"Retired pages",
        u"Memory is wearing out",
        u"Slowed down",
        u"PCIe replays",
        u"NVLink errors",
        u"A port went down",
        u"An InfiniBand link went down",
        u"An exporter is frozen",
        u"Hotter than its siblings",
        u"Slower than its siblings",
        u"Warming at steady power",
        u"An odd driver version",
        u"No node can be reached",
        u"Not signed in",
        u"SXid",
        u"PCIe error",
        u"In the kernel log",
        u"A diagnostic",
        u"No longer scraped",
    });
    static_assert(titles.size() == Names<FaultKind>::values.size());
    return titles[size_t(kind)].toString();
}

bool Incident::hasActiveSymptom() const
{
    return std::ranges::any_of(symptoms, [](const Symptom& symptom) { return !symptom.endedAt; });
}

const Fault& Incident::lead() const
{
    // An Xid names the cause, where the others are its signs.
    return std::ranges::max_element(symptoms, {},
                                    [this](const Symptom& each) {
                                        return std::tuple(!each.endedAt && !resolvedAt, each.fault.severity,
                                                          each.fault.family != Family::SideEffect,
                                                          each.fault.kind == FaultKind::Xid);
                                    })
        ->fault;
}

Severity Incident::peak() const
{
    return std::max(severity(), Severity(std::bit_width(severities | 1U) - 1));
}

Handling Incident::handling() const
{
    return resolvedAt       ? Handling::Resolved
           : isSilenced     ? Handling::Silenced
           : isAcknowledged ? Handling::Acknowledged
                            : Handling::None;
}

Time Incident::first() const
{
    return std::ranges::min_element(symptoms, {}, [](const Symptom& each) { return each.fault.since; })->fault.since;
}

Time Incident::last() const
{
    return std::ranges::max_element(symptoms, {}, [](const Symptom& each) { return each.fault.last; })->fault.last;
}

QStringList Incident::affected() const
{
    QStringList names;
    for (const auto [name, seen] : members.asKeyValueRange()) {
        if (seen > 0)
            names << name;
    }
    return names;
}

QString Incident::place() const
{
    if (!isShared())
        return node.isEmpty() ? u"The whole cluster"_s : slot ? u"%1 #%2"_s.arg(node, QString::number(index)) : node;
    const qsizetype left = members.size() - std::ranges::count(members, 0);
    QString text = format::count(members.size(), u"node");
    if (left > 0 && left < members.size())
        text = u"%1 of %2"_s.arg(format::number(double(left)), text);
    return labels.isEmpty() ? text : u"%1 in %2"_s.arg(text, labelsInWords(labels));
}

QString Incident::summary() const
{
    if (!isShared() || !lead().group.isEmpty())
        return lead().summary;
    QStringList names = hasActiveSymptom() ? affected() : members.keys();
    const auto named = names.begin() + std::min<qsizetype>(names.size(), 4);
    std::ranges::partial_sort(names, named, naturalLess);
    return u"%1 (%2)"_s.arg(lead().summary, format::someOf(names));
}

IncidentList::IncidentList(std::vector<IncidentPointer> listed, std::vector<Silence> inForce, qint64 highestMark)
    : incidents(std::move(listed))
    , silences(std::move(inForce))
    , mark(highestMark)
{
    m_byPlace.reserve(std::ssize(incidents));
    for (const IncidentPointer& incident : incidents)
        m_byPlace.insert(placeKeyOf(*incident), incident.get());
}

IncidentPointer IncidentList::find(IncidentId id) const
{
    const auto found = std::ranges::lower_bound(incidents, id, {}, &Incident::id);
    return found != incidents.end() && (*found)->id == id ? *found : nullptr;
}

int IncidentList::timesOf(const Incident& incident) const
{
    const Fault& lead = incident.lead();
    const auto isAlike = [&lead](const Symptom& each) {
        return each.fault.kind == lead.kind && each.fault.code == lead.code;
    };
    int times = incident.times;
    for (auto [each, end] = m_byPlace.equal_range(placeKeyOf(incident)); each != end; ++each) {
        const Incident* other = *each;
        if (other->id < incident.id && incident.first() - other->last() < 30 * 24h
            && std::ranges::any_of(other->symptoms, isAlike))
            times += other->times;
    }
    return times;
}

QString timesInWords(int times)
{
    static constexpr auto words = std::to_array<QStringView>({u"first", u"second", u"third"});
    return times <= std::ssize(words) ? u"%1 time in 30 days"_s.arg(words[size_t(std::max(times, 1)) - 1])
                                      : u"%1 times in 30 days"_s.arg(times);
}

QString adviceFor(const Incident& incident, int times)
{
    const Fault& lead = incident.lead();
    if (incident.isShared() && lead.kind == FaultKind::NodeDown && !lead.isBadReply())
        return u"Check what they share first: power, a switch, or a change rolled out to them"_s;
    if (incident.isShared() && canSpread(lead.kind))
        return u"Check what they share first: "_s
               + (lead.kind == FaultKind::PortDown ? u"a switch, or its power"_s : u"the cooling and the power feed"_s);
    if (times > 1 && incident.slot && lead.severity == Severity::Critical && lead.family != Family::Heat)
        return lead.action + u". It has happened to this card before, so save the evidence for the vendor"_s;
    return lead.action;
}

} // namespace rackglass
