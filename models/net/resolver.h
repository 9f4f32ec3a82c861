#pragma once

#include "models/core/gate.h"
#include "models/core/result.h"

#include <QDeadlineTimer>
#include <QObject>

#include <memory>
#include <unordered_map>

namespace rackglass {

/// Addresses separated by commas, IPv6 ones in brackets.
using Addresses = std::string;
/// May block for as long as it likes, and may outlive its caller.
using NameLookup = std::function<Result<Addresses>(const QString& host)>;

Result<Addresses> systemLookup(const QString& host);

/// Looks up host names and remembers them. libcurl's own resolver stalls every transfer when one lookup hangs.
class Resolver : public QObject
{
public:
    using Handler = std::function<void(const Result<Addresses>&)>;

    explicit Resolver(NameLookup lookup);
    ~Resolver() override;

    /// A name that resolved before is answered at once and refreshed in the background, so that an outage of the
    /// name service does not look like an outage of the fleet.
    void resolve(const QString& host, std::chrono::milliseconds timeout, Handler handler);
    /// The host stopped answering and may have moved.
    void doubt(const QString& host);

private:
    struct Waiter
    {
        Handler handler;
        QDeadlineTimer deadline;
    };
    struct Entry
    {
        Addresses addresses;
        QDeadlineTimer fresh;
        bool running = false;
    };
    struct Mailbox;

    void lookUp(const QString& host, Gate::Ticket ticket);
    void deliver(const QString& host, const Result<Addresses>& result);
    void expireWaiters();

    NameLookup m_lookup;
    std::shared_ptr<Mailbox> m_mailbox;
    std::unordered_map<QString, Entry> m_entries;
    std::unordered_multimap<QString, Waiter> m_waiters;
    Gate m_gate;
    QTimer m_expiry;
};

} // namespace rackglass
