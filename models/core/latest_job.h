#pragma once

#include <QFutureWatcher>
#include <QtConcurrentRun>

#include <atomic>
#include <functional>
#include <memory>

namespace rackglass {

/// Runs one job at a time off the calling thread. Of those that are asked for meanwhile, only the latest runs.
template <typename T>
class LatestJob
{
public:
    /// Set once nobody wants the result, so that a long job can give up.
    using Cancelled = std::atomic<bool>;
    using Job = std::function<T(const Cancelled&)>;

    explicit LatestJob(std::function<void(T)> deliver)
    {
        QObject::connect(&m_watcher, &QFutureWatcherBase::finished, &m_watcher, [this, deliver = std::move(deliver)] {
            const bool isWanted = !*std::exchange(m_cancelled, nullptr);
            T result = m_watcher.future().takeResult();
            if (m_next)
                run(std::exchange(m_next, {}));
            if (isWanted)
                deliver(std::move(result));
        });
    }
    ~LatestJob() { cancel(); }
    Q_DISABLE_COPY_MOVE(LatestJob)

    /// The job must own all that it uses: it may outlive this.
    void run(Job job)
    {
        if (isRunning()) {
            m_next = std::move(job);
            return;
        }
        m_cancelled = std::make_shared<Cancelled>(false);
        m_watcher.setFuture(
            QtConcurrent::run([job = std::move(job), cancelled = m_cancelled] { return job(*cancelled); }));
    }

    void cancel()
    {
        m_next = {};
        if (m_cancelled)
            *m_cancelled = true;
    }

    bool isRunning() const { return m_cancelled != nullptr; }

private:
    QFutureWatcher<T> m_watcher;
    std::shared_ptr<Cancelled> m_cancelled;
    Job m_next;
};

} // namespace rackglass
