#pragma once

#include "models/core/clock.h"

#include <atomic>

namespace rackglass::test {

class ManualClock : public Clock
{
public:
    Time now() const override { return m_now; }
    void advance(Duration duration) { m_now = now() + duration; }

private:
    std::atomic<Time> m_now = Time(std::chrono::years(57));
};

} // namespace rackglass::test
