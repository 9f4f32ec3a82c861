#pragma once

#include "models/launch/job_listing.h"
#include "models/launch/site.h"

#include <QTimer>

namespace rackglass {

/// Follows one attempt at a job until it ends, and keeps its run up to date. Destroying it leaves the job as it is.
class JobWatch : public QObject
{
    Q_OBJECT

public:
    JobWatch(Site site, RecipePointer recipe, Job job, bool isAttended);

    const Site& site() const { return m_site; }
    const Job& job() const { return m_job; }
    const ServerLog& log() const { return m_log; }
    /// Why the node cannot be asked just now, or why the job could not be recorded.
    const QString& problem() const { return m_problem; }
    /// It has ended, and that is on record.
    bool isFinished() const { return m_isFinished; }

    /// A step that runs as root is let finish. `done` is told whether the node has taken the request.
    void cancel(const std::function<void(const Result<>&)>& done);

Q_SIGNALS:
    void changed();

private:
    void ask();
    void take(const RemoteOutcome& outcome);
    void record();

    Site m_site;
    RecipePointer m_recipe;
    Job m_job;
    bool m_isAttended;
    ServerLog m_log;
    qint64 m_offset = 0;
    QString m_problem;
    bool m_isFinished = false;
    QTimer m_timer;
};

} // namespace rackglass
