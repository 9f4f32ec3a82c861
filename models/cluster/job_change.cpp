#include "models/cluster/job_change.h"

#include "models/cluster/site_change.h"

#include <QRandomGenerator>

namespace rackglass {

void startJob(const Site& site, const JobPlan& plan, const QString& password, QObject* context,
              std::function<void(const JobStart&)> done)
{
    Job job = plan.job;
    job.started = site.clock->now();
    job.attempt =
        u"%1-%2"_s.arg(job.started.time_since_epoch().count()).arg(QRandomGenerator::system()->generate(), 0, 36);
    NodeChange change{
        .node = site.node,
        .title = job.title,
        .commands = plan.commands,
        .parameters = {{u"id"_s, job.id},
                       {u"attempt"_s, job.attempt},
                       {u"record"_s, QString::fromLatin1(QByteArray::fromStdString(job.encode()).toBase64())},
                       {u"keeper"_s, remoteScript(u"job_keeper"_s)},
                       {u"seen"_s, plan.seen.join(u' ')},
                       {u"password"_s, plan.needsPassword ? password : QString()}},
        .deadline = longestJobStart - 30s,
        .harness = remoteScript(u"server_common"_s) + remoteScript(u"job_start"_s),
        .job = job};
    QStringList steps;
    for (const auto& [number, script, usesSudo, isUninterruptible] : plan.steps) {
        steps << u"%1:%2%3"_s.arg(QString::number(number), isUninterruptible ? u"whole"_s : u"leashed"_s,
                                  usesSudo ? u"-sudo"_s : QString());
        change.parameters.insert(u"script_%1"_s.arg(number), script);
    }
    change.parameters.insert(u"steps"_s, steps.join(u' '));
    changeSite(site, change, context, [job, done = std::move(done)](const RemoteOutcome& outcome) {
        using enum JobStart::Outcome;
        done({outcome.mayHaveSucceeded() ? Started
              : outcome.status == 75     ? Overtaken
              : outcome.status == 77     ? SudoRefused
                                         : Failed,
              !outcome.failure, job, problemOf(outcome)});
    });
}

void cancelJob(const Site& site, const Job& job, QObject* context, std::function<void(const Result<>&)> done)
{
    changeSiteIfAllowed(site,
                        {.node = site.node,
                         .title = u"Cancel "_s + job.id,
                         .commands = u"cancel_job "_s + shellQuoted(job.attempt),
                         .harness = remoteScript(u"server_common"_s) + uR"(eval "$commands")"_s},
                        context, std::move(done));
}

} // namespace rackglass
