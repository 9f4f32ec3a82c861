#include "models/launch/plan.h"

#include <QRegularExpression>

#include <algorithm>

namespace rackglass {

LaunchCheck::Level Plan::level() const
{
    return checks.empty() ? LaunchCheck::Level::Unknown : std::ranges::max(checks, {}, &LaunchCheck::level).level;
}

QString Plan::refusal(bool overrides) const
{
    const auto failed = std::ranges::find(checks, LaunchCheck::Level::Failure, &LaunchCheck::level);
    return !obstacle.isEmpty() || overrides || failed == checks.end() ? obstacle : failed->text;
}

bool Plan::isCoveredBy(const Plan& reviewed) const
{
    // Without their figures, which change from one look to the next.
    const auto failuresOf = [](const Plan& plan) {
        static const QRegularExpression figures(QStringLiteral(R"((?<![#\d])\d[\d.,]*)"));
        QStringList failures;
        for (const LaunchCheck& check : plan.checks) {
            if (check.level == CheckLevel::Failure)
                failures << check.subject + QString(check.text).remove(figures);
        }
        failures.sort();
        return failures;
    };
    return commands == reviewed.commands && std::ranges::includes(failuresOf(reviewed), failuresOf(*this));
}

} // namespace rackglass
