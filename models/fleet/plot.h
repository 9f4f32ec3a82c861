#pragma once

#include "models/fleet/history.h"
#include "models/fleet/selection.h"
#include "models/fleet/time_span.h"

namespace rackglass {

/// One reading of one device over time, thinned to what a chart has room for. No peak is lost by that.
struct Plot
{
    struct Point
    {
        Time time;
        double low = 0;
        double high = 0;
    };
    /// Points with no outage between them, oldest first.
    using Run = std::vector<Point>;

    Channel channel{};
    TimeSpan span;
    std::vector<Run> runs;
    /// The lowest and highest of the node's other devices.
    std::vector<Run> siblings;
    std::optional<double> last;
    std::optional<double> limit;
    /// Takes in every point and the limit.
    Scale scale;

    QString title() const;
    QString unit() const;
    QString inWords(double value) const;
    /// The point at that time, unless it falls in an outage.
    const Point* pointAt(Time time) const;
};

/// One that takes in every point and the limit, in four round steps.
Scale scaleFor(const Plot& plot);

struct PlotRequest
{
    Place place;
    /// Only this card's readings, whatever else has been in the slot.
    quint16 cardTag = 0;
    Limits limits;
    std::vector<Channel> channels;
    TimeSpan span;
    int points = 0;
};

/// One for each channel. Reads the disk.
Result<std::vector<Plot>> plotsOf(const History& history, const PlotRequest& request);

/// The last round minutes of their span that take in all their readings.
TimeSpan spanWithReadings(std::span<const Plot> plots);

QString titleOf(Channel channel);

} // namespace rackglass
