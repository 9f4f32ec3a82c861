#pragma once

#include <QEventLoop>
#include <QThread>

#include <memory>

namespace rackglass {

/// A thread with an event loop and one object, which is made, used and destroyed there.
class WorkerThread
{
public:
    /// `make` runs on the new thread and returns the object's owner, such as a unique_ptr.
    template <typename Make>
    WorkerThread(const QString& name, Make make)
        : m_thread(QThread::create([make = std::move(make)]() mutable {
            const auto object = make();
            QEventLoop().exec();
        }))
    {
        m_thread->setObjectName(name);
        m_thread->start();
    }

    ~WorkerThread()
    {
        m_thread->quit();
        m_thread->wait();
    }

    Q_DISABLE_COPY_MOVE(WorkerThread)

    QThread* thread() const { return m_thread.get(); }

private:
    std::unique_ptr<QThread> m_thread;
};

} // namespace rackglass
