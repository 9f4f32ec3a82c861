#include "models/net/transfer_loop.h"

#include <sys/epoll.h>

namespace rackglass {
namespace {

constexpr size_t channelsPerShard = 32;

int curlEvents(quint32 events)
{
    return (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) | (events & EPOLLOUT ? CURL_CSELECT_OUT : 0)
           | (events & EPOLLERR ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0);
}

} // namespace

TransferLoop::TransferLoop(size_t maxShards, Handler finished)
    : m_maxShards(maxShards)
    , m_finished(std::move(finished))
    , m_sockets([this](int socket, quint32 events, quint32 shard) { act(m_shards[shard], socket, curlEvents(events)); })
{
    [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { runDeadlines(); });
}

TransferLoop::~TransferLoop()
{
    for (const Shard& shard : m_shards)
        curl_multi_cleanup(shard.multi);
}

void TransferLoop::start(CURL* handle, size_t channel)
{
    const size_t number = channel / channelsPerShard % m_maxShards;
    while (m_shards.size() <= number) {
        Shard& shard = m_shards.emplace_back(Shard{this, quint32(m_shards.size()), curl_multi_init()});
        curl_multi_setopt(shard.multi, CURLMOPT_SOCKETFUNCTION, &TransferLoop::onSocket);
        curl_multi_setopt(shard.multi, CURLMOPT_SOCKETDATA, &shard);
        curl_multi_setopt(shard.multi, CURLMOPT_TIMERFUNCTION, &TransferLoop::onTimer);
        curl_multi_setopt(shard.multi, CURLMOPT_TIMERDATA, &shard);
        // The caller decides which connections stay open.
        curl_multi_setopt(shard.multi, CURLMOPT_MAXCONNECTS, long(std::numeric_limits<int>::max()));
    }
    curl_multi_add_handle(m_shards[number].multi, handle);
}

int TransferLoop::onSocket(CURL* /*handle*/, curl_socket_t socket, int what, void* shard, void* /*socketData*/)
{
    const Shard& owner = *static_cast<Shard*>(shard);
    if (what == CURL_POLL_REMOVE) {
        owner.loop->m_sockets.forget(socket);
    } else {
        const quint32 events = (what & CURL_POLL_IN ? EPOLLIN : 0U) | (what & CURL_POLL_OUT ? EPOLLOUT : 0U);
        owner.loop->m_sockets.watch(socket, events, owner.number);
    }
    return 0;
}

int TransferLoop::onTimer(CURLM* /*multi*/, long milliseconds, void* shard)
{
    Shard& owner = *static_cast<Shard*>(shard);
    owner.deadline =
        milliseconds < 0 ? Deadline::max() : std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    owner.loop->wakeBy(owner.deadline);
    return 0;
}

void TransferLoop::act(Shard& shard, curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(shard.multi, socket, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(shard.multi, &count)) {
        CURL* handle = message->easy_handle;
        const CURLcode code = message->data.result;
        curl_multi_remove_handle(shard.multi, handle);
        m_finished(handle, code);
    }
}

void TransferLoop::wakeBy(Deadline deadline)
{
    if (deadline >= m_wake)
        return;
    m_wake = deadline;
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    m_timer.start(std::max(wait, std::chrono::milliseconds::zero()));
}

void TransferLoop::runDeadlines()
{
    const Deadline now = std::chrono::steady_clock::now();
    for (size_t i = 0; i < m_shards.size(); ++i) { // NOLINT(modernize-loop-convert): a handler may add shards
        Shard& shard = m_shards[i];
        if (shard.deadline > now)
            continue;
        act(shard, CURL_SOCKET_TIMEOUT, 0);
        // libcurl does not announce a deadline twice, even if this call came a fraction too early for it.
        long milliseconds = -1;
        curl_multi_timeout(shard.multi, &milliseconds);
        onTimer(shard.multi, milliseconds, &shard);
    }
    m_wake = Deadline::max();
    wakeBy(std::ranges::min_element(m_shards, {}, &Shard::deadline)->deadline);
}

} // namespace rackglass
