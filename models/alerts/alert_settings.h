#pragma once

#include "models/core/result.h"
#include "models/fleet/fault.h"

#include <QUrl>

#include <vector>

namespace rackglass {

/// Somewhere that alerts go.
struct Receiver
{
    enum class Type : quint8 { Webhook, Slack, Alertmanager, Desktop };

    Type type{};
    /// A secret: it may hold a password, and Slack's is one.
    QString url;
    /// It hears of incidents from this severity up.
    Severity least = Severity::Warning;
    QString tokenFile;

    /// Holds no secret: "slack at hooks.slack.com".
    QString title() const;
    /// Stands for it in the store.
    QString key() const;
    Result<> check() const;
    /// Its token goes along only to the same server.
    Receiver movedTo(const QString& address) const;
    bool operator==(const Receiver&) const = default;
};

template <>
struct Names<Receiver::Type>
{
    static constexpr std::array values{"webhook", "slack", "alertmanager", "desktop"};
};

struct AlertSettings
{
    /// A file that does not exist gives the defaults.
    static Result<AlertSettings> load(const QString& path);
    Result<> save(const QString& path) const;
    Result<> check() const;
    /// With the receivers and heartbeat of `given` too. The desktop is notified if both want that.
    AlertSettings with(const AlertSettings& given) const;

    bool notifiesDesktop = true;
    std::vector<Receiver> receivers;
    /// Asked for once a minute by `watch`, while it can see the cluster.
    QString heartbeatUrl;
};

} // namespace rackglass
