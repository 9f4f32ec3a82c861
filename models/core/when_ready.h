#pragma once

#include <QFutureWatcher>

namespace rackglass {

/// Calls `take` with the result on the thread of `context`, unless that is destroyed first or there is no result.
/// QFuture::then() does not look whether its context is still there before Qt 6.6.
template <typename T, typename Take>
void whenReady(const QFuture<T>& future, QObject* context, Take take)
{
    auto* watcher = new QFutureWatcher<T>(context);
    QObject::connect(watcher, &QFutureWatcherBase::finished, context, [watcher, take = std::move(take)] {
        watcher->deleteLater();
        if (!watcher->isCanceled())
            take(watcher->future().takeResult());
    });
    watcher->setFuture(future);
}

} // namespace rackglass
