#pragma once

#include <QTimer>

#include <chrono>
#include <deque>
#include <functional>
#include <map>

namespace rackglass {

/// Starts queued jobs a few at a time. A job that outlasts `patience` gives up its place, so that stuck jobs do not
/// hold back the rest; only `ceiling` counts those too.
class Gate
{
public:
    using Ticket = quint64;
    /// Must lead to one call of finish() with its ticket.
    using Job = std::function<void(Ticket)>;

    struct Limits
    {
        size_t width = 0;
        std::chrono::milliseconds patience{};
        size_t ceiling = 0;
    };

    explicit Gate(Limits limits);

    /// The job starts from the event loop, never inside this call.
    void enqueue(Job job);
    void finish(Ticket ticket);

private:
    void admitSoon();
    void admit();

    Limits m_limits;
    std::deque<Job> m_waiting;
    std::map<Ticket, std::chrono::steady_clock::time_point> m_recent;
    size_t m_running = 0;
    Ticket m_nextTicket = 0;
    QTimer m_timer;
};

} // namespace rackglass
