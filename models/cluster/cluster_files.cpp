#include "models/cluster/cluster_files.h"

#include "models/core/files.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/store/file_lock.h"

#include <QCryptographicHash>
#include <QDir>

namespace rackglass {

ClusterFiles ClusterFiles::of(const ClusterConfig& config)
{
    // A saved cluster's name cannot start with an underscore.
    QString key = config.isSimulated ? u"_demo"_s : config.name;
    if (key.isEmpty()) {
        QStringList words = config.targets.join(u' ').simplified().split(u' ');
        std::ranges::transform(words, words.begin(), withoutSecrets);
        if (const PrometheusSettings& server = config.prometheus; server.isUsed()) {
            words = {u"prometheus"_s, server.baseUrl().toString(QUrl::RemoveUserInfo),
                     QString::fromStdString(server.label()), QString::fromStdString(server.matchers()), server.tenant};
        }
        // The same names can be other machines behind another jump host.
        const QString way = format::dotted({config.ssh.via, config.ssh.isAgentless ? u"ssh"_s : QString()});
        const QString source = QDir::cleanPath(absolutePath(config.nodesFile)) + u'\n' + words.join(u' ')
                               + (way.isEmpty() ? way : u'\n' + way);
        key = u'_'
              + QString::fromLatin1(
                  QCryptographicHash::hash(source.toUtf8(), QCryptographicHash::Sha256).toHex().first(16));
    }
    const auto settings = [&key](const QString& given, QStringView kind) {
        return given.isEmpty() ? u"%1/%2/%3.json"_s.arg(configFolder(), kind, key) : absolutePath(given);
    };
    return {stateFolder() + u'/' + key, settings(config.thresholdsFile, u"thresholds"),
            settings(config.alertsFile, u"alerts")};
}

Result<> ClusterFiles::carryOver(const ClusterConfig& before, const ClusterConfig& after)
{
    ClusterConfig lasting = after;
    lasting.thresholdsFile = lasting.alertsFile = QString();
    const ClusterFiles from = of(before);
    const ClusterFiles to = of(lasting);
    for (const auto file : {&ClusterFiles::thresholds, &ClusterFiles::alerts}) {
        if (!QFile::exists(from.*file) || QFile::exists(to.*file))
            continue;
        if (auto copied = readTextFile(from.*file).and_then([&](const QString& text) {
                return writePrivateFile(to.*file, text.toUtf8());
            });
            !copied)
            return copied;
    }
    // If another process is recording there, it stays that process's.
    const bool moves = before.name.isEmpty() && QFile::exists(from.store) && !QFile::exists(to.store)
                       && FileLock(from.recorderLock()).tryToHold();
    if (moves && !QDir().rename(from.store, to.store))
        return failure(u"Cannot move %1 to %2"_s.arg(from.store, to.store));
    return {};
}

} // namespace rackglass
