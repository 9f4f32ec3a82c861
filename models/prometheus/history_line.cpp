#include "models/prometheus/history_line.h"

#include "models/core/outside_pool.h"
#include "models/core/text.h"

#include <future>

namespace rackglass::prometheus {

HistoryLine::HistoryLine(QObject* owner, Fetcher& fetcher)
    : m_owner(owner)
    , m_fetcher(fetcher)
{
}

void HistoryLine::close()
{
    const std::scoped_lock lock(m_mutex);
    m_owner = nullptr;
}

std::optional<Refusal> HistoryLine::ask(const Api::Request& request, Duration skew, Answer& answer)
{
    using Kept = std::pair<HttpReply, std::string>;
    auto promise = std::make_shared<std::promise<Kept>>();
    std::future<Kept> future = promise->get_future();
    // If the source goes first, the promise goes with its requests, and that ends the wait.
    auto send = [&fetcher = m_fetcher, request, promise = std::move(promise)] {
        fetcher.fetch(1, {}, request,
                      [promise](const HttpReply& reply) { promise->set_value({reply, std::string(reply.body)}); });
    };
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_owner)
            return Refusal{u"The cluster has been closed"_s};
        QMetaObject::invokeMethod(m_owner, std::move(send), Qt::QueuedConnection);
    }
    {
        const OutsidePool waiting;
        future.wait();
    }

    try {
        auto [reply, body] = future.get();
        reply.body = body;
        auto refusal = answer.read(reply, skew);
        if (const std::scoped_lock lock(m_mutex); !answer.caveat().isEmpty()) {
            m_caveat = answer.caveat();
            m_caveatIsFresh.setRemainingTime(1min);
        }
        return refusal;
    } catch (const std::future_error&) {
        return Refusal{u"The cluster has been closed"_s};
    }
}

QString HistoryLine::caveat() const
{
    const std::scoped_lock lock(m_mutex);
    return m_caveatIsFresh.hasExpired() ? QString() : m_caveat;
}

} // namespace rackglass::prometheus
