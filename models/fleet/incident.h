#pragma once

#include "models/fleet/diagnosis.h"
#include "models/fleet/scope.h"

#include <QMultiHash>

#include <span>

namespace rackglass {

/// "Xid", "Temperature", "No answer".
QString titleOf(FaultKind kind);

/// One fault of an incident, through all its comings and goings.
struct Symptom
{
    static Symptom of(const Fault& fault)
    {
        return {.fault = fault, .seen = fault.count, .worst = fault.severity, .worstSummary = fault.summary};
    }

    /// Its start and count cover the whole incident. Once it has ended, it is as it was at its worst.
    Fault fault;
    /// The rules' own count when it was last seen, so that a higher one is a new event.
    qint64 seen = 0;
    std::optional<Time> endedAt;
    Severity worst{};
    QString worstSummary;
    /// When it was merged, if only the kernel log or a diagnostic knows of it. No poll shows or clears such a fault.
    std::optional<Time> mergedAt;
    /// Of a diagnostic's findings, those that no later run has put to rest.
    std::vector<Retest> retests;

    bool standsUnpolled() const { return mergedAt && !endedAt; }
    /// What a diagnostic has found is ended only by another.
    bool endsWithReset() const { return standsUnpolled() && fault.kind != FaultKind::Diagnostic; }
};

/// A line in an incident's timeline.
struct Event
{
    /// Texts that are stored, and looked for.
    static constexpr QStringView acknowledged = u"Acknowledged";
    static constexpr QStringView resolved = u"Resolved";

    enum class Type : quint8 { Fault, Cleared, Log, Action, Note };

    bool isFault() const { return type == Type::Fault || type == Type::Log; }

    Time time;
    Type type{};
    Severity severity{};
    QString text;
    QString detail;
};

template <>
struct Names<Event::Type>
{
    static constexpr std::array values{"fault", "cleared", "log", "action", "note"};
};

/// Related faults of one card, a fault of one node, or the same fault of many nodes at once.
struct Incident
{
    /// Where it stands in the store's order of changes.
    struct Marks
    {
        qint64 opened = 0;
        /// Something that is worth an alert.
        qint64 news = 0;
        qint64 changed = 0;
    };

    IncidentId id = 0;
    /// Empty for one of many nodes, or of the whole cluster.
    QString node;
    /// The node's, or those that all its members have.
    Labels labels;
    /// For one of many nodes: each one's Symptom::seen, or 0 once it has recovered.
    QMap<QString, qint64> members;

    std::optional<int> slot;
    int index = 0;
    QString cardKey;
    QString uuid;
    QString model;
    /// The node and the index when it opened, by which Alertmanager knows it.
    QString firstNode;
    int firstIndex = 0;

    /// Never empty.
    std::vector<Symptom> symptoms;
    /// Oldest first.
    std::vector<Event> events;
    bool isAcknowledged = false;
    bool isSilenced = false;
    std::optional<Time> resolvedAt;
    QString resolution;
    /// If it was resolved only because it became part of that one.
    IncidentId foldedInto = 0;
    /// How often it has been opened, not counting a flap.
    int times = 1;
    /// A bit for each severity that it has had.
    quint8 severities = 0;
    Marks marks;

    bool isShared() const { return !members.isEmpty(); }
    bool hasActiveSymptom() const;
    bool awaitsAcknowledging() const { return !resolvedAt && !isAcknowledged; }
    /// That fault is of a device that had none when this shared one was resolved.
    bool hasSpreadTo(const Fault& fault) const
    {
        return isShared() && fault.slot && resolvedAt && fault.since > *resolvedAt;
    }
    bool canBeReopened() const { return !awaitsAcknowledging() && hasActiveSymptom(); }
    /// The fault that it is known by: the worst that lasts, or else the worst that it had.
    const Fault& lead() const;
    Severity severity() const { return lead().severity; }
    Severity peak() const;
    Handling handling() const;
    Time first() const;
    Time last() const;
    /// Of the events of its lead.
    qint64 count() const { return lead().count; }
    QStringList nodes() const
    {
        return isShared() ? members.keys() : node.isEmpty() ? QStringList() : QStringList(node);
    }
    /// Those of its members that have not recovered.
    QStringList affected() const;
    /// "gpu-021 #3", "16 nodes in rack=r03".
    QString place() const;
    QString summary() const;
};

using IncidentPointer = std::shared_ptr<const Incident>;

struct Silence
{
    Scope scope;
    Time until;
    QString reason;
};

class IncidentList
{
public:
    IncidentList() = default;
    IncidentList(std::vector<IncidentPointer> listed, std::vector<Silence> inForce, qint64 highestMark = 0);
    /// All that are open, and the latest of the others, in order of id.
    std::vector<IncidentPointer> incidents;
    std::vector<Silence> silences;
    /// The highest of all marks.
    qint64 mark = 0;

    IncidentPointer find(IncidentId id) const;
    qsizetype openCount() const
    {
        return std::ranges::count_if(incidents, [](const IncidentPointer& each) { return !each->resolvedAt; });
    }
    /// How often the same has happened to the same card, or node, in the 30 days up to this one: 1 the first time.
    int timesOf(const Incident& incident) const;

private:
    /// By card, or else by node or shared labels.
    QMultiHash<QString, const Incident*> m_byPlace;
};

/// "first time in 30 days", "5 times in 30 days".
QString timesInWords(int times);
/// The lead's next step, and what follows from its having happened before.
QString adviceFor(const Incident& incident, int times);

/// What an operator asks for.
struct IncidentAction
{
    enum class Type : quint8 { Acknowledge, Resolve, Reopen, Note, Silence, Unsilence };

    Type type{};
    std::vector<IncidentId> incidents;
    /// A note, or the reason for the action.
    QString text;
    std::vector<Scope> scopes;
    Duration length{};
};

} // namespace rackglass
