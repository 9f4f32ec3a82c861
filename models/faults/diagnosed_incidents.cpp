#include "models/core/text.h"
#include "models/faults/incident_book.h"

namespace rackglass {
namespace {

bool isFinding(const Check& check)
{
    return check.grade == Grade::HardwareFault || check.grade == Grade::Warning;
}

/// Whether that run has done again what found something. `tested` is null for the node as a whole.
bool isMetBy(const Retest& retest, const NodeDiagnosis& diagnosis, const DeviceDiagnosis* tested)
{
    if (retest.tool != diagnosis.tool || retest.loadSeconds > diagnosis.loadSeconds)
        return false;
    if (!tested)
        return diagnosis.isWhole && diagnosis.grade() == Grade::Pass
               && std::ranges::none_of(diagnosis.devices, [&retest](const DeviceDiagnosis& each) {
                      return each.check(retest.check) && each.check(retest.check)->grade != Grade::Pass;
                  });
    const Check* check = tested->check(retest.check);
    const bool hasPassed = check ? check->grade == Grade::Pass : retest.check == checks::presence;
    return hasPassed && diagnosis.gradeOf(*tested) == Grade::Pass && !tested->isShared
           && std::ranges::all_of(retest.partners, [tested](int partner) {
                  return std::ranges::contains(tested->peers, partner, &PeerCopy::to);
              });
}

Retest retestOf(const Check& finding, const NodeDiagnosis& diagnosis, const DeviceDiagnosis* tested, Time now)
{
    // What showed in a burn's first minute needs no whole burn to show again.
    const qint64 elapsed = (now - diagnosis.beganAt.value_or(now)) / 1s;
    Retest retest{diagnosis.run, diagnosis.tool, finding.name, std::min(diagnosis.loadSeconds, elapsed)};
    for (const PeerCopy& copy :
         tested&& finding.name == checks::peers ? std::span(tested->peers) : std::span<const PeerCopy>())
        retest.partners.push_back(copy.to);
    return retest;
}

Fault faultFor(const Check& finding, const Device* device, Time now)
{
    const bool isFault = finding.grade == Grade::HardwareFault;
    return {
        .kind = FaultKind::Diagnostic,
        .severity = isFault ? Severity::Critical : Severity::Warning,
        .summary = u"Diagnostic, %1: %2"_s.arg(finding.name, finding.text),
        .action =
            isFault
                ? u"Keep jobs off it. Reset it and diagnose it again; if it fails again, open a case with the evidence"_s
                : u"Compare it with its siblings on the Diagnostics page, mend the cause, and diagnose it again"_s,
        .slot = device ? std::optional(device->slot) : std::nullopt,
        .since = now,
        .last = now};
}

} // namespace

void IncidentBook::merge(const Node& node, const NodeDiagnosis& diagnosis, Time now)
{
    const auto note = [&](const Device* device, const DeviceDiagnosis* tested, const std::vector<Check>& checks) {
        for (const Check& check : checks) {
            // Who is to blame for a bad pair is settled only at the end.
            if (isFinding(check) && (diagnosis.endedAt || check.name != checks::peers))
                noteFinding(node, faultFor(check, device, now), retestOf(check, diagnosis, tested, now), now);
        }
        if (const IncidentId id = diagnosedAt(node, device))
            noteRetests(id, [&](const Retest& each) { return isMetBy(each, diagnosis, tested); }, now);
    };
    std::vector<Check> unplaced = diagnosis.checks;
    for (const DeviceDiagnosis& tested : diagnosis.devices) {
        if (const Device* device = tested.deviceIn(node)) {
            note(device, &tested, tested.checks);
            continue;
        }
        for (const Check& check : tested.checks)
            unplaced.push_back({check.name, check.grade, u"#%1: %2"_s.arg(QString::number(tested.index), check.text)});
    }
    note(nullptr, nullptr, unplaced);
}

IncidentId IncidentBook::diagnosedAt(const Node& node, const Device* device) const
{
    for (const IncidentId id : idsAt(node.name)) {
        const Incident& incident = *m_incidents.at(id);
        // A card that the driver had lost was known only by its place.
        const bool isHere =
            device ? incident.cardKey == device->cardKey || incident.cardKey == cardKeyOf(node.name, device->slot)
                   : !incident.slot;
        if (const Symptom& first = incident.symptoms.front();
            isHere && first.fault.kind == FaultKind::Diagnostic && !first.endedAt)
            return id;
    }
    return 0;
}

void IncidentBook::noteFinding(const Node& node, const Fault& fault, const Retest& retest, Time now)
{
    const Event event{now, Event::Type::Fault, fault.severity, fault.summary,
                      u"Found by the "_s + inWords(retest.tool)};
    const IncidentId id = diagnosedAt(node, node.deviceAt(fault.slot));
    if (id == 0) {
        Incident fresh = incidentFor(node, fault, now);
        fresh.events = {event};
        fresh.symptoms.front().mergedAt = now;
        fresh.symptoms.front().retests = {retest};
        open(std::move(fresh), now);
        return;
    }
    const Symptom before = m_incidents.at(id)->symptoms.front();
    const auto isOfThisRun = [&retest](const Retest& each) { return each.run == retest.run; };
    if (fault.severity <= before.fault.severity && std::ranges::any_of(before.retests, [&](const Retest& each) {
            return isOfThisRun(each) && each.check == retest.check;
        }))
        return;
    Incident& incident = edit(id, Weight::News);
    Symptom& symptom = incident.symptoms.front();
    // A lesser finding does not mend a fault that comes and goes, unless somebody has dealt with that.
    const bool isFirstOfRun = std::ranges::none_of(before.retests, isOfThisRun);
    if (fault.severity > before.fault.severity || (fault.severity == before.fault.severity && isFirstOfRun)
        || incident.resolvedAt)
        symptom = Symptom::of(fault);
    symptom.fault.since = before.fault.since;
    symptom.fault.last = now;
    symptom.seen = symptom.fault.count = before.fault.count + (isFirstOfRun ? 1 : 0);
    symptom.mergedAt = now;
    symptom.retests = incident.resolvedAt ? std::vector<Retest>() : before.retests;
    symptom.retests.push_back(retest);
    incident.events.push_back(event);
    reopen(incident, u"A diagnostic has found something again"_s, now);
}

void IncidentBook::noteRetests(IncidentId id, const std::function<bool(const Retest&)>& isMet, Time now)
{
    if (std::ranges::none_of(m_incidents.at(id)->symptoms.front().retests, isMet))
        return;
    Incident& incident = edit(id, Weight::Unreported);
    std::erase_if(incident.symptoms.front().retests, isMet);
    if (incident.symptoms.front().retests.empty())
        clear(id, 0, now);
    if (!incident.hasActiveSymptom())
        resolve(incident, u"It has passed what it failed"_s, now);
}

} // namespace rackglass
