#pragma once

#include <QSocketNotifier>

#include <functional>

namespace rackglass {

/// Watches many sockets through one epoll descriptor. Qt's own loop pays for every notifier at each wake-up.
class SocketWatcher
{
public:
    /// `events` are epoll's; `tag` is what watch() was given.
    using Handler = std::function<void(int socket, quint32 events, quint32 tag)>;

    explicit SocketWatcher(Handler handler);
    ~SocketWatcher();
    Q_DISABLE_COPY_MOVE(SocketWatcher)

    void watch(int socket, quint32 events, quint32 tag) const;
    void forget(int socket) const;

private:
    void dispatch();

    Handler m_handler;
    int m_epoll;
    QSocketNotifier m_notifier;
};

} // namespace rackglass
