#pragma once

#include "models/fleet/history.h"
#include "models/prometheus/census.h"
#include "models/prometheus/node_address.h"

namespace rackglass::prometheus {

/// The queries for a stretch of the past. The server thins it, and folds pods and replicas, so that little is sent.
class HistoryQuery
{
public:
    /// What says which series a thinned reading is of, since thinning drops its name, and that it is the lowest.
    static constexpr std::string_view highLabel = "rackglass_high";
    static constexpr std::string_view lowLabel = "rackglass_low";

    struct Shape
    {
        /// Of the scrapes, and of the answer.
        Duration interval{};
        Duration step{};
        /// Each step has the highest of its readings, and unless it is rough, the lowest too.
        bool isThinned = false;
        bool isRough = false;
        /// Its faults are wanted.
        bool isJudged = false;
    };

    HistoryQuery(const Dialects& dialects, const TextSet& names, const std::vector<Channel>& channels, Shape shape);

    const Shape& shape() const { return m_shape; }
    /// Roughly, in an answer.
    int seriesOfDevice() const;
    /// As few as fit the length of a query. The nodes must all go by one label.
    std::vector<std::string> readingsOf(std::span<const NodeAddress* const> nodes, const std::string& matchers) const;
    /// A blank value is a huge number, and hides the true highest of its step. For the series in `answer` that have
    /// one, the queries that leave such values out. They cost the server more, so they are not the first to be asked.
    std::vector<std::string> repairsOf(const Answer& answer, std::span<const NodeAddress* const> nodes,
                                       const std::string& matchers) const;
    /// Is 0 where an exporter of theirs was down, and 1 where it answered.
    std::string outagesOf(std::span<const NodeAddress* const> nodes, const std::string& matchers) const;

private:
    struct Wanted
    {
        std::string name;
        const SeriesRule* rule = nullptr;
        /// It counts trouble, and only that is of interest.
        bool skipsZeros = false;
        /// Less is worse.
        bool isInverse = false;
    };

    /// With `below`, of the values under that.
    std::string termFor(const Wanted& wanted, bool isLow, std::span<const NodeAddress* const> nodes,
                        const std::string& matchers, std::optional<double> below = {}) const;

    Shape m_shape;
    std::vector<Wanted> m_wanted;
    /// Those that say which device, slice, port or Xid a series is of.
    TextSet m_labels;
};

} // namespace rackglass::prometheus
