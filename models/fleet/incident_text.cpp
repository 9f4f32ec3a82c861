#include "models/fleet/incident_text.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {

Dossier::Verdict verdictOn(const Incident& incident, int times, Time now)
{
    const Fault& lead = incident.lead();
    QString severity = incident.resolvedAt ? u"resolved"_s : nameOf(lead.severity);
    severity[0] = severity[0].toUpper();
    QStringList also;
    for (const Symptom& symptom : incident.symptoms) {
        if (&symptom.fault != &lead)
            also << symptom.fault.summary
                        + (symptom.fault.kind == FaultKind::Xid && symptom.fault.count > 1
                               ? u" × "_s + format::number(double(symptom.fault.count))
                               : QString());
    }
    const bool isCounted = lead.count > 1 && !incident.isShared();
    return {
        .health = incident.resolvedAt ? Health::Notice : healthWith(lead.severity),
        .headline = severity + u" · "_s + incident.summary(),
        .when = format::dotted(
            {(lead.ageUnknown ? u"already so at "_s : u"first seen "_s) + format::moment(lead.since, now),
             lead.ageUnknown ? u"age unknown"_s : format::age(now - lead.since) + u" ago"_s,
             isCounted
                 ? u"%1, the last at %2"_s.arg(format::count(lead.count, u"event"), format::moment(lead.last, now))
                 : QString(),
             timesInWords(times),
             incident.handling() == Handling::None || incident.resolvedAt ? QString() : nameOf(incident.handling())}),
        .also = also.isEmpty() ? QString() : u"With it: "_s + also.join(u"; "),
        .next = incident.resolvedAt
                    ? u"Resolved at %1: %2"_s.arg(format::moment(*incident.resolvedAt, now), incident.resolution)
                    : adviceFor(incident, times)};
}

QStringList linesOn(const Incident& incident, int times, Time now)
{
    const Dossier::Verdict verdict = verdictOn(incident, times, now);
    QStringList members = incident.hasActiveSymptom() ? incident.affected() : incident.members.keys();
    std::ranges::sort(members, naturalLess);
    QStringList lines{verdict.headline, verdict.when, verdict.also,
                      incident.resolvedAt ? verdict.next : u"Next: "_s + verdict.next,
                      format::dotted({u"Incident %1"_s.arg(incident.id), incident.model, incident.uuid,
                                      format::someOf(members, 200)})};
    lines.removeAll(QString());
    return lines;
}

std::vector<Event> storyOf(const Incident& incident)
{
    std::vector<Event> story(incident.events.rbegin(), incident.events.rend());
    for (const Symptom& symptom : incident.symptoms) {
        const auto onset = std::ranges::find(story, symptom.fault.summary, &Event::text);
        if (onset != story.end() && symptom.fault.count > 1 && !incident.isShared())
            onset->detail =
                format::dotted({onset->detail, format::count(symptom.fault.count, u"event") + u" in all"_s});
    }
    return story;
}

} // namespace rackglass
