#include "models/alerts/alert_settings.h"

#include "models/core/files.h"
#include "models/core/json.h"

#include <QCryptographicHash>
#include <QFile>

namespace rackglass {

namespace {

constexpr int alertsVersion = 1;

Result<> checkAlertUrl(const QString& url)
{
    const QUrl parsed(url, QUrl::StrictMode);
    if (!parsed.isValid() || parsed.host().isEmpty() || (parsed.scheme() != u"http" && parsed.scheme() != u"https"))
        return failure(u"its address must be a whole URL that starts with http:// or https://"_s);
    return {};
}

} // namespace

QString Receiver::title() const
{
    return type == Type::Desktop
               ? u"the desktop"_s
               : u"%1 at %2"_s.arg(nameOf(type), printable(QUrl(url).adjusted(QUrl::RemoveUserInfo).authority()));
}

Receiver Receiver::movedTo(const QString& address) const
{
    const auto serverOf = [](const QUrl& each) { return std::tuple(each.scheme(), each.host(), each.port()); };
    return {type, address, least, serverOf(QUrl(address)) == serverOf(QUrl(url)) ? tokenFile : QString()};
}

QString Receiver::key() const
{
    return QString::fromLatin1(
        QCryptographicHash::hash((nameOf(type) + nameOf(least) + url).toUtf8(), QCryptographicHash::Sha256)
            .toHex()
            .first(16));
}

Result<> Receiver::check() const
{
    if (type == Type::Desktop)
        return url.isEmpty() ? Result<>()
                             : failure(u"The desktop is no receiver with an address; use \"desktop\": true"_s);
    return checkAlertUrl(url).transform_error(
        [this](const QString& why) { return u"A %1 receiver: %2"_s.arg(nameOf(type), why); });
}

Result<> AlertSettings::check() const
{
    for (const Receiver& receiver : receivers) {
        if (auto checked = receiver.check(); !checked)
            return checked;
    }
    return heartbeatUrl.isEmpty() ? Result<>() : checkAlertUrl(heartbeatUrl).transform_error([](const QString& why) {
        return u"The heartbeat: "_s + why;
    });
}

AlertSettings AlertSettings::with(const AlertSettings& given) const
{
    AlertSettings all{notifiesDesktop && given.notifiesDesktop, receivers,
                      given.heartbeatUrl.isEmpty() ? heartbeatUrl : given.heartbeatUrl};
    all.receivers.insert(all.receivers.end(), given.receivers.begin(), given.receivers.end());
    return all;
}

Result<AlertSettings> AlertSettings::load(const QString& path)
{
    AlertSettings settings;
    if (!QFile::exists(path))
        return settings;
    const auto read = [&](const Json& json) {
        std::vector<Json> receivers;
        JsonFields(json)
            .version(alertsVersion)
            .optional("desktop", settings.notifiesDesktop)
            .optional("receivers", receivers)
            .optional("heartbeat_url", settings.heartbeatUrl)
            .finish();
        for (const Json& item : receivers) {
            Receiver& receiver = settings.receivers.emplace_back();
            JsonFields(item)
                .required("type", receiver.type)
                .required("url", receiver.url)
                .optional("min_severity", receiver.least)
                .optional("token_file", receiver.tokenFile)
                .finish();
            receiver.url = receiver.url.trimmed();
            receiver.tokenFile = absolutePath(receiver.tokenFile, QFileInfo(path).dir());
        }
        settings.heartbeatUrl = settings.heartbeatUrl.trimmed();
        if (const auto checked = settings.check(); !checked)
            throw std::invalid_argument(checked.error().toStdString());
    };
    return readJsonFile(path, read).transform([&settings] { return settings; });
}

Result<> AlertSettings::save(const QString& path) const
{
    Json json{{"version", alertsVersion}, {"desktop", notifiesDesktop}, {"receivers", Json::array()}};
    for (const Receiver& receiver : receivers) {
        Json& item = json["receivers"].emplace_back(
            Json{{"type", receiver.type}, {"url", receiver.url}, {"min_severity", receiver.least}});
        if (!receiver.tokenFile.isEmpty())
            item["token_file"] = receiver.tokenFile;
    }
    if (!heartbeatUrl.isEmpty())
        json["heartbeat_url"] = heartbeatUrl;
    return check().and_then([&] { return writePrivateFile(path, QByteArray::fromStdString(json.dump(2) + '\n')); });
}

} // namespace rackglass
