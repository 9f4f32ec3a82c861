#include "models/core/gate.h"

namespace rackglass {

Gate::Gate(Limits limits)
    : m_limits(limits)
{
    m_timer.setSingleShot(true);
    m_timer.callOnTimeout([this] { admit(); });
}

void Gate::enqueue(Job job)
{
    m_waiting.push_back(std::move(job));
    admitSoon();
}

void Gate::finish(Ticket ticket)
{
    m_recent.erase(ticket);
    --m_running;
    admitSoon();
}

void Gate::admitSoon()
{
    if (!m_waiting.empty() && (!m_timer.isActive() || m_timer.interval() > 0))
        m_timer.start(0);
}

void Gate::admit()
{
    const auto now = std::chrono::steady_clock::now();
    while (!m_recent.empty() && now - m_recent.begin()->second >= m_limits.patience)
        m_recent.erase(m_recent.begin());

    while (!m_waiting.empty() && m_recent.size() < m_limits.width && m_running < m_limits.ceiling) {
        const Job job = std::move(m_waiting.front());
        m_waiting.pop_front();
        const Ticket ticket = m_nextTicket++;
        m_recent.emplace(ticket, now);
        ++m_running;
        job(ticket);
    }
    if (!m_waiting.empty() && !m_timer.isActive())
        m_timer.start(m_limits.patience);
}

} // namespace rackglass
