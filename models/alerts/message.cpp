#include "models/alerts/message.h"

#include "models/core/format.h"
#include "models/fleet/incident_json.h"

#include <bit>

namespace rackglass {

namespace {

constexpr size_t mostLines = 10;
/// Ends are sent, and not left to time out, so that a Rackglass that has stopped gives no all-clear for a long while.
constexpr Duration alertLifetime = 24h;
constexpr Duration testLifetime = 2min;

/// Slack reads <…> as a link or a mention.
QString slackEscaped(QString text)
{
    return text.replace(u'&', u"&amp;"_s).replace(u'<', u"&lt;"_s).replace(u'>', u"&gt;"_s);
}

/// They identify an alert, so all but the severity must stay the same for an incident's whole life.
Json labelsOf(const Message& message, const Incident& incident, Severity severity)
{
    Json labels{{"alertname", message.isTest ? "RackglassTest" : "Rackglass"},
                {"cluster", message.cluster},
                {"incident", std::to_string(incident.id)},
                {"severity", severity}};
    if (!message.isTest)
        labels["kind"] = incident.symptoms.front().fault.kind;
    if (!incident.firstNode.isEmpty())
        labels["node"] = incident.firstNode;
    if (incident.slot)
        labels["device"] = std::to_string(incident.firstIndex);
    return labels;
}

} // namespace

Message Message::test(const QString& cluster, Time now)
{
    const Fault fault{.kind = FaultKind::NodeDown,
                      .severity = Severity::Notice,
                      .summary = u"This is a test of Rackglass's alerts. Nothing is wrong"_s,
                      .action = u"Nothing to do"_s,
                      .since = now,
                      .last = now};
    const auto incident = std::make_shared<Incident>(Incident{.node = u"test"_s, .symptoms = {{.fault = fault}}});
    return {.cluster = cluster,
            .isTest = true,
            .time = now,
            .items = {{incident, true}},
            .list = std::make_shared<IncidentList>()};
}

QString Message::headline() const
{
    if (isTest)
        return cluster + u": test"_s;
    QStringList parts;
    const auto add = [&](const QString& word, auto isCounted) {
        if (const auto count =
                std::ranges::count_if(items, [&](const Item& item) { return isCounted(*item.incident); }))
            parts << (word == u"warning" || word == u"notice" ? format::count(count, word)
                                                              : format::number(double(count)) + u' ' + word);
    };
    for (const Severity severity : {Severity::Critical, Severity::Warning, Severity::Notice})
        add(nameOf(severity),
            [severity](const Incident& each) { return !each.resolvedAt && each.severity() == severity; });
    add(u"resolved"_s, [](const Incident& each) { return each.resolvedAt && each.foldedInto == 0; });
    add(u"folded into another"_s, [](const Incident& each) { return each.foldedInto != 0; });
    return u"%1: %2"_s.arg(cluster, parts.join(u", "));
}

QStringList Message::lines() const
{
    QStringList lines;
    for (const Item& item : std::span(items).first(std::min(items.size(), mostLines))) {
        const Incident& incident = *item.incident;
        lines << (incident.resolvedAt
                      ? u"RESOLVED %1: %2 (%3)"_s.arg(incident.place(), incident.summary(), incident.resolution)
                      : u"%1 %2: %3. Next: %4"_s.arg(nameOf(incident.severity()).toUpper(), incident.place(),
                                                     incident.summary(), adviceFor(incident, list->timesOf(incident))));
    }
    if (items.size() > mostLines)
        lines << u"and %1 more"_s.arg(format::number(double(items.size() - mostLines)));
    return lines;
}

bool Message::isCritical() const
{
    return std::ranges::any_of(items, [](const Item& item) {
        return !item.incident->resolvedAt && item.incident->severity() == Severity::Critical;
    });
}

std::string Message::asWebhook() const
{
    Json faults = Json::array();
    for (const Item& item : items)
        faults.emplace_back(incidentJson(*item.incident, *list))["event"] = eventName(*item.incident, item.isOpening);
    return Json{{"cluster", cluster},
                {"test", isTest},
                {"time", format::iso(time)},
                {"summary", headline()},
                {"faults", std::move(faults)}}
        .dump();
}

std::string Message::asSlack() const
{
    return Json{{"text", slackEscaped(headline() + u'\n' + lines().join(u'\n'))}, {"mrkdwn", false}}.dump();
}

std::string Message::asAlertmanager() const
{
    Json alerts = Json::array();
    for (const Item& item : items) {
        const Incident& incident = *item.incident;
        const Json annotations{
            {"summary", incident.place() + u": "_s + incident.summary()},
            {"action", adviceFor(incident, list->timesOf(incident))},
            {"description", format::dotted({incident.model, incident.uuid, format::someOf(incident.affected(), 50)})}};
        for (const Severity severity : {Severity::Notice, Severity::Warning, Severity::Critical}) {
            const bool isFiring = !incident.resolvedAt && !incident.isSilenced && severity == incident.severity();
            const bool hasFired = (incident.severities >> unsigned(severity)) & 1U;
            const bool isEnding = hasFired && !item.isRepeat;
            if (severity < least || (!isFiring && !isEnding))
                continue;
            alerts.push_back(
                {{"labels", labelsOf(*this, incident, severity)},
                 {"annotations", annotations},
                 {"startsAt", format::iso(std::min(incident.first(), time - 1s))},
                 {"endsAt", format::iso(!isFiring ? time - 1s : time + (isTest ? testLifetime : alertLifetime))}});
        }
    }
    return alerts.dump();
}

} // namespace rackglass
