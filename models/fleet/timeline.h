#pragma once

#include "models/fleet/fleet_view.h"
#include "models/fleet/plot.h"

#include <QSize>

#include <atomic>

namespace rackglass {

/// The devices of a view against time. Where several share a line, or several readings a column, the highest shows.
struct Timeline
{
    struct Spot
    {
        Cell cell;
        /// Which of `places` has that value.
        int place = -1;
    };

    struct Label
    {
        int line = 0;
        QString text;
    };

    /// Reads the disk, and gives up once `cancelled` is set.
    static Result<Timeline> build(const FleetView& view, TimeSpan span, QSize most, const std::atomic<bool>& cancelled);

    const Spot& at(int line, int column) const { return spots[(size_t(line) * size_t(columns)) + size_t(column)]; }

    int lineOf(int place) const { return int(qint64(place) * lines / std::ssize(places)); }

    /// What was asked for, less the time before anything was recorded.
    TimeSpan span;
    Layer layer{};
    Scale scale;

    int lines = 0;
    int columns = 0;
    std::vector<Place> places;
    std::vector<Spot> spots;
    /// Where each group and each node begins.
    std::vector<Label> groups, nodes;
};

} // namespace rackglass
