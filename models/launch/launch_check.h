#pragma once

#include "models/core/names.h"

#include <QMap>

namespace rackglass {

/// A job that would mend something.
struct Remedy
{
    /// Its recipe; empty for none.
    QString job;
    QMap<QString, QString> values;
};

/// One line of a preflight.
struct LaunchCheck
{
    /// From best to worst.
    enum class Level : quint8 { Pass, Unknown, Warning, Failure };

    Level level{};
    QString subject;
    QString text;
    /// What to change.
    QString advice;
    Remedy remedy;
};

using CheckLevel = LaunchCheck::Level;

template <>
struct Names<LaunchCheck::Level>
{
    static constexpr std::array values{"pass", "unknown", "warning", "failure"};
};

using LaunchChecks = std::vector<LaunchCheck>;

} // namespace rackglass
