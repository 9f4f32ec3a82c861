#pragma once

#include "models/launch/parameter.h"

#include <vector>

namespace rackglass {

/// The part of a recipe that makes it a job: steps that end. docs/recipes.md describes each field.
struct JobRecipe
{
    enum class Kind : quint8 { Monitoring, Setup, Workload };

    struct Step
    {
        /// A step for Docker runs as root only where the account may not use that.
        enum class User : quint8 { Account, Docker, Root };

        QString title;
        /// For sh -e.
        QString script;
        User user{};
        /// A variable that must not be empty, or the step is left out.
        QString condition;
        /// It is run again when the job is resumed.
        bool isRepeated = false;
    };

    bool hasStepFor(Step::User user) const { return std::ranges::count(steps, user, &Step::user) > 0; }

    Kind kind = Kind::Workload;
    QString summary;
    QString consent;
    /// Programs that the node must have.
    QStringList needs;
    /// What goes before each step's script.
    QString helpers;
    /// Variables beside the parameters, among them the text of files.
    Values values;
    std::vector<Step> steps;
};

template <>
struct Names<JobRecipe::Kind>
{
    static constexpr std::array values{"monitoring", "setup", "workload"};
};

template <>
struct Names<JobRecipe::Step::User>
{
    static constexpr std::array values{"account", "docker", "root"};
};

} // namespace rackglass
