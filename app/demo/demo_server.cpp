#include "app/demo/demo_server.h"

#include "app/demo/simulated_reply.h"
#include "models/core/files.h"
#include "models/core/text.h"

#include <arpa/inet.h>
#include <array>
#include <cstring>
#include <netinet/tcp.h>
#include <sys/epoll.h>

namespace rackglass::demo {
namespace {

constexpr quint32 firstNetwork = 0x7f4d0000; // 127.77.0.0
constexpr int hostsPerNetwork = 250;
constexpr size_t longestRequest = 16384;
constexpr quint32 listenerTag = 1;

quint32 addressOf(int node)
{
    return firstNetwork + quint32(node / hostsPerNetwork * 256) + quint32(node % hostsPerNetwork) + 1;
}

qint64 nodeAt(quint32 address)
{
    const qint64 offset = qint64(address) - firstNetwork;
    return (offset / 256 * hostsPerNetwork) + (offset % 256) - 1;
}

sockaddr_in localEndOf(int socket)
{
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    return address;
}

/// Tied to the loopback device, so that even the wildcard address cannot be reached from outside.
Result<Socket> listenOn(quint32 address)
{
    Socket socket(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int descriptor = socket.descriptor();
    const sockaddr_in local{.sin_family = AF_INET, .sin_addr = {htonl(address)}};
    const int on = 1;
    if (descriptor < 0 || (address == INADDR_ANY && setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0)
        || setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0
        || bind(descriptor, reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0
        || listen(descriptor, SOMAXCONN) != 0) {
        return failure(u"The demo cannot listen on loopback: "_s + qt_error_string(errno));
    }
    return socket;
}

} // namespace

Result<Listeners> Listeners::open(int nodeCount)
{
    // A listener for each node while files are plentiful, and one for all beyond that.
    const bool isShared = nodeCount > raiseOpenFileLimit() / 5;
    Listeners listeners;
    for (int node = 0; node < nodeCount; ++node) {
        if (node == 0 || !isShared) {
            auto socket = listenOn(isShared ? INADDR_ANY : addressOf(node));
            if (!socket)
                return failure(socket.error());
            listeners.sockets.push_back(std::move(*socket));
        }
        const in_addr address{htonl(addressOf(node))};
        std::array<char, INET_ADDRSTRLEN> text{};
        inet_ntop(AF_INET, &address, text.data(), text.size());
        const int port = ntohs(localEndOf(listeners.sockets.back().descriptor()).sin_port);
        listeners.targets << QString::fromLatin1(text.data()) + u':' + QString::number(port);
    }
    return listeners;
}

DemoServer::DemoServer(std::vector<Socket> listeners, Simulation simulation, const Clock& clock, Time start)
    : m_listeners(std::move(listeners))
    , m_simulation(simulation)
    , m_clock(clock)
    , m_start(start)
    , m_watcher([this](int socket, quint32 /*events*/, quint32 tag) {
        if (tag == listenerTag) {
            accept(socket);
        } else if (const auto found = m_connections.find(socket); found != m_connections.end()) {
            Connection& connection = found->second;
            if (!(connection.unsent.empty() ? receive(connection)
                                            : send(connection, std::exchange(connection.unsent, {}))))
                m_connections.erase(found);
        }
    })
{
    for (const Socket& listener : m_listeners)
        m_watcher.watch(listener.descriptor(), EPOLLIN, listenerTag);
}

void DemoServer::accept(int listener)
{
    while (true) {
        Socket socket(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
        const int descriptor = socket.descriptor();
        if (descriptor < 0) {
            // Out of files: make room, or the listener would wake us without end. The client just reconnects.
            if (errno == EMFILE && !m_connections.empty())
                m_connections.erase(m_connections.begin());
            return;
        }
        const qint64 node = nodeAt(ntohl(localEndOf(descriptor).sin_addr.s_addr));
        if (node < 0 || node >= m_simulation.size())
            continue;
        m_watcher.watch(descriptor, EPOLLIN, 0);
        m_connections[descriptor] = {.socket = std::move(socket), .node = int(node)};
    }
}

bool DemoServer::receive(Connection& connection)
{
    std::array<char, 2048> buffer{};
    const ssize_t count = recv(connection.socket.descriptor(), buffer.data(), buffer.size(), 0);
    if (count <= 0)
        return count < 0 && errno == EAGAIN;
    connection.request.append(buffer.data(), size_t(count));
    if (!connection.request.ends_with("\r\n\r\n"))
        return connection.request.size() < longestRequest;

    const Duration elapsed = m_clock.now() - m_start;
    if (m_simulation.isDown(connection.node, elapsed))
        return false;
    const QByteArray request = QByteArray::fromStdString(std::exchange(connection.request, {})).toLower();
    connection.isLast = request.contains("connection: close") || request.contains(" http/1.0\r\n");
    const bool isMetrics = request.startsWith("get /metrics");

    m_reply.clear();
    if (isMetrics)
        writeMetrics(m_reply, m_simulation, connection.node, elapsed, m_start);
    m_reply.insert(0, std::string(isMetrics ? "HTTP/1.1 200 OK" : "HTTP/1.1 404 Not Found")
                          + "\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: "
                          + std::to_string(m_reply.size()) + "\r\n\r\n");
    return send(connection, m_reply);
}

bool DemoServer::send(Connection& connection, std::string_view data)
{
    const int descriptor = connection.socket.descriptor();
    const ssize_t count = ::send(descriptor, data.data(), data.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN)
        return false;
    connection.unsent = data.substr(size_t(std::max<ssize_t>(count, 0)));
    m_watcher.watch(descriptor, connection.unsent.empty() ? EPOLLIN : EPOLLOUT, 0);
    return !connection.unsent.empty() || !connection.isLast;
}

} // namespace rackglass::demo
