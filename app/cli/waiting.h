#pragma once

#include <QCoreApplication>

#include <functional>
#include <optional>

namespace rackglass::cli {

/// Runs the event loop until `isSo`, which is asked whenever `source` has changed. Returns false after a signal.
template <typename Source>
bool waitUntil(Source& source, const std::function<bool()>& isSo)
{
    const QObject context;
    bool hasCome = isSo();
    QObject::connect(&source, &Source::changed, &context, [&] {
        if (hasCome || !isSo())
            return;
        hasCome = true;
        QCoreApplication::exit();
    });
    if (!hasCome)
        QCoreApplication::exec();
    return hasCome;
}

/// The same for one call of the function that `begin` is given.
template <typename T>
std::optional<T> awaited(const std::function<void(QObject*, std::function<void(const T&)>)>& begin)
{
    QObject context;
    std::optional<T> result;
    begin(&context, [&result](const T& value) {
        result = value;
        QCoreApplication::exit();
    });
    QCoreApplication::exec();
    return result;
}

} // namespace rackglass::cli
