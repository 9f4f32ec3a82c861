#include "models/cluster/job_watch.h"

#include "models/cluster/job_change.h"
#include "models/core/when_ready.h"
#include "models/store/run_store.h"

#include <QtConcurrentRun>

namespace rackglass {

namespace {

constexpr qsizetype mostLogBytes = 256 << 10;

} // namespace

JobWatch::JobWatch(Site site, RecipePointer recipe, Job job, bool isAttended)
    : m_site(std::move(site))
    , m_recipe(std::move(recipe))
    , m_job(std::move(job))
    , m_isAttended(isAttended)
{
    m_timer.setSingleShot(true);
    m_timer.callOnTimeout(this, &JobWatch::ask);
    ask();
}

void JobWatch::ask()
{
    RemoteCommand command = JobListing::command({m_job.attempt, m_offset, mostLogBytes});
    command.isAttended = m_isAttended;
    m_site.gateway->run(m_site.node, command, this, std::bind_front(&JobWatch::take, this));
}

void JobWatch::take(const RemoteOutcome& outcome)
{
    const auto listing = JobListing::of(outcome);
    const Duration age = m_site.clock->now() - m_job.started;

    m_problem = listing ? QString() : listing.error();
    // A login that is refused again and again can lock the account.
    m_isAttended &= !outcome.failure || !outcome.failure->needsSignIn();
    if (listing && !listing->attempts.empty()) {
        const ListedJob& listed = listing->attempts.front();
        if (listed.logStart > m_offset)
            m_log.skip();
        m_log.append(listed.log, {}, *m_recipe);
        m_offset = listed.logStart + listed.log.size();
        m_job = listed.explainedBy(m_log, *m_recipe);
    } else if (listing && (m_job.state != Job::State::Starting || age > longestJobStart)) {
        m_job.state = Job::State::Lost;
        m_job.result = u"The node has no record of it"_s;
    }
    if (m_job.hasEnded())
        record();
    else
        m_timer.start(listing ? std::clamp<Duration>(age / 20, 150ms, 2s) : 3s);
    Q_EMIT changed();
}

void JobWatch::record()
{
    whenReady(QtConcurrent::run(saveJobsEnd, m_site.store, m_job, m_log.lines() + QStringList(m_log.openLine())), this,
              [this](const Result<>& saved) {
                  m_problem = saved ? QString() : u"its end could not be recorded. "_s + saved.error();
                  m_isFinished = true;
                  if (!saved)
                      QTimer::singleShot(30s, this, &JobWatch::record);
                  Q_EMIT changed();
              });
}

void JobWatch::cancel(const std::function<void(const Result<>&)>& done)
{
    cancelJob(m_site, m_job, this, done);
}

} // namespace rackglass
