#include "models/reports/incident_report.h"

#include "models/core/format.h"
#include "models/fleet/dossier.h"
#include "models/fleet/incident_json.h"
#include "models/fleet/incident_table.h"
#include "models/fleet/incident_text.h"

namespace rackglass {

namespace {

std::vector<IncidentTable::Row> rowsOf(const IncidentList& list, bool withResolved)
{
    using Show = IncidentTable::Query::Show;
    auto rows = IncidentTable::of(list, {.show = Show::Open}).rows;
    if (withResolved)
        std::ranges::move(IncidentTable::of(list, {.show = Show::Resolved, .order = IncidentTable::Column::Last}).rows,
                          std::back_inserter(rows));
    return rows;
}

} // namespace

QString incidentsAsText(const IncidentList& list, bool withResolved, Time now)
{
    const auto resolved = std::ssize(list.incidents) - list.openCount();
    QString text =
        u"%1 open, %2 resolved\n"_s.arg(format::number(double(list.openCount())), format::number(double(resolved)));
    for (const auto& [incident, place, times] : rowsOf(list, withResolved)) {
        QStringList lines = linesOn(*incident, times, now);
        text += u"\n%1  %2  %3\n"_s.arg(QString::number(incident->id).leftJustified(4), place, lines.takeFirst());
        for (const Event& event : incident->events) {
            if (event.type == Event::Type::Note)
                lines << u"%1: %2"_s.arg(event.detail, printable(event.text, 500));
        }
        for (const QString& line : std::as_const(lines))
            text += u"      "_s + line + u'\n';
    }
    for (const auto& [scope, until, reason] : list.silences) {
        if (until > now)
            text += u"\nSilenced until %1: %2\n"_s.arg(format::moment(until, now),
                                                       printable(format::dotted({scope.toText(), reason})));
    }
    return text;
}

std::string incidentsAsJson(const IncidentList& list, bool withResolved, Time now)
{
    std::string text = "{\"faults\": [";
    for (const IncidentTable::Row& row : rowsOf(list, withResolved))
        text += (text.ends_with('[') ? "\n  " : ",\n  ") + incidentJson(*row.incident, list).dump();
    Json silences = Json::array();
    for (const auto& [scope, until, reason] : list.silences) {
        if (until > now)
            silences.push_back({{"for", scope.toText()}, {"until", format::iso(until)}, {"reason", reason}});
    }
    return text + "\n ],\n \"silences\": " + silences.dump() + "}\n";
}

std::string changesSince(qint64 mark, const IncidentList& list, bool asJson, Time now)
{
    std::string text;
    for (const IncidentPointer& incident : list.incidents) {
        if (incident->marks.changed <= mark)
            continue;
        const char* event = eventName(*incident, incident->marks.opened > mark);
        if (asJson) {
            Json json = incidentJson(*incident, list);
            json["event"] = event;
            json["time"] = format::iso(now);
            text += json.dump() + '\n';
            continue;
        }
        const QString remark = incident->resolvedAt
                                   ? incident->resolution
                                   : format::dotted({incident->count() > 1 && !incident->isShared()
                                                         ? format::count(incident->count(), u"event")
                                                         : QString(),
                                                     incident->handling() == Handling::None
                                                         ? u"Next: "_s + adviceFor(*incident, list.timesOf(*incident))
                                                         : nameOf(incident->handling())});
        text += u"%1  %2 %3 %4 %5: %6 · %7\n"_s
                    .arg(format::localTime(now, u"yyyy-MM-dd HH:mm:ss"), QString::fromUtf8(event).leftJustified(8),
                         QString::number(incident->id).leftJustified(4), nameOf(incident->severity()).leftJustified(8),
                         incident->place(), incident->summary(), remark)
                    .toStdString();
    }
    return text;
}

} // namespace rackglass
