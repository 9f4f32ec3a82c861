#pragma once

#include "models/fleet/layer.h"
#include "models/fleet/selection.h"

namespace rackglass {

/// The past readings that charts draw. Safe to call from any thread.
class History
{
public:
    struct Point
    {
        Time time;
        double value = 0;
    };
    /// Readings with no outage between them, oldest first.
    using Run = std::vector<Point>;

    virtual ~History() = default;
    virtual std::vector<Run> runs(const Place& place, Layer layer) const = 0;
};

} // namespace rackglass
