#pragma once

#include "models/alerts/alert_settings.h"
#include "models/alerts/message.h"
#include "models/net/http_client.h"

namespace rackglass {

/// Takes a message to a receiver, once, without blocking the thread.
class Sender : public QObject
{
public:
    using Done = std::function<void(const Result<>&)>;

    Sender();

    /// With the desktop, if that is wanted and there is one.
    static std::vector<Receiver> receiversOf(const AlertSettings& settings);

    void send(const Receiver& receiver, const Message& message, const Done& done);
    void beat(const QString& url, const Done& done);

private:
    void request(const QUrl& url, std::string body, std::string token, const Done& done);
    void notify(const Message& message, const Done& done);

    HttpClient m_http;
};

} // namespace rackglass
