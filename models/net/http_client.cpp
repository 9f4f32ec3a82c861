#include "models/net/http_client.h"

#include "models/core/text.h"

namespace rackglass {
namespace {

/// Few enough for their buffers to stay in the cache. Slow replies give up their place after a millisecond.
constexpr size_t burstWidth = 8;
constexpr int maxRedirects = 3;

size_t maxRunning(const HttpClient::Options& options)
{
    return size_t(std::max(options.maxSockets / 4, 1));
}

size_t maxShards(const HttpClient::Options& options)
{
    return size_t(std::max(options.maxSockets / 32, 1));
}

/// Of connections that stay open between polls.
size_t maxKept(const HttpClient::Options& options)
{
    const size_t room =
        size_t(options.maxSockets) - maxRunning(options) - (maxShards(options) * TransferLoop::socketsPerShard);
    return std::min(room, options.maxKept.value_or(room));
}

} // namespace

HttpClient::HttpClient(Options options)
    : m_options(std::move(options))
    , m_resolver(m_options.lookup)
    , m_gate({.width = burstWidth, .patience = 1ms, .ceiling = maxRunning(m_options)})
    , m_loop(maxShards(m_options), [this](CURL* handle, CURLcode code) { finish(handle, code); })
{
}

void HttpClient::send(size_t channel, std::shared_ptr<const HttpRequest> request, Handler handler)
{
    Call call{.channel = channel, .request = std::move(request), .handler = std::move(handler)};
    const HttpRequest& wanted = *call.request;
    if (!wanted.address.needsLookup || !m_proxy.empty()) {
        enqueue(std::move(call));
        return;
    }
    m_resolver.resolve(
        wanted.address.host, wanted.timeout,
        [this, call = std::move(call)](const Result<Addresses>& addresses) mutable {
            if (addresses) {
                call.addresses = *addresses;
                enqueue(std::move(call));
            } else {
                call.handler({.error = addresses.error(), .outage = Outage::NameUnknown, .contact = Contact::Silence});
            }
        });
}

void HttpClient::enqueue(Call call)
{
    m_gate.enqueue([this, call = std::move(call)](Gate::Ticket ticket) mutable { start(std::move(call), ticket); });
}

void HttpClient::start(Call call, Gate::Ticket ticket)
{
    if (m_idle.empty())
        m_idle.push_back(std::make_unique<Transfer>(m_options.caFile, m_oversize));
    std::unique_ptr<Transfer> transfer = std::move(m_idle.back());
    m_idle.pop_back();

    if (m_keptChannels.size() < maxKept(m_options))
        m_keptChannels.insert(call.channel);
    transfer->prepare(*call.request, call.addresses, m_proxy,
                      call.redirects == 0 && m_keptChannels.contains(call.channel));

    CURL* handle = transfer->handle();
    m_loop.start(handle, call.channel);
    m_running.emplace(handle, Running{std::move(call), ticket, std::move(transfer)});
}

void HttpClient::finish(CURL* handle, CURLcode code)
{
    auto [call, ticket, transfer] = std::move(m_running.extract(handle).mapped());
    m_gate.finish(ticket);
    if (code != CURLE_OK) {
        m_keptChannels.erase(call.channel);
        m_resolver.doubt(call.request->address.host);
    }

    HttpReply reply = transfer->reply(code);
    if (reply.status / 100 == 3 && call.request->body.empty()) {
        follow(std::move(call), transfer->redirect(), reply);
    } else {
        if (call.redirects > 0 && (reply.status == 401 || reply.status == 403)) {
            reply.error = u"HTTP %1 after a redirect, which credentials never follow: make %2 the target"_s.arg(
                QString::number(reply.status), withoutSecrets(printable(call.request->address.url)));
        }
        call.handler(reply);
    }

    // A client that asks one thing at a time, as of a metrics server, would only fault the same pages in again.
    transfer->clear(m_idle.empty() && m_running.empty());
    if (m_idle.size() < 16 * burstWidth)
        m_idle.push_back(std::move(transfer));
}

void HttpClient::follow(Call call, const QUrl& location, HttpReply reply)
{
    const HttpRequest& request = *call.request;
    const HttpAddress next(location);
    // Another host's readings would be shown under this node's name, and a step down to http is not verified.
    const bool allowed = next.host == request.address.host
                         && (location.scheme() == u"https"
                             || (location.scheme() == u"http" && request.address.url.starts_with("http:")));
    if (allowed && ++call.redirects <= maxRedirects) {
        HttpRequest moved = request;
        moved.address = next;
        moved.address.needsLookup = request.address.needsLookup;
        if (!request.trustsOrigin || next.port != request.address.port)
            moved.credentials = {};
        call.request = std::make_shared<HttpRequest>(std::move(moved));
        enqueue(std::move(call));
        return;
    }
    if (allowed)
        reply.error += u": too many redirects"_s;
    else if (!location.isEmpty())
        reply.error += u": a redirect to %1, which is not followed"_s.arg(withoutSecrets(printable(next.url)));
    call.handler(reply);
}

} // namespace rackglass
