#include "models/alerts/outbox.h"

#include "models/core/json.h"

namespace rackglass {

namespace {

/// For what belongs together to arrive together.
constexpr Duration groupWait = 1s;
constexpr Duration messageGap = 10s;
/// An incident's opening and its end go out at once. After that it is flapping.
constexpr int freeMessages = 2;
constexpr Duration repeatGap = 5min;
constexpr Duration longestRetry = 1min;
/// Alertmanager forgets its alerts when it restarts.
constexpr Duration refreshGap = 1min;
constexpr size_t mostItems = 500;

std::optional<Severity> firingAt(const Incident& incident)
{
    return incident.resolvedAt || incident.isSilenced ? std::nullopt : std::optional(incident.severity());
}

} // namespace

Outbox::Outbox(Receiver receiver, const std::string& state)
    : m_receiver(std::move(receiver))
{
    try {
        const Json json = Json::parse(state);
        json.at("waiting").get_to(m_waiting);
        m_mark = json.at("mark").get<qint64>();
    } catch (const Json::exception&) {
        m_waiting.clear();
    }
}

std::string Outbox::state() const
{
    return Json{{"mark", m_mark.value_or(0)}, {"waiting", m_waiting}}.dump();
}

void Outbox::collect(const std::shared_ptr<const IncidentList>& list, Time now)
{
    const bool refreshes = isAlertmanager() && now - m_refreshedAt >= refreshGap;
    if (!refreshes && m_mark == list->mark) {
        m_list = list;
        return;
    }
    const auto before = std::exchange(m_list, list);
    // One that has only now become bad enough is new to this receiver.
    const auto wasTooMild = [&](const Incident& incident) {
        const IncidentPointer earlier = before ? before->find(incident.id) : nullptr;
        return earlier && earlier->peak() < m_receiver.least;
    };
    m_refreshedAt = refreshes ? now : m_refreshedAt;
    const bool wasEmpty = m_waiting.empty();
    for (const IncidentPointer& incident : list->incidents) {
        const bool isFiring = firingAt(*incident) >= m_receiver.least;
        const bool isNew = m_mark ? markOf(*incident) > *m_mark && incident->peak() >= m_receiver.least
                                  : isFiring && !incident->isAcknowledged;
        if (isNew || (refreshes && isFiring))
            m_waiting[incident->id] |= incident->marks.opened > m_mark || wasTooMild(*incident);
    }
    m_mark = list->mark;
    if (wasEmpty && !m_waiting.empty())
        m_notBefore = std::max(m_notBefore, now + groupWait);
    std::erase_if(m_told, [now](const auto& entry) { return now - entry.second.at > 1h; });
}

bool Outbox::isMoot(const Incident& incident, bool isOpening) const
{
    if (isAlertmanager())
        return false;
    // A person would take the end of a folded one for an all-clear. A program must close what it was told had opened.
    if (incident.foldedInto != 0)
        return isOpening || m_receiver.type != Receiver::Type::Webhook;
    return !incident.resolvedAt && incident.isSilenced;
}

bool Outbox::isHeldBack(const Incident& incident, Time now) const
{
    const auto told = m_told.find(incident.id);
    if (isAlertmanager() || told == m_told.end())
        return false;
    // Nobody is left believing for long that it is over, or less bad than it is.
    const auto& [times, at, worst, severity, members] = told->second;
    if (incident.members.size() * 2 > members * 3 || firingAt(incident) > worst || (firingAt(incident) && !severity)
        || (incident.resolvedAt && times < freeMessages))
        return false;
    return now - at < repeatGap;
}

std::optional<Message> Outbox::takeDue(Time now)
{
    if (m_isSending || m_waiting.empty() || now < m_notBefore)
        return std::nullopt;
    Message message{.time = now, .least = m_receiver.least, .list = m_list};
    for (auto entry = m_waiting.begin(); entry != m_waiting.end();) {
        const IncidentPointer incident = m_list->find(entry->first);
        if (!incident || isMoot(*incident, entry->second)) {
            entry = m_waiting.erase(entry);
            continue;
        }
        const auto told = m_told.find(incident->id);
        if (!isHeldBack(*incident, now))
            message.items.push_back(
                {incident, entry->second, told != m_told.end() && told->second.severity == firingAt(*incident)});
        ++entry;
    }
    if (message.items.empty())
        return std::nullopt;
    std::ranges::stable_sort(message.items, std::greater(),
                             [](const Message::Item& item) { return firingAt(*item.incident); });
    // The others sum up any number in a few lines.
    if (isAlertmanager() || m_receiver.type == Receiver::Type::Webhook)
        message.items.resize(std::min(message.items.size(), mostItems));
    m_isSending = true;
    return message;
}

void Outbox::report(const Message& message, const Result<>& outcome, Time now)
{
    m_isSending = false;
    m_error = outcome ? QString() : outcome.error();
    // A desktop without notifications will not grow them.
    if (!outcome && m_receiver.type != Receiver::Type::Desktop) {
        m_notBefore = now + std::min<Duration>(2s * (1 << std::min(m_failures++, 8)), longestRetry);
        return;
    }
    m_failures = 0;
    m_notBefore = now + (isAlertmanager() ? groupWait : messageGap);
    for (const Message::Item& item : message.items) {
        const Incident& incident = *item.incident;
        Told& told = m_told[incident.id];
        told = {told.times + 1, now, std::max(told.worst, incident.severity()), firingAt(incident),
                incident.members.size()};
        const IncidentPointer latest = m_list->find(incident.id);
        if (!latest || markOf(*latest) == markOf(incident))
            m_waiting.erase(incident.id);
        else
            m_waiting[incident.id] = latest->marks.opened > incident.marks.opened;
    }
}

} // namespace rackglass
