#pragma once

#include "models/core/worker_thread.h"

#include <QCoreApplication>
#include <QObject>

#include <functional>
#include <memory>

namespace rackglass {

/// An object on a thread of its own, and a queue of work for it that drops nothing.
template <typename T>
class Worker
{
public:
    /// `make` runs on the new thread and returns a unique_ptr<T>.
    template <typename Make>
    Worker(const QString& name, Make make)
        : m_thread(name, [this, make = std::move(make)]() mutable {
            std::unique_ptr<T> object = make();
            m_object = object.get();
            return Drained{std::move(object)};
        })
    {
        m_mailbox->moveToThread(m_thread.thread());
    }

    QThread* thread() const { return m_thread.thread(); }

    void post(std::function<void(T&)> work)
    {
        QMetaObject::invokeMethod(
            m_mailbox.get(), [this, work = std::move(work)] { work(*m_object); }, Qt::QueuedConnection);
    }

private:
    /// Does what is still queued before the object goes.
    struct Drained
    {
        std::unique_ptr<T> object;
        ~Drained() { QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall); }
    };

    std::unique_ptr<QObject> m_mailbox = std::make_unique<QObject>();
    T* m_object = nullptr;
    WorkerThread m_thread; // last, so that it stops first
};

} // namespace rackglass
