#pragma once

#include "models/fleet/details.h"
#include "models/fleet/incident.h"
#include "models/fleet/plot.h"

namespace rackglass {

/// What a page, or a file of evidence, is about.
struct Subject
{
    QString node;
    /// None for the node as a whole.
    std::optional<int> slot;
    /// If given, it leads, and it is about that incident's card even if another is in the slot now.
    IncidentPointer incident;

    static Subject of(const IncidentPointer& incident) { return {incident->node, incident->slot, incident}; }
};

/// All that is known about one device or node, but for its readings over time. It is plain text.
struct Dossier
{
    /// What is wrong, since when, and what to do.
    struct Verdict
    {
        Health health = Health::Unknown;
        QString headline;
        QString when;
        /// The other faults and signs.
        QString also;
        QString next;
    };

    /// `older` are the card's incidents from the store, which may go further back than the snapshot's.
    static Dossier of(const Snapshot& snapshot, const Subject& subject, Time now,
                      std::span<const IncidentPointer> older = {});

    /// For a device. The last chart is the one that says most about its fault.
    PlotRequest plotRequest(TimeSpan span, int points) const;

    Subject subject;
    QString title;
    QString subtitle;
    QString cardKey;
    Limits limits;
    std::vector<Channel> unexported;
    /// The incident that the verdict is about.
    IncidentPointer focus;
    Verdict verdict;
    /// Newest first, as is the story.
    std::vector<IncidentPointer> record;
    std::vector<Event> story;
    std::vector<Details::Fact> identity;
    /// The value is empty where it is not exported.
    std::vector<Details::Fact> counters;
    /// dcgm-exporter would export more with our counters file.
    bool wantsCountersFile = false;
};

} // namespace rackglass
