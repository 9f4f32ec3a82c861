#pragma once

#include "models/launch/launch_check.h"

#include <QStringList>

namespace rackglass {

/// What would be run on a node, and whether it should. The preview, a dry run and the run itself all go by one.
struct Plan
{
    LaunchCheck::Level level() const;
    /// Its obstacle, or else the first check that has failed, unless those are overridden. Empty if it may run.
    QString refusal(bool overrides) const;
    /// Whether whoever agreed to `reviewed` has agreed to this.
    bool isCoveredBy(const Plan& reviewed) const;

    /// Why it cannot be run at all; empty if it can.
    QString obstacle;
    /// The same runs already, so there is nothing to do.
    bool isRunning = false;
    LaunchChecks checks;
    /// What the user has to agree to.
    QStringList consents;
    QString commands;
};

} // namespace rackglass
