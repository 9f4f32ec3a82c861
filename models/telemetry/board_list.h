#pragma once

#include "models/telemetry/dialect.h"

namespace rackglass {

struct Board
{
    std::shared_ptr<const Card> card;
    /// Ids and profiles only.
    std::vector<Slice> slices;
};

/// Works out from the labels of one reply which physical boards it describes. Keeps views into the reply.
class BoardList
{
public:
    /// Where a row belongs.
    struct Place
    {
        int board = 0;
        /// -1 for the whole board.
        int slice = -1;
    };

    /// Partitions may each look like a board until finish() folds them.
    static constexpr size_t maxEntries = size_t(8) * maxDevicesPerNode;

    /// None once there are maxEntries.
    std::optional<Place> add(const Dialect& dialect, const exposition::Series& series);
    void setIndex(Place place, double index);

    std::vector<Board> finish();
    /// Translates what add() returned into a place among the finished boards.
    Place finalPlace(Place place) const;

private:
    struct SliceLabels
    {
        std::string_view id, profile;
    };
    struct Entry
    {
        const Dialect* dialect = nullptr;
        std::optional<int> index;
        std::string_view partition, uuid, serial, model, pci, driver;
        std::vector<SliceLabels> slices;
        std::vector<std::pair<std::string_view, std::string_view>> pods;
        std::vector<std::string_view> jobs;
        Place finalPlace;

        bool isPartition() const { return !partition.empty(); }
        Card card() const;
    };

    Entry* entryFor(const Dialect& dialect, const exposition::Series& series);
    Entry* boardOf(const Entry& partition);

    std::vector<Entry> m_entries;
    std::vector<bool> m_isSliced;
};

} // namespace rackglass
