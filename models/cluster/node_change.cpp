#include "models/cluster/node_change.h"

#include "models/core/text.h"
#include "models/core/user.h"
#include "models/core/when_ready.h"
#include "models/inspection/node_facts.h"
#include "models/store/run_store.h"

#include <QtConcurrentRun>

namespace rackglass {
namespace {

QString update(const SlurmNode& slurm, const QStringList& settings)
{
    return shellLine(QStringList{u"scontrol"_s, u"update"_s, u"NodeName="_s + slurm.name} + settings);
}

Run concluded(Run run, const RemoteOutcome& outcome)
{
    run.outcome = outcome.failure       ? (outcome.hasStarted ? Run::Outcome::Unknown : Run::Outcome::Failed)
                  : outcome.status == 0 ? Run::Outcome::Succeeded
                                        : Run::Outcome::Failed;
    run.output = linesWith(outcome.output.right(64 << 10), {});
    if (outcome.failure || outcome.status != 0)
        run.output = (run.output + u'\n'
                      + (outcome.failure ? outcome.failure->message : u"Exit status %1"_s.arg(outcome.status)))
                         .trimmed();
    if (run.job) {
        run.job->state = Job::State::Failed;
        run.job->result = u"It was not started: "_s + run.output.simplified().right(400);
    }
    return run;
}

} // namespace

NodeChange NodeChange::drain(const QString& node, const SlurmNode& slurm, const QString& reason)
{
    return {.node = node,
            .title = u"Drain"_s,
            .commands = update(slurm, {u"State=DRAIN"_s, u"Reason="_s + printable(reason.trimmed(), 400)}),
            .slurmName = slurm.name};
}

NodeChange NodeChange::resume(const QString& node, const SlurmNode& slurm)
{
    return {
        .node = node, .title = u"Resume"_s, .commands = update(slurm, {u"State=RESUME"_s}), .slurmName = slurm.name};
}

QString drainReason(const Incident& incident)
{
    return u"Rackglass incident %1: %2: %3"_s.arg(QString::number(incident.id), incident.place(),
                                                  incident.lead().summary);
}

void askSlurm(Gateway& gateway, const QString& node, QObject* context,
              std::function<void(const Result<SlurmNode>&)> done)
{
    if (const auto target = gateway.targetToChange(node); !target) {
        QMetaObject::invokeMethod(context, std::bind_front(std::move(done), Result<SlurmNode>(failure(target.error()))),
                                  Qt::QueuedConnection);
        return;
    }
    gateway.run(node, {.script = remoteScript(u"slurm"_s), .isAttended = true}, context,
                [done = std::move(done)](const RemoteOutcome& outcome) {
                    done(outcome.failure
                             ? failure(outcome.failure->message)
                             : slurmIn(outcome).value_or(failure(u"Slurm's scontrol is not installed there"_s)));
                });
}

void makeChange(Gateway& gateway, const QString& store, const NodeChange& change, Time now, QObject* context,
                std::function<void(const Result<Run>&)> recorded, const ChangeWatcher& watcher)
{
    const auto begin = [store, change, now, target = gateway.targetToChange(change.node)] {
        return target.and_then([&](const SshTarget& login) {
            return saveRun(store, {0,
                                   now,
                                   userName(),
                                   change.node,
                                   login.toText(),
                                   change.title,
                                   change.commands,
                                   Run::Outcome::Started,
                                   {},
                                   change.job});
        });
    };
    const auto end = [store, context, recorded](const Run& ended) {
        whenReady(QtConcurrent::run(saveRun, store, ended), context, [ended, recorded](const Result<Run>& saved) {
            recorded(saved ? saved
                           : failure(u"its outcome, %1, could not be recorded. %2"_s.arg(nameOf(ended.outcome),
                                                                                         saved.error())));
        });
    };
    whenReady(QtConcurrent::run(begin), context, [=, &gateway, recorded = std::move(recorded)](const Result<Run>& run) {
        recorded(run);
        if (!run)
            return;
        Run cancelled = *run;
        cancelled.outcome = Run::Outcome::Cancelled;
        if (watcher.finished && !watcher.work) {
            end(cancelled);
            return;
        }
        const auto cancelling = watcher.work ? QObject::connect(
                                                   watcher.work, &QObject::destroyed, context, [=] { end(cancelled); },
                                                   Qt::QueuedConnection)
                                             : QMetaObject::Connection();
        RemoteCommand command{run->commands, change.parameters, change.deadline, true};
        if (!change.harness.isEmpty())
            command.parameters.insert(u"commands"_s, std::exchange(command.script, change.harness));
        gateway.run(
            run->node, command, watcher.work ? watcher.work.data() : context,
            [=](const RemoteOutcome& outcome) {
                QObject::disconnect(cancelling);
                if (watcher.finished)
                    watcher.finished(outcome);
                if (run->job && outcome.mayHaveSucceeded())
                    recorded(run);
                else
                    end(concluded(*run, outcome));
            },
            watcher.printed);
    });
}

} // namespace rackglass
