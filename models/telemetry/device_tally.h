#pragma once

#include "models/telemetry/scrape_plan.h"

namespace rackglass {

/// Turns all the rows about one board into one device.
///
/// A board's temperature and power are repeated for each slice, pod and job, so the highest stands for all and nothing
/// is summed. Only what a slice has to itself is added up: its memory, and its share of the work.
class DeviceTally
{
public:
    explicit DeviceTally(const Board& board);

    /// `value` is NaN where the row has none.
    void add(const ScrapePlan::Row& row, double value);
    Device finish();

private:
    /// Keeps, for each metric, the highest value among the most trusted rows.
    struct Best
    {
        Best() { ranks.fill(std::numeric_limits<int>::max()); }
        void offer(Metric metric, double value, int rank);

        Readings readings;
        std::array<int, metricCount> ranks{};
    };

    void addXid(double code, double count, bool isWindow);
    void addUpSlices();

    Device m_device;
    Best m_board;
    std::vector<Best> m_slices;
};

} // namespace rackglass
