#pragma once

#include "app/demo/simulation.h"
#include "app/demo/socket.h"
#include "models/core/result.h"
#include "models/net/socket_watcher.h"

#include <unordered_map>

namespace rackglass::demo {

/// Listening sockets for a fleet in which each node has a loopback address of its own.
struct Listeners
{
    static Result<Listeners> open(int nodeCount);

    std::vector<Socket> sockets;
    /// "address:port" for each node.
    QStringList targets;
};

/// Serves a simulation over HTTP, on the calling thread. The address that a request came to says which node it is for.
class DemoServer
{
public:
    DemoServer(std::vector<Socket> listeners, Simulation simulation, const Clock& clock, Time start);

private:
    struct Connection
    {
        Socket socket;
        int node = 0;
        std::string request;
        std::string unsent;
        bool isLast = false;
    };

    void accept(int listener);
    /// These return whether the connection stays open.
    bool receive(Connection& connection);
    bool send(Connection& connection, std::string_view data);

    std::vector<Socket> m_listeners;
    Simulation m_simulation;
    const Clock& m_clock;
    Time m_start;
    SocketWatcher m_watcher;
    std::unordered_map<int, Connection> m_connections;
    std::string m_reply;
};

} // namespace rackglass::demo
