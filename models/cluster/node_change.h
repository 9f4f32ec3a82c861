#pragma once

#include "models/fleet/incident.h"
#include "models/fleet/run.h"
#include "models/remote/gateway.h"
#include "models/telemetry/slurm_node.h"

namespace rackglass {

/// Something to do to a node, as it is shown before it is confirmed.
struct NodeChange
{
    static NodeChange drain(const QString& node, const SlurmNode& slurm, const QString& reason);
    static NodeChange resume(const QString& node, const SlurmNode& slurm);

    QString node;
    QString title;
    QString commands;
    /// As in RemoteCommand. They are not recorded.
    QMap<QString, QString> parameters;
    Duration deadline = 30s;
    /// A fixed script that is run in place of the commands, and is given them as $commands.
    QString harness;
    /// The job that it starts, whose end will conclude the run.
    std::optional<Job> job;
    /// The node's name in Slurm, where that is known.
    QString slurmName;
};

/// For one who follows a long change.
struct ChangeWatcher
{
    /// Destroying it cancels the change, which is recorded as that.
    QPointer<QObject> work;
    std::function<void(const QByteArray&)> printed;
    std::function<void(const RemoteOutcome&)> finished;
};

/// "Rackglass incident 7: gpu-021 #3: Xid 79: …".
QString drainReason(const Incident& incident);

/// Asks the node how Slurm sees it, in order to change that. Somebody is waiting.
void askSlurm(Gateway& gateway, const QString& node, QObject* context,
              std::function<void(const Result<SlurmNode>&)> done);

/// The only way by which a node is changed. It records the run in `store` first, and does nothing if it cannot, or if
/// the cluster is read-only. `recorded` is called then, and again with the outcome; or once, with a failure.
void makeChange(Gateway& gateway, const QString& store, const NodeChange& change, Time now, QObject* context,
                std::function<void(const Result<Run>&)> recorded, const ChangeWatcher& watcher = {});

} // namespace rackglass
