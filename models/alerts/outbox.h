#pragma once

#include "models/alerts/alert_settings.h"
#include "models/alerts/message.h"

#include <map>

namespace rackglass {

/// What one receiver has yet to hear, and when it may next be told. It does no I/O.
///
/// Incidents are marked in order as they change, so its state is one mark and a few ids, whichever process made the
/// changes.
class Outbox
{
public:
    /// `state` is from state(), or empty for a new receiver, which hears of all that is open.
    Outbox(Receiver receiver, const std::string& state);

    std::string state() const;

    void collect(const std::shared_ptr<const IncidentList>& list, Time now);
    /// One at a time: report() must follow.
    std::optional<Message> takeDue(Time now);
    void report(const Message& message, const Result<>& outcome, Time now);

    /// Of the last attempt.
    const QString& error() const { return m_error; }
    qsizetype waiting() const { return std::ssize(m_waiting); }

private:
    struct Told
    {
        int times = 0;
        Time at;
        Severity worst{};
        /// None if it was not firing.
        std::optional<Severity> severity;
        qsizetype members = 0;
    };

    bool isAlertmanager() const { return m_receiver.type == Receiver::Type::Alertmanager; }
    qint64 markOf(const Incident& incident) const
    {
        return isAlertmanager() ? incident.marks.changed : incident.marks.news;
    }
    bool isMoot(const Incident& incident, bool isOpening) const;
    bool isHeldBack(const Incident& incident, Time now) const;

    Receiver m_receiver;
    std::optional<qint64> m_mark;
    /// Whether each has opened, or opened again.
    std::map<IncidentId, bool> m_waiting;
    std::shared_ptr<const IncidentList> m_list;
    std::map<IncidentId, Told> m_told;
    Time m_notBefore;
    Time m_refreshedAt;
    bool m_isSending = false;
    int m_failures = 0;
    QString m_error;
};

} // namespace rackglass
