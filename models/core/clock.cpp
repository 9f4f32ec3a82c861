#include "models/core/clock.h"

#include <ctime>

namespace rackglass {
namespace {

Duration sinceBoot()
{
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return std::chrono::floor<Duration>(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

class SystemClock : public Clock
{
public:
    Time now() const override { return m_boot + sinceBoot(); }

private:
    Time m_boot = std::chrono::floor<Duration>(std::chrono::system_clock::now()) - sinceBoot();
};

} // namespace

const Clock& systemClock()
{
    static const SystemClock clock;
    return clock;
}

} // namespace rackglass
