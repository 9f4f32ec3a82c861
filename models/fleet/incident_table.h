#pragma once

#include "models/fleet/incident.h"

namespace rackglass {

/// Incidents as the Faults page lists them.
struct IncidentTable
{
    enum class Column : quint8 { Severity, Place, Summary, Count, First, Last, Times, State };
    static constexpr int columnCount = int(Column::State) + 1;

    struct Query
    {
        enum class Show : quint8 { Open, Resolved, All };

        Show show{};
        Severity least{};
        /// Every word must be in its place, text, labels, card or notes.
        QString search;
        Column order{};
        bool isDescending = true;
    };

    struct Row
    {
        IncidentPointer incident;
        QString place;
        int times = 1;
    };

    static IncidentTable of(const IncidentList& list, const Query& query);
    static QString heading(Column column);
    static QString text(const Row& row, Column column, Time now);

    std::vector<Row> rows;
};

} // namespace rackglass
