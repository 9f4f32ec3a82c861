#pragma once

#include "models/launch/catalog.h"
#include "models/launch/job_report.h"
#include "models/launch/site.h"

namespace rackglass {

/// This account's jobs on some nodes, as the nodes have them.
struct JobCensus
{
    /// It concludes the runs of those that have ended. `done` is called once, later, unless `context` is destroyed
    /// first.
    static void take(const std::vector<Site>& sites, const std::shared_ptr<const Catalog>& catalog, QObject* context,
                     std::function<void(const JobCensus&)> done);

    /// Those that have not ended, and if asked also each node's latest.
    std::vector<JobOnNode> current(bool withLatest) const;

    /// By node, then oldest first.
    std::vector<JobOnNode> jobs;
    /// Of the nodes that could not be asked.
    QMap<QString, QString> problems;
};

} // namespace rackglass
