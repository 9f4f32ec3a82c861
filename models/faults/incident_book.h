#pragma once

#include "models/core/result.h"
#include "models/faults/kernel_log.h"
#include "models/fleet/diagnosis.h"
#include "models/fleet/incident.h"

#include <QHash>

#include <map>
#include <set>

namespace rackglass {

/// Folds faults into incidents, and keeps what operators have done about them. It does no I/O.
class IncidentBook
{
public:
    /// Whether a fault that a node lacks is known to be gone.
    enum class Sight : quint8 { Whole, Partial };

    /// What must be stored.
    struct Unsaved
    {
        std::vector<IncidentPointer> incidents;
        std::optional<std::vector<Silence>> silences;
    };

    /// As stored, by this process or another.
    void restore(IncidentPointer incident);
    void restore(std::vector<Silence> silences);

    /// Call settle() once all the nodes that have changed have been observed.
    void observe(const Node& node, Time now, Sight sight = Sight::Whole);
    /// Before observing it: moves here the incidents that its cards had on nodes that are not in `snapshot`.
    void rehome(const Node& node, const Snapshot& snapshot);
    /// Closes the incidents of nodes that are not in `snapshot`.
    void forgetOthers(const Snapshot& snapshot, Time now);
    Result<> apply(const IncidentAction& action, const QString& author, Time now);
    /// Puts the lines of a node's kernel log that are past `cursor` into its incidents, or into new ones.
    void merge(const Node& node, const KernelLog& log, LogCursor& cursor, Time now);
    /// Opens an incident for what a diagnostic has found so far, and ends those that it has put to rest.
    void merge(const Node& node, const NodeDiagnosis& diagnosis, Time now);
    /// Says so in the node's critical incidents, once.
    void noteUnreadLog(const QString& node, const QString& why, Time now);
    void settle(Time now);

    /// Whether that fault of that node is in an incident.
    bool knows(const Node& node, const Fault& fault) const { return holderOf(node, fault) != nullptr; }
    /// Those that only its kernel log or a diagnostic has shown.
    std::vector<Fault> unpolledFaultsOf(const Node& node) const;
    /// The node as operators see it: each fault names its incident, and what they have silenced or resolved is no
    /// alarm.
    NodePointer annotate(NodePointer node, Time now) const;
    /// The same object until something changes.
    std::shared_ptr<const IncidentList> list();

    Unsaved unsaved() const;
    void markSaved();

private:
    /// A fault that comes back this soon is the same incident.
    static constexpr Duration flapWindow = 30min;

    /// From least to most worth telling.
    enum class Weight : quint8 { Wording, Unreported, Change, News };

    /// A fault that is in no incident yet, and that other nodes may share.
    struct Newcomer
    {
        /// What it would be by itself.
        Incident alone;
        /// The one that it would reopen instead, or 0.
        IncidentId earlier = 0;

        const Fault& fault() const { return alone.symptoms.front().fault; }
    };

    // incident_book.cpp
    Incident& edit(IncidentId id, Weight weight);
    Incident& open(Incident incident, Time now);
    void reopen(Incident& incident, const QString& why, Time now);
    void resolve(Incident& incident, const QString& why, Time now);
    void settleSilences(Time now);
    void finish(Incident& incident, const Weight& weight, qint64 mark, Time now);
    const Incident* holderOf(const Node& node, const Fault& fault) const;
    std::vector<IncidentId> idsAt(const QString& node) const;
    void index(const Incident& incident);
    bool isSilenced(const QString& node, const Labels& labels, const QString& model, Time now) const;
    bool isSilenced(const Incident& incident, Time now) const;

    // incident_folding.cpp
    void follow(IncidentId id, const Node& node, Time now);

    void admit(const Newcomer& newcomer, Time now);
    void update(IncidentId id, size_t number, const Fault& fault, Time now);
    void add(IncidentId id, const Fault& fault, Time now);
    const Incident* relativeOf(const Node& node, const Fault& fault, Time now) const;
    void clear(IncidentId id, size_t number, Time now);
    static Incident incidentFor(const Node& node, const Fault& fault, Time now);

    static Event onsetOf(const Fault& fault, Time now);
    static void endAll(Incident& incident, Time now);

    // logged_incidents.cpp
    void mergeEntry(const Node& node, const KernelLog& log, LogEntry entry, Time now);
    void attach(IncidentId id, const LogEntry& entry, bool stands, Time now);
    void endLoggedBeforeResets(const Node& node, const KernelLog& log, Time now);

    // diagnosed_incidents.cpp
    /// The one that stands for that card, or without one for the node; 0 if there is none.
    IncidentId diagnosedAt(const Node& node, const Device* device) const;
    void noteFinding(const Node& node, const Fault& fault, const Retest& retest, Time now);
    void noteRetests(IncidentId id, const std::function<bool(const Retest&)>& isMet, Time now);

    // shared_incidents.cpp
    /// Whether that fault of a member is what the incident's members have in common.
    static bool isPartOf(const Incident& shared, const Fault& fault);
    void followMember(IncidentId id, const Node& node, Time now);
    void gatherNewcomers(Time now);
    void gather(std::span<const Newcomer> alike, Time now);
    void share(std::vector<Newcomer> members, const std::vector<IncidentPointer>& singles, Time now);
    void join(IncidentId id, const Newcomer& newcomer, Time now);

    /// Published ones are never changed; edit() makes a copy.
    std::map<IncidentId, IncidentPointer> m_incidents;
    std::map<IncidentId, std::pair<std::shared_ptr<Incident>, Weight>> m_edited;
    /// Of incidents that a node's faults may still belong to.
    QHash<QString, std::set<IncidentId>> m_idsByNode;
    QMultiHash<QString, IncidentId> m_idsByCard;
    std::vector<Newcomer> m_newcomers;
    std::vector<Silence> m_silences;
    /// What a silence can name of a node in a shared incident.
    struct Member
    {
        Labels labels;
        QString model;

        bool operator==(const Member&) const = default;
    };
    QHash<QString, Member> m_members;
    IncidentId m_highestId = 0;
    qint64 m_mark = 0;
    std::shared_ptr<const IncidentList> m_list;

    std::set<IncidentId> m_unsaved;
    /// Changed only in their wording or last time, which can wait.
    std::set<IncidentId> m_reworded;
    Time m_rewordedSavedAt;
    bool m_areSilencesUnsaved = false;
    bool m_haveSilencesChanged = false;
};

} // namespace rackglass
