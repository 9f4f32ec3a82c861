#pragma once

#include "models/cluster/cluster_setup.h"
#include "models/cluster/remote_desk.h"
#include "models/cluster/watch_status.h"
#include "models/core/worker.h"
#include "models/fleet/incident.h"
#include "models/launch/site.h"

#include <QFuture>
#include <QObject>

#include <atomic>
#include <mutex>

namespace rackglass {

class JobDesk;
class Keeper;
class ServerDesk;

/// A cluster being polled, recorded and alerted on, all on other threads.
class Cluster : public QObject
{
    Q_OBJECT

public:
    explicit Cluster(ClusterSetup setup, const Clock& clock = systemClock());
    ~Cluster() override;

    const ClusterConfig& config() const { return m_config; }
    const ClusterFiles& files() const { return m_files; }
    Duration interval() const { return m_interval; }
    const Clock& clock() const { return m_clock; }

    /// The latest; never null.
    SnapshotPointer snapshot() const;
    WatchStatus status() const;

    Site siteOf(const QString& node);

    /// It shows in a snapshot once it is stored; or, where the store fails, once it is kept in memory.
    QFuture<Result<>> apply(const IncidentAction& action);
    /// The next reply of the exporter with that id.
    QFuture<Result<QByteArray>> rawReply(size_t exporter);

    Gateway& gateway() const { return *m_gateway; }
    RemoteDesk& remote() { return m_remote; }
    /// Made on first use, since only the window looks after servers and jobs.
    ServerDesk& servers();
    JobDesk& jobs();
    const std::shared_ptr<const Tables>& tables() const { return m_tables; }
    void mergeLog(const QString& node, const KernelLog& log);
    void mergeDiagnosis(const NodeDiagnosis& diagnosis);
    void noteSshUse();
    /// Also on the ports where nothing has been found, as after an exporter has been started.
    void pollAgain(const QString& node);

Q_SIGNALS:
    /// Snapshots that come faster than they are taken are skipped.
    void changed();
    /// None of these is skipped.
    void incidentsChanged(std::shared_ptr<const rackglass::IncidentList> list);

private:
    void receive(SnapshotPointer snapshot, WatchStatus status);

    ClusterConfig m_config;
    ClusterFiles m_files;
    Duration m_interval;
    const Clock& m_clock;
    mutable std::mutex m_mutex;
    SnapshotPointer m_snapshot;
    WatchStatus m_status;
    std::optional<qint64> m_mark;
    std::atomic<bool> m_isAnnounced = false;
    std::unique_ptr<Gateway> m_gateway;
    std::shared_ptr<const Tables> m_tables;
    RemoteDesk m_remote;
    std::unique_ptr<ServerDesk> m_servers;
    std::unique_ptr<JobDesk> m_jobs;
    Worker<Keeper> m_keeper; // last, so that it stops first
};

} // namespace rackglass
