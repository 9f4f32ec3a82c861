#include "app/cli/console.h"
#include "app/cli/job_session.h"
#include "app/cli/waiting.h"
#include "models/cluster/job_census.h"
#include "models/cluster/named_nodes.h"
#include "models/core/format.h"

namespace rackglass::cli {

namespace {

int cancelJobs(JobWatches& watches, QMap<QString, QString> problems, const LaunchManner& manner,
               const TerminalSignIn& signIn)
{
    QStringList names;
    for (const auto& watch : watches)
        names << u"%1 of %2 on %3"_s.arg(watch->job().id, watch->job().owner, watch->site().node);
    if (!manner.isConfirmed && !signIn.confirm(u"Cancel %1?"_s.arg(format::someOf(names))))
        return fail(signIn.canAsk() ? u"Nothing was done"_s : u"Add --yes to cancel "_s + format::someOf(names));
    std::erase_if(watches, [&problems](const auto& watch) {
        const auto taken = awaited<Result<>>([&watch](QObject*, const auto& done) {
                               watch->cancel(done);
                           }).value_or(failure(u"interrupted"_s));
        if (!taken)
            problems.insert(watch->site().node, u"it was not cancelled: "_s + taken.error());
        return !taken;
    });
    warn(u"Waiting for the present step to end"_s);
    followJobs(watches);
    JobCensus after{.problems = std::move(problems)};
    for (const auto& watch : watches)
        after.jobs.push_back({watch->site().node, watch->job()});
    return std::max(listJobs(after, manner.asJson),
                    std::ranges::all_of(watches, &JobWatch::isFinished) ? 0 : exitFailure);
}

} // namespace

int run(const JobsCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto catalog = std::make_shared<const Catalog>(Catalog::load());
    auto nodes = NamedNodes::find(command.nodes, command.source.savedName, command.source.config);
    if (!nodes)
        return fail(nodes.error());
    const TerminalSignIn signIn;
    const std::vector sites = nodes->sites(false, signIn.canAsk());
    quitOnSignals();
    const auto census = awaited<JobCensus>(std::bind_front(&JobCensus::take, sites, catalog));
    if (!census)
        return exitFailure;

    if (census->jobs.empty() && census->problems.isEmpty())
        warn(u"This account has run no job there"_s);
    if (!command.follows && !command.cancels)
        return listJobs(*census, command.manner.asJson);
    JobWatches watches;
    for (const auto& [node, job] : census->current(command.follows))
        watches.push_back(std::make_unique<JobWatch>(*std::ranges::find(sites, node, &Site::node),
                                                     catalog->recipeOf(job.recipe), job, true));
    if (watches.empty()) {
        listJobs({.problems = census->problems}, command.manner.asJson);
        return fail(u"There is no job of this account to %1"_s.arg(command.cancels ? u"cancel"_s : u"follow"_s));
    }
    if (command.cancels)
        return cancelJobs(watches, census->problems, command.manner, signIn);
    followJobs(watches);
    return reportJobs(watches, census->problems, false, command.source, command.manner.asJson);
}

} // namespace rackglass::cli
