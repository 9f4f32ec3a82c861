#include "models/core/clock.h"

#include "models/core/text.h"

#include <QRegularExpression>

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

std::optional<Duration> parseDuration(const QString& text)
{
    static const QRegularExpression parts(
        uR"(\A(?:(\d{1,4}(?:\.\d+)?)d)?(?:(\d{1,5}(?:\.\d+)?)h)?(?:(\d{1,6})m(?:in)?)?(?:(\d{1,8})s)?\z)"_s);
    const auto match = parts.match(text.toLower().remove(u' '));
    const auto part = [&match](int number) { return match.capturedView(number).toDouble(); };
    const Duration total = fromSeconds((part(1) * 86400) + (part(2) * 3600) + (part(3) * 60) + part(4));
    return total > 0s ? std::optional(total) : std::nullopt;
}

} // namespace rackglass
