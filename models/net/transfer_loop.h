#pragma once

#include "models/net/socket_watcher.h"

#include <QTimer>

#include <chrono>
#include <curl/curl.h>
#include <deque>

namespace rackglass {

/// Drives libcurl transfers from the thread's event loop.
///
/// In libcurl 7.88 a transfer costs more the more connections its multi handle holds (four times as much at 2,048),
/// so they are spread over many small handles.
class TransferLoop
{
public:
    using Handler = std::function<void(CURL* handle, CURLcode code)>;

    /// Each handle holds a pair of sockets of its own.
    static constexpr size_t socketsPerShard = 2;

    TransferLoop(size_t maxShards, Handler finished);
    ~TransferLoop();
    Q_DISABLE_COPY_MOVE(TransferLoop)

    /// Transfers on the same channel find each other's open connection.
    void start(CURL* handle, size_t channel);

private:
    using Deadline = std::chrono::steady_clock::time_point;

    struct Shard
    {
        TransferLoop* loop = nullptr;
        quint32 number = 0;
        CURLM* multi = nullptr;
        Deadline deadline = Deadline::max();
    };

    static int onSocket(CURL* handle, curl_socket_t socket, int what, void* shard, void* socketData);
    static int onTimer(CURLM* multi, long milliseconds, void* shard);
    void act(Shard& shard, curl_socket_t socket, int events);
    void wakeBy(Deadline deadline);
    void runDeadlines();

    size_t m_maxShards;
    Handler m_finished;
    SocketWatcher m_sockets;
    std::deque<Shard> m_shards;
    QTimer m_timer;
    Deadline m_wake = Deadline::max();
};

} // namespace rackglass
