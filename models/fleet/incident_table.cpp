#include "models/fleet/incident_table.h"

#include "models/core/format.h"

#include <QRegularExpression>

namespace rackglass {

namespace {

bool mentions(const Incident& incident, const QString& word)
{
    // A short number is in many a name and UUID by chance.
    if (const int code = word.startsWith(u"xid=") ? word.sliced(4).toInt() : 0)
        return std::ranges::any_of(incident.symptoms, [code](const Symptom& each) {
            return each.fault.kind == FaultKind::Xid && each.fault.code == code;
        });
    const auto isIn = [&word](const QString& text) { return text.contains(word, Qt::CaseInsensitive); };
    const auto isLabel = [&](const auto& label) { return isIn(label.first + u'=' + label.second); };
    return word == QString::number(incident.id).prepend(u'#') || isIn(incident.place())
           || (word.size() >= 5 && isIn(incident.uuid)) || isIn(incident.model) || isIn(nameOf(incident.handling()))
           || std::any_of(incident.members.keyBegin(), incident.members.keyEnd(), isIn)
           || std::any_of(incident.labels.keyValueBegin(), incident.labels.keyValueEnd(), isLabel)
           || std::ranges::any_of(
               incident.symptoms,
               [&](const Symptom& each) { return isIn(each.fault.summary) || isIn(nameOf(each.fault.kind)); })
           || std::ranges::any_of(incident.events,
                                  [&](const Event& each) { return each.type == Event::Type::Note && isIn(each.text); });
}

bool isBefore(const IncidentTable::Row& left, const IncidentTable::Row& right, IncidentTable::Column column)
{
    using Column = IncidentTable::Column;
    const Incident& a = *left.incident;
    const Incident& b = *right.incident;
    switch (column) {
    case Column::Severity: return std::pair(!a.resolvedAt, a.severity()) < std::pair(!b.resolvedAt, b.severity());
    case Column::Place: return naturalLess(left.place, right.place);
    case Column::Summary: return naturalLess(a.lead().summary, b.lead().summary);
    case Column::Count: return a.count() < b.count();
    case Column::First: return a.first() < b.first();
    case Column::Last: return a.last() < b.last();
    case Column::Times: return left.times < right.times;
    case Column::State: break;
    }
    return a.handling() < b.handling();
}

} // namespace

IncidentTable IncidentTable::of(const IncidentList& list, const Query& query)
{
    static const QRegularExpression xid(uR"(\bxid ?(?=\d))"_s);
    const QStringList words =
        query.search.simplified().toLower().replace(xid, u"xid="_s).split(u' ', Qt::SkipEmptyParts);
    IncidentTable table;
    for (auto each = list.incidents.rbegin(); each != list.incidents.rend(); ++each) {
        const Incident& incident = **each;
        const bool isShown =
            query.show == Query::Show::All || incident.resolvedAt.has_value() == (query.show == Query::Show::Resolved);
        if (isShown && incident.severity() >= query.least
            && std::ranges::all_of(words, [&](const QString& word) { return mentions(incident, word); }))
            table.rows.push_back({*each, incident.place(), list.timesOf(incident)});
    }
    std::ranges::stable_sort(table.rows, [&query](const Row& a, const Row& b) {
        return query.isDescending ? isBefore(b, a, query.order) : isBefore(a, b, query.order);
    });
    return table;
}

QString IncidentTable::heading(Column column)
{
    static constexpr auto headings =
        std::to_array<QStringView>({u"Severity", u"Where", u"What", u"Count", u"First", u"Last", u"In 30 d", u"State"});
    return headings[size_t(column)].toString();
}

QString IncidentTable::text(const Row& row, Column column, Time now)
{
    const Incident& incident = *row.incident;
    switch (column) {
    case Column::Severity: return nameOf(incident.severity());
    case Column::Place: return row.place;
    case Column::Summary:
        return incident.summary()
               + (incident.symptoms.size() > 1 ? u"  +%1"_s.arg(incident.symptoms.size() - 1) : QString());
    case Column::Count: return format::number(double(incident.count()));
    case Column::First:
        return (incident.symptoms.front().fault.ageUnknown ? u"by "_s : QString())
               + format::moment(incident.first(), now);
    case Column::Last: return format::moment(incident.last(), now);
    case Column::Times: return u"%1×"_s.arg(row.times);
    case Column::State: break;
    }
    return nameOf(incident.handling());
}

} // namespace rackglass
