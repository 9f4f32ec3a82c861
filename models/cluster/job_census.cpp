#include "models/cluster/job_census.h"

#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/launch/job_listing.h"
#include "models/store/run_store.h"

#include <QtConcurrentRun>

namespace rackglass {

namespace {

Result<std::vector<Job>> jobsIn(const RemoteOutcome& outcome, const QString& store,
                                const std::shared_ptr<const Catalog>& catalog)
{
    return JobListing::of(outcome).transform([&](const JobListing& listing) {
        std::vector<Job> jobs;
        for (const ListedJob& listed : listing.attempts) {
            const RecipePointer recipe = catalog->recipeOf(listed.job.recipe);
            ServerLog log;
            log.append(listed.log, {}, *recipe);
            // If that fails, the next to look tries again.
            if (const Job& job = jobs.emplace_back(listed.explainedBy(log, *recipe)); job.hasEnded())
                std::ignore = saveJobsEnd(store, job, log.lines());
        }
        return jobs;
    });
}

} // namespace

std::vector<JobOnNode> JobCensus::current(bool withLatest) const
{
    std::vector<JobOnNode> found;
    for (auto each = jobs.begin(); each != jobs.end(); ++each) {
        const bool isLatest = each + 1 == jobs.end() || each[1].node != each->node;
        if (!each->job.hasEnded() || (isLatest && withLatest))
            found.push_back(*each);
    }
    return found;
}

void JobCensus::take(const std::vector<Site>& sites, const std::shared_ptr<const Catalog>& catalog, QObject* context,
                     std::function<void(const JobCensus&)> done)
{
    const auto census = std::make_shared<JobCensus>();
    const auto note = [census, awaited = std::make_shared<size_t>(sites.size()),
                       done = std::move(done)](const QString& node, const Result<std::vector<Job>>& jobs) {
        if (!jobs)
            census->problems.insert(node, jobs.error());
        for (const Job& job : jobs.value_or(std::vector<Job>()))
            census->jobs.push_back({node, job});
        if (--*awaited > 0)
            return;
        std::ranges::stable_sort(census->jobs, naturalLess, &JobOnNode::node);
        done(*census);
    };
    RemoteCommand command = JobListing::command({.logBytes = 32 << 10});
    command.isAttended = true;
    // Each open connection is two processes here.
    command.linger = sites.size() > 64 ? 2s : command.linger;
    for (const Site& site : sites) {
        site.gateway->run(site.node, command, context, [=](const RemoteOutcome& outcome) {
            whenReady(QtConcurrent::run(jobsIn, outcome, site.store, catalog), context,
                      std::bind_front(note, site.node));
        });
    }
}

} // namespace rackglass
