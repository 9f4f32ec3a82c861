#include "models/fleet/timeline.h"

namespace rackglass {

namespace {

void dropColumns(Timeline& timeline, int count)
{
    size_t position = 0;
    std::erase_if(timeline.spots,
                  [&](const Timeline::Spot&) { return std::cmp_less(position++ % size_t(timeline.columns), count); });
    timeline.span.from = timeline.span.at(double(count) / timeline.columns);
    timeline.columns -= count;
}

} // namespace

Result<Timeline> Timeline::build(const FleetView& view, TimeSpan span, QSize most, const std::atomic<bool>& cancelled)
{
    Timeline timeline{.span = span, .layer = view.layer, .scale = view.scale};
    QStringList names;
    std::vector<int> firstPlaces;
    for (int row = 0; row < std::ssize(view.rows); ++row) {
        names << view.rows[row].node->name;
        firstPlaces.push_back(int(timeline.places.size()));
        const auto cells = view.cellsOf(row);
        for (int slot = 0; slot < std::ssize(cells); ++slot) {
            if (cells[slot].state > CellState::FilteredOut)
                timeline.places.push_back({names.back(), slot});
        }
    }
    const int places = int(timeline.places.size());
    firstPlaces.push_back(places);
    if (places == 0 || !view.snapshot->history)
        return timeline;

    timeline.lines = std::min(places, most.height());
    timeline.columns = most.width();
    timeline.spots.resize(size_t(timeline.lines) * size_t(timeline.columns));
    for (const FleetView::Group& group : view.groups)
        timeline.groups.push_back({timeline.lineOf(firstPlaces[group.firstRow]), group.name});
    for (int row = 0; row < names.size(); ++row)
        timeline.nodes.push_back({timeline.lineOf(firstPlaces[row]), names[row]});

    // A sample is drawn when the next comes, since only that tells how far it reaches.
    struct Pending
    {
        Cell cell;
        int from = 0;
        int until = 0;
    };
    std::vector<Pending> pending(timeline.places.size());
    const auto columnOf = [&](Time time) {
        return std::clamp(int(span.fractionOf(time) * timeline.columns), 0, timeline.columns - 1);
    };
    const auto draw = [&](int place, int until) {
        const auto& [cell, from, reach] = pending[size_t(place)];
        const auto line = size_t(timeline.lineOf(place));
        for (int column = from; cell.state != CellState::NoSlot && column <= std::max(std::min(until, reach), from);
             ++column) {
            Spot& spot = timeline.spots[(line * size_t(timeline.columns)) + size_t(column)];
            if (spot.place < 0 || cell.outranks(spot.cell))
                spot = {cell, place};
        }
    };
    int firstColumn = timeline.columns * 19 / 20;
    const auto visit = [&](int node, const Sample& sample) {
        const int from = columnOf(sample.time);
        firstColumn = std::min(firstColumn, from);
        const int until = columnOf(sample.time + sample.lasts - 1ms);
        for (int place = firstPlaces[node]; place < firstPlaces[node + 1]; ++place) {
            draw(place, from - 1);
            const int slot = timeline.places[place].slot;
            Cell cell{.state = sample.state == NodeState::Down ? CellState::NoAnswer : CellState::NotExported};
            if (slot < sample.width() && sample.high(slot).exists()) {
                const StoredDevice& stored = sample.high(slot);
                const auto value = stored.valueOn(view.layer);
                cell = {float(value.value_or(0)), stateOfCell(stored.state(), value.has_value()), stored.health()};
            }
            pending[size_t(place)] = {cell, from, until};
        }
        return !cancelled;
    };
    // Reading every sample of a long span, or of a vast fleet, would take longer than anyone waits.
    const bool isLarge = span.length() >= 12h || span.length() * places > 6h * 2048;
    const History::Need need{.detail = isLarge ? History::Detail::Thinned : History::Detail::Finest,
                             .step = span.length() / timeline.columns,
                             .channels = {channelOf(view.layer)},
                             .isRough = true,
                             .cancelled = &cancelled};
    return view.snapshot->history->scan(names, span.from, span.to, need, visit).transform([&] {
        for (int place = 0; place < places; ++place)
            draw(place, timeline.columns - 1);
        dropColumns(timeline, firstColumn);
        return std::move(timeline);
    });
}

} // namespace rackglass
