#include "models/remote/ssh_client.h"

#include "models/core/text.h"
#include "models/core/user.h"

#include <QHash>
#include <QRegularExpression>
#include <QSysInfo>

namespace rackglass {
namespace {

QString changedKeyInWords(const QString& log)
{
    static const QRegularExpression fingerprint(uR"(SHA256:[\w+/]+)"_s);
    static const QRegularExpression place(uR"(Offending \S+ key in (\S+))"_s);
    const QString known = place.match(log).captured(1);
    return u"its host key has changed, so this may be another machine. If it was reinstalled, check that its key is "
           "now %1, and remove the old one from %2"_s.arg(fingerprint.match(log).captured(),
                                                          known.isEmpty() ? u"known_hosts"_s : printable(known));
}

} // namespace

QStringList sshWords(const SshTarget& target, const QStringList& options)
{
    QStringList words{u"ssh"_s};
    if (!target.configFile.isEmpty())
        words << u"-F"_s << target.configFile;
    if (!target.user.isEmpty())
        words << u"-l"_s << target.user;
    if (target.port != 0)
        words << u"-p"_s << QString::number(target.port);
    return words << options << u"--"_s << target.host;
}

SshRoute SshRoute::of(const SshTarget& target)
{
    return {target.host, target.user, target.port == 0 ? 22 : target.port, target.jumps};
}

QStringList SshRoute::wordsToAsk(const SshTarget& target)
{
    return sshWords(target,
                    target.jumps.isEmpty() ? QStringList{u"-G"_s} : QStringList{u"-G"_s, u"-J"_s, target.jumps});
}

SshRoute SshRoute::parse(const QString& text)
{
    QHash<QString, QString> values;
    for (const QString& line : text.split(u'\n'))
        values.insert(line.section(u' ', 0, 0), line.section(u' ', 1).trimmed());
    values.removeIf([](QHash<QString, QString>::iterator entry) { return entry.value() == u"none"; });
    return {.host = values.value(u"hostname"_s),
            .user = values.value(u"user"_s),
            .port = values.value(u"port"_s).toInt(),
            .jumps = values.value(u"proxyjump"_s),
            .hasProxyCommand = values.contains(u"proxycommand"_s),
            .hasConnectTimeout = values.contains(u"connecttimeout"_s),
            .hasForwards = values.contains(u"localforward"_s) || values.contains(u"remoteforward"_s)
                           || values.contains(u"dynamicforward"_s)};
}

bool SshRoute::isLocal() const
{
    const QString own = QSysInfo::machineHostName();
    const QStringList names{u"localhost"_s, u"127.0.0.1"_s, u"::1"_s, own, own.section(u'.', 0, 0)};
    return names.contains(host, Qt::CaseInsensitive) && port == 22 && (user.isEmpty() || user == userName())
           && jumps.isEmpty() && !hasProxyCommand;
}

bool showsChangedKey(const QString& log)
{
    return log.contains(u"REMOTE HOST IDENTIFICATION HAS CHANGED");
}

SshFailure failureFrom(const QString& log, bool couldAsk)
{
    using enum SshFailure::Kind;
    if (showsChangedKey(log))
        return {KeyChanged, changedKeyInWords(log)};
    if (log.contains(u"REVOKED HOST KEY"))
        return {KeyChanged, u"its host key has been revoked"_s};
    if (log.contains(u"Host key verification failed")) {
        return {Refused, log.contains(u"strict checking")
                             ? u"its host key is not in known_hosts, and your SSH config accepts no new ones"_s
                             : u"its host key has not been accepted yet"_s};
    }
    static const QRegularExpression denied(uR"(Permission denied \((.*)\))"_s);
    if (const QString ways = denied.match(log).captured(1); !ways.isEmpty()) {
        const bool asks = ways.contains(u"password") || ways.contains(u"keyboard-interactive");
        return {Refused, couldAsk ? u"the login was refused (it takes %1)"_s.arg(printable(ways))
                         : asks   ? u"it asks for a password or a code"_s
                                  : u"it refused your SSH keys, or they need a passphrase"_s};
    }

    static const QRegularExpression refusal(
        u"(Too many authentication failures|Access denied|account has expired|Bad owner or permissions).*"_s);
    static const QRegularExpression connecting(u"ssh: connect to host \\S+ port (\\d+): (.*)"_s);
    if (const auto said = refusal.match(log); said.hasMatch())
        return {Refused, printable(said.capturedView().trimmed())};
    if (const auto said = connecting.match(log); said.hasMatch()) {
        const QString cause = said.captured(2).trimmed().toLower();
        return {cause.startsWith(u"network is") ? NoRoute
                : cause.endsWith(u"refused")    ? Other
                                                : Silence,
                u"%1 (SSH port %2)"_s.arg(cause, said.captured(1))};
    }
    if (log.contains(u"Could not resolve hostname"))
        return {Silence, u"host name not found"_s};
    if (log.contains(u"not responding") || log.contains(u"timed out"))
        return {Silence, u"its SSH server does not respond"_s};
    if (log.contains(u"kex_exchange_identification"))
        return {Other, u"the connection was closed before SSH began, as when sshd has too many logins at once"_s};

    static const QRegularExpression mismatch(u"Unable to negotiate with .*?: (no matching [^.]*)"_s);
    if (const auto said = mismatch.match(log); said.hasMatch())
        return {Setup, u"its sshd and this ssh have "_s + printable(said.captured(1).remove(u" found"_s))};
    if (log.contains(u"System is booting up") || log.contains(u"System is going down"))
        return {Other, u"it is starting or shutting down"_s};
    static const QRegularExpression hangUp(uR"(Connection closed by \S+ port)"_s);
    if (log.contains(hangUp))
        return {HungUp, u"it hung up during the login, as when PAM does not admit the account"_s};

    // A config file's fault is in the line before ssh gives up.
    const QStringList lines = log.trimmed().split(u'\n');
    const QString last = lines.value(lines.size() - (lines.back().contains(u": terminating, ") ? 2 : 1)).trimmed();
    return {Other, last.isEmpty() ? u"the connection was lost"_s : printable(last)};
}

} // namespace rackglass
