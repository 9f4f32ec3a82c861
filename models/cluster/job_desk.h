#pragma once

#include "models/cluster/job_watch.h"
#include "models/core/latest_job.h"
#include "models/fleet/run.h"
#include "models/launch/catalog.h"

namespace rackglass {

class Cluster;

/// The jobs of a watched cluster. It follows each that is on record as unfinished, whoever started it and whenever.
class JobDesk : public QObject
{
    Q_OBJECT

public:
    explicit JobDesk(Cluster& cluster);

    /// Null unless it is being followed, or was until lately.
    const JobWatch* find(const QString& attempt) const;
    qsizetype runningCount() const;
    /// For a job that has started an exporter: whether that is read, or what to do. Empty for any other.
    QString pollingOf(const QString& node, const Job& job) const;

    struct Standing
    {
        Health health{};
        QString outcome;
        QString details;
    };
    /// Of any run; for a job that is being watched, as it is now.
    Standing standingOf(const Run& run) const;

    /// For one that has just been started.
    void follow(const Site& site, const Job& job);
    void cancel(const QString& attempt);

Q_SIGNALS:
    void changed();
    void started(const QString& attempt);
    /// Its run has changed in the store.
    void recorded();
    void failed(const QString& message);

private:
    void watch(const Site& site, const Job& job, bool isAttended);
    void noteChange(const JobWatch& watch);

    Cluster& m_cluster;
    /// By attempt, and so oldest first.
    std::map<QString, std::unique_ptr<JobWatch>> m_watches;
    LatestJob<Result<std::vector<Run>>> m_reading;
    QTimer m_announcing;
};

} // namespace rackglass
