#include "models/net/resolver.h"

#include "models/core/clock.h"
#include "models/core/text.h"

#include <array>
#include <mutex>
#include <netdb.h>
#include <thread>

namespace rackglass {
namespace {

constexpr auto addressLifetime = 5min;
constexpr Gate::Limits lookupLimits{.width = 32, .patience = 50ms, .ceiling = 2048};

} // namespace

Result<Addresses> systemLookup(const QString& host)
{
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int code = getaddrinfo(host.toUtf8().constData(), nullptr, &hints, &found); code != 0) {
        return failure(code == EAI_NONAME ? u"host name not found"_s
                                          : u"name lookup failed: "_s + QString::fromUtf8(gai_strerror(code)));
    }
    Addresses addresses;
    for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
        addresses += addresses.empty() ? "" : ",";
        addresses += entry->ai_family == AF_INET6 ? '[' + std::string(text.data()) + ']' : text.data();
    }
    freeaddrinfo(found);
    return addresses;
}

/// A lookup cannot be cancelled, so its thread is detached and finds here whether anyone still listens.
struct Resolver::Mailbox
{
    std::mutex mutex;
    Resolver* owner = nullptr;
};

Resolver::Resolver(NameLookup lookup)
    : m_lookup(std::move(lookup))
    , m_mailbox(std::make_shared<Mailbox>())
    , m_gate(lookupLimits)
{
    m_mailbox->owner = this;
    m_expiry.setInterval(100ms);
    m_expiry.callOnTimeout(this, &Resolver::expireWaiters);
}

Resolver::~Resolver()
{
    const std::scoped_lock lock(m_mailbox->mutex);
    m_mailbox->owner = nullptr;
}

void Resolver::resolve(const QString& host, std::chrono::milliseconds timeout, Handler handler)
{
    Entry& entry = m_entries[host];
    if (entry.fresh.hasExpired() && !std::exchange(entry.running, true))
        m_gate.enqueue([this, host](Gate::Ticket ticket) { lookUp(host, ticket); });

    if (!entry.addresses.empty()) {
        handler(entry.addresses);
        return;
    }
    m_waiters.emplace(host, Waiter{std::move(handler), QDeadlineTimer(timeout)});
    if (!m_expiry.isActive())
        m_expiry.start();
}

void Resolver::doubt(const QString& host)
{
    if (const auto entry = m_entries.find(host); entry != m_entries.end())
        entry->second.fresh = std::min(entry->second.fresh, QDeadlineTimer(10s));
}

void Resolver::lookUp(const QString& host, Gate::Ticket ticket)
{
    try {
        std::thread([host, ticket, lookup = m_lookup, mailbox = m_mailbox] {
            const Result<Addresses> result = lookup(host);
            const std::scoped_lock lock(mailbox->mutex);
            if (Resolver* owner = mailbox->owner) {
                QMetaObject::invokeMethod(owner, [=] {
                    owner->m_gate.finish(ticket);
                    owner->deliver(host, result);
                });
            }
        }).detach();
    } catch (const std::system_error&) {
        m_gate.finish(ticket);
        deliver(host, failure(u"name lookup failed: this machine has no thread to spare"_s));
    }
}

void Resolver::deliver(const QString& host, const Result<Addresses>& result)
{
    Entry& entry = m_entries[host];
    entry.running = false;
    if (result)
        entry.addresses = *result;
    if (!entry.addresses.empty())
        entry.fresh.setRemainingTime(result ? Duration(addressLifetime) : 30s);

    std::vector<Handler> handlers;
    while (auto waiter = m_waiters.extract(host))
        handlers.push_back(std::move(waiter.mapped().handler));
    for (const Handler& handler : handlers)
        handler(result);
}

void Resolver::expireWaiters()
{
    std::vector<Handler> handlers;
    for (auto waiter = m_waiters.begin(); waiter != m_waiters.end();) {
        if (waiter->second.deadline.hasExpired())
            handlers.push_back(std::move(m_waiters.extract(waiter++).mapped().handler));
        else
            ++waiter;
    }
    if (m_waiters.empty())
        m_expiry.stop();
    for (const Handler& handler : handlers)
        handler(failure(u"name lookup timed out"_s));
}

} // namespace rackglass
