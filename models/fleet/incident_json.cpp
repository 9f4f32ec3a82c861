#include "models/fleet/incident_json.h"

#include "models/core/format.h"
#include "models/fleet/device_json.h"

namespace rackglass {

namespace {

Json timeOrNull(std::optional<Time> time)
{
    return time ? Json(format::iso(*time)) : Json();
}

} // namespace

Json incidentJson(const Incident& incident, const IncidentList& list)
{
    const Fault& lead = incident.lead();
    const int times = list.timesOf(incident);
    Json symptoms = Json::array();
    for (const Symptom& symptom : incident.symptoms) {
        const Fault& fault = symptom.fault;
        symptoms.push_back({{"kind", fault.kind},
                            {"code", fault.code},
                            {"severity", fault.severity},
                            {"summary", fault.summary},
                            {"count", fault.count},
                            {"first_seen", format::iso(fault.since)},
                            {"ended", timeOrNull(symptom.endedAt)}});
    }
    Json notes = Json::array();
    for (const Event& event : incident.events) {
        if (event.type == Event::Type::Note)
            notes.push_back({{"time", format::iso(event.time)}, {"text", event.text}});
    }
    return {{"id", std::to_string(incident.id)},
            {"node", textOrNull(incident.node)},
            {"device", incident.slot ? Json(incident.index) : Json()},
            {"device_uuid", textOrNull(incident.uuid)},
            {"kind", lead.kind},
            {"code", lead.code},
            {"severity", lead.severity},
            {"summary", incident.isShared() ? incident.place() + u": "_s + incident.summary() : incident.summary()},
            {"action", adviceFor(incident, times)},
            {"state", incident.handling()},
            {"nodes", listOf(incident.nodes())},
            {"labels", labelsJson(incident.labels)},
            {"count", incident.count()},
            {"first_seen", format::iso(incident.first())},
            {"last_seen", format::iso(incident.last())},
            {"age_unknown", incident.symptoms.front().fault.ageUnknown},
            {"times_in_30_days", times},
            {"resolved", timeOrNull(incident.resolvedAt)},
            {"resolution", textOrNull(incident.resolution)},
            {"folded_into", incident.foldedInto != 0 ? Json(std::to_string(incident.foldedInto)) : Json()},
            {"symptoms", std::move(symptoms)},
            {"notes", std::move(notes)}};
}

const char* eventName(const Incident& incident, bool isOpening)
{
    return incident.resolvedAt ? "resolved" : isOpening ? "opened" : "updated";
}

} // namespace rackglass
