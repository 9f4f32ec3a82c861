#include "models/fleet/timeline.h"

namespace rackglass {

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

    const int fold = timeline.fold = (places + most.height() - 1) / most.height();
    timeline.lines = (places + fold - 1) / fold;
    timeline.columns = most.width();
    timeline.spots.resize(size_t(timeline.lines) * size_t(timeline.columns));
    for (const FleetView::Group& group : view.groups)
        timeline.groups.push_back({firstPlaces[group.firstRow] / fold, group.name});
    for (int row = 0; row < names.size(); ++row)
        timeline.nodes.push_back({firstPlaces[row] / fold, names[row]});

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
        for (int column = from; cell.state != CellState::NoSlot && column <= std::max(std::min(until, reach), from);
             ++column) {
            Spot& spot = timeline.spots[(size_t(place / fold) * size_t(timeline.columns)) + size_t(column)];
            if (spot.place < 0 || Spot{cell}.outranks(spot))
                spot = {cell, place};
        }
    };
    const auto visit = [&](int node, const Sample& sample) {
        const int from = columnOf(sample.time);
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
    return view.snapshot->history
        ->scan(names, span.from, span.to, isLarge ? History::Detail::Thinned : History::Detail::Finest, visit)
        .map([&] {
            for (int place = 0; place < places; ++place)
                draw(place, timeline.columns - 1);
            return std::move(timeline);
        });
}

} // namespace rackglass
