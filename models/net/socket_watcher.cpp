#include "models/net/socket_watcher.h"

#include <array>
#include <sys/epoll.h>
#include <unistd.h>

namespace rackglass {

SocketWatcher::SocketWatcher(Handler handler)
    : m_handler(std::move(handler))
    , m_epoll(epoll_create1(EPOLL_CLOEXEC))
    , m_notifier(m_epoll, QSocketNotifier::Read)
{
    QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier, [this] { dispatch(); });
}

SocketWatcher::~SocketWatcher()
{
    m_notifier.setEnabled(false);
    close(m_epoll);
}

void SocketWatcher::watch(int socket, quint32 events, quint32 tag) const
{
    epoll_event event{.events = events, .data = {.u64 = quint64(tag) << 32 | quint32(socket)}};
    if (epoll_ctl(m_epoll, EPOLL_CTL_ADD, socket, &event) != 0)
        epoll_ctl(m_epoll, EPOLL_CTL_MOD, socket, &event);
}

void SocketWatcher::forget(int socket) const
{
    epoll_ctl(m_epoll, EPOLL_CTL_DEL, socket, nullptr);
}

void SocketWatcher::dispatch()
{
    std::array<epoll_event, 128> events; // NOLINT(*-member-init): filled by the kernel
    const int count = epoll_wait(m_epoll, events.data(), int(events.size()), 0);
    for (int i = 0; i < count; ++i) {
        const quint64 data = events[i].data.u64;
        m_handler(int(quint32(data)), events[i].events, quint32(data >> 32));
    }
}

} // namespace rackglass
