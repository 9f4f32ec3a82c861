#pragma once

#include "models/fleet/incident.h"

#include <string>

namespace rackglass {

/// What one receiver is told at one time, and the forms in which it is told.
struct Message
{
    struct Item
    {
        IncidentPointer incident;
        bool isOpening = false;
        /// Its severity has not changed since the receiver last heard of it.
        bool isRepeat = false;
    };

    /// One made-up incident that says it is a test.
    static Message test(const QString& cluster, Time now);

    QString cluster;
    bool isTest = false;
    Time time;
    Severity least{};
    /// Worst first.
    std::vector<Item> items;
    std::shared_ptr<const IncidentList> list;

    /// "training-a: 2 critical, 1 resolved".
    QString headline() const;
    /// One for each of the first few incidents.
    QStringList lines() const;
    bool isCritical() const;

    std::string asWebhook() const;
    std::string asSlack() const;
    std::string asAlertmanager() const;
};

} // namespace rackglass
