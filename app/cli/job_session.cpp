#include "app/cli/job_session.h"

#include "app/cli/console.h"
#include "app/cli/waiting.h"
#include "models/cluster/job_batch.h"
#include "models/core/files.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/launch/job_report.h"
#include "models/launch/server_report.h"

#include <iostream>

namespace rackglass::cli {

namespace {

void printChecks(const JobBatch& batch)
{
    for (const auto& [nodes, first] : batch.groups()) {
        if (batch.entries().size() > 1 && !first->plan.checks.empty())
            std::cerr << format::someOf(nodes, 20).toStdString() << '\n';
        std::cerr << checksAsText(first->plan, nodes.join(u',')).toStdString();
    }
}

/// So that a command that is suggested reaches the same machines.
QString optionsFor(const SourceChoice& source)
{
    const SshSettings& ssh = source.config.ssh;
    QString text;
    for (const auto& [option, value] : {std::pair{u"cluster"_s, source.savedName},
                                        {u"nodes"_s, source.config.nodesFile},
                                        {u"via"_s, ssh.via},
                                        {u"ssh-config"_s, ssh.configFile},
                                        {u"ssh-user"_s, ssh.user},
                                        {u"ssh-name"_s, ssh.name},
                                        {u"ssh-port"_s, ssh.port ? QString::number(*ssh.port) : QString()}})
        text += value.isEmpty() ? QString() : u" --%1 %2"_s.arg(option, shellQuoted(value));
    return text;
}

/// By node.
QMap<QString, QString> refusalsIn(const JobBatch& batch, bool overrides)
{
    QMap<QString, QString> refusals;
    for (const JobBatch::Entry& entry : batch.entries()) {
        const QString why = entry.problem.isEmpty() ? entry.plan.refusal(overrides) : entry.problem;
        if (entry.stage != JobBatch::Entry::Stage::Started && !why.isEmpty())
            refusals.insert(entry.site.node, entry.problem.isEmpty() && entry.plan.obstacle.isEmpty()
                                                 ? u"a check has failed. --force overrides it"_s
                                                 : why);
    }
    return refusals;
}

int printDryRuns(const JobBatch& batch, const LaunchManner& manner)
{
    std::vector<std::pair<QString, JobPlan>> plans;
    plans.reserve(batch.entries().size());
    for (const JobBatch::Entry& entry : batch.entries())
        plans.emplace_back(entry.site.node, entry.plan);
    print(manner.asJson ? jobPlansAsJson(plans) : batch.commands().toStdString() + '\n');
    const auto refusals = refusalsIn(batch, manner.overrides);
    for (const auto [node, why] : refusals.asKeyValueRange())
        warn(node + u": "_s + why);
    return refusals.isEmpty() ? 0 : exitFailure;
}

/// Returns sudo's password, which is empty where none is needed.
Result<QString> askToStart(const JobBatch& batch, const LaunchCommand& command, const TerminalSignIn& signIn)
{
    const LaunchManner& manner = command.manner;
    QStringList nodes;
    bool isGrave = false;
    for (const JobBatch::Entry* entry : batch.startable(manner.overrides)) {
        isGrave |= !entry->plan.consents.isEmpty();
        if (!entry->plan.isRunning)
            nodes << entry->site.node;
    }
    if (!nodes.isEmpty() && (isGrave || !manner.isConfirmed))
        std::cerr << '\n' << batch.commands().toStdString() << "\n\n";
    const qsizetype skipped = std::ssize(batch.entries()) - std::ssize(batch.startable(manner.overrides));
    const QString question = u"Run this on %1%2?"_s.arg(
        format::someOf(nodes), skipped > 0 ? u", and skip "_s + format::count(skipped, u"node") : QString());
    if (!nodes.isEmpty() && !manner.isConfirmed && !signIn.confirm(question))
        return failure(signIn.canAsk() ? u"Nothing was done"_s : u"Add --yes to run this"_s);
    if (!batch.needsPassword(manner.overrides))
        return QString();
    if (!command.passwordFile.isEmpty())
        return readSecretFile(command.passwordFile);
    const auto typed = signIn.askSecret(u"Your password for sudo on %1:"_s.arg(format::someOf(nodes)));
    return typed ? Result<QString>(*typed)
                 : failure(signIn.canAsk() ? u"Nothing was done"_s
                                           : u"sudo wants a password. Give it with --sudo-password-file"_s);
}

} // namespace

int runJobFromTerminal(const std::vector<Site>& sites, const LaunchRequest& request, const LaunchCommand& command,
                       const TerminalSignIn& signIn)
{
    const LaunchManner& manner = command.manner;
    JobBatch batch(sites, request);
    const auto isIdle = [&batch] { return !batch.isBusy(); };
    if (!waitUntil(batch, isIdle))
        return exitFailure;
    printChecks(batch);
    if (manner.isDryRun)
        return printDryRuns(batch, manner);

    JobWatches watches;
    QObject::connect(&batch, &JobBatch::started, [&](const Site& site, const Job& job) {
        watches.push_back(std::make_unique<JobWatch>(site, request.recipe, job, true));
    });
    if (const auto password = askToStart(batch, command, signIn))
        batch.start(manner.overrides, *password);
    else
        return fail(password.error());
    if (!waitUntil(batch, isIdle))
        return fail(u"It may have been started on some nodes, as `rackglass jobs` will show"_s);
    if (!manner.detaches)
        followJobs(watches);
    return reportJobs(watches, refusalsIn(batch, manner.overrides), manner.detaches, command.node.source,
                      manner.asJson);
}

void followJobs(const JobWatches& watches)
{
    const QObject context;
    const auto areFinished = [&watches] { return std::ranges::all_of(watches, &JobWatch::isFinished); };
    for (const auto& each : watches) {
        const auto tell = [&, watch = each.get(), told = QString(), printed = qint64(0)]() mutable {
            const bool isAlone = watches.size() == 1;
            for (const QString& line :
                 isAlone ? watch->log().linesAfter(std::exchange(printed, watch->log().lineCount())) : QStringList())
                std::cerr << line.toStdString() << '\n';
            const QString news = !watch->problem().isEmpty()
                                     ? watch->problem() + u". The job goes on by itself, and the node is asked again"_s
                                 : isAlone ? QString()
                                           : stateInWords(watch->job());
            if (std::exchange(told, news) != news && !news.isEmpty() && !watch->isFinished())
                warn(watch->site().node + u": "_s + news);
            if (areFinished())
                QCoreApplication::exit();
        };
        QObject::connect(each.get(), &JobWatch::changed, &context, tell);
    }
    if (!areFinished())
        QCoreApplication::exec();
}

int listJobs(const JobCensus& census, bool asJson)
{
    print(asJson ? jobsAsJson(census.jobs, census.problems)
                 : jobsAsText(census.jobs, systemClock().now()).toStdString());
    for (const auto [node, problem] : census.problems.asKeyValueRange())
        warn(node + u": "_s + problem);
    return census.problems.isEmpty() ? 0 : exitFailure;
}

int reportJobs(const JobWatches& watches, QMap<QString, QString> problems, bool mayRun, const SourceChoice& source,
               bool asJson)
{
    std::vector<JobOnNode> jobs;
    for (const auto& watch : watches) {
        jobs.push_back({watch->site().node, watch->job()});
        if (!watch->problem().isEmpty())
            problems.insert(watch->site().node, watch->problem());
    }
    std::ranges::stable_sort(jobs, naturalLess, &JobOnNode::node);
    listJobs({jobs, problems}, asJson);

    QStringList running;
    QStringList stopped;
    for (const auto& [node, job] : jobs) {
        if (job.state != Job::State::Succeeded)
            (job.hasEnded() ? stopped : running) << node;
    }
    if (!running.isEmpty())
        warn(u"It goes on. To see it end, or to end it: rackglass jobs %1%2 --follow, or --cancel"_s.arg(
            shellQuoted(running.join(u',')), optionsFor(source)));
    if (!stopped.isEmpty())
        warn(u"To resume it: "_s
             + launchLineFor(stopped.join(u','), std::ranges::find(jobs, stopped.front(), &JobOnNode::node)->job)
             + optionsFor(source));
    return problems.isEmpty() && stopped.isEmpty() && (mayRun || running.isEmpty()) ? 0 : exitFailure;
}

} // namespace rackglass::cli
