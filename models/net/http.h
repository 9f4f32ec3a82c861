#pragma once

#include "models/core/clock.h"
#include "models/fleet/outage.h"

#include <QUrl>

#include <functional>
#include <string>
#include <vector>

namespace rackglass {

/// The largest reply that is read, counted after decompression.
inline constexpr size_t maxReplyBytes = size_t(16) << 20;

/// What proves who we are. None of it is printed, or by default sent after a redirect.
struct Credentials
{
    std::string user;
    std::string password;
    std::string bearerToken;
    std::string certificateFile;
    std::string keyFile;
};

/// An http or https address, in the forms that each poll would otherwise work out again.
struct HttpAddress
{
    /// Drops any user and password: those travel as Credentials.
    explicit HttpAddress(const QUrl& address);

    std::string url;
    QString host;
    int port;
    bool needsLookup;
};

struct HttpRequest
{
    HttpAddress address;
    Credentials credentials;
    Duration connectTimeout = 3s;
    Duration timeout = 5s;
    /// To POST: JSON, unless `headers` say otherwise. Such a request follows no redirect.
    std::string body;
    /// Through the proxy that the environment names, if any.
    bool mayUseProxy = false;
    /// Its credentials follow a redirect that stays on the same host and port.
    bool trustsOrigin = false;
    /// Connected to in place of the address.
    std::string unixSocket;
    /// Is given each piece of the body as it comes. It must not destroy the client.
    std::function<void(std::string_view)> received;
    /// Whole lines, in place of the usual ones.
    std::vector<std::string> headers;

    /// For a request to the internet, which may lie behind a proxy. Through TLS the proxy sees nothing but the host.
    void allowProxy();
};

/// What a request found at the other end.
enum class Contact : quint8 {
    /// Something, if only a refusal.
    Made,
    Silence,
    /// This machine has no route there.
    NoRoute,
    /// The jump host or the metrics server cannot be used, so nothing is known of the node.
    Cut,
    /// The node will not let us log in, or the metrics server no longer scrapes it.
    Barred,
    /// The tunnel hung up in place of connecting. Only its owner can tell why.
    Unrelayed,
};

struct HttpReply
{
    /// 0 when no whole reply came.
    int status = 0;
    /// Valid only during the call that delivers the reply.
    std::string_view body;
    /// Why this is not a success, in words; empty for one.
    QString error;
    Outage outage{};
    /// Something took the request, whatever came of it.
    bool wasDelivered = false;
    Contact contact = Contact::Made;
    /// The error is only that there are no devices.
    bool lacksDevices = false;
    /// What to do about the error, where the sender knows better than its kind tells.
    QString advice;
    bool isTooLarge = false;
};

} // namespace rackglass
