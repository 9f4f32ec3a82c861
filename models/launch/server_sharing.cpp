#include "models/launch/server_sharing.h"

#include "models/launch/server_report.h"
#include "models/remote/child_process.h"
#include "models/remote/ssh_client.h"

namespace rackglass {
namespace {

QString sharingText(const Server& server, const SshRoute& route)
{
    static const QRegularExpression users(u"[^,]*@"_s);
    QStringList words{u"ssh"_s, u"-N"_s};
    for (const int port : server.record().ports)
        words << u"-L"_s << u"%1:127.0.0.1:%1"_s.arg(port);
    if (!route.jumps.isEmpty())
        words << u"-J"_s << QString(route.jumps).remove(users);
    if (route.port != 22)
        words << u"-p"_s << QString::number(route.port);
    Server theirs = server;
    theirs.localPort = server.record().port();
    QStringList lines{u"# Any account on %1 can open this tunnel:"_s.arg(server.node), shellLine(words << route.host)};
    if (route.hasProxyCommand)
        lines << u"# It also needs the ProxyCommand of your SSH config."_s;
    lines << (server.record().hasKey ? u"# Then, with the key (sent separately) in API_KEY:"_s : u"# Then:"_s)
          << curlLineFor(theirs);
    return lines.join(u'\n');
}

} // namespace

void describeSharing(const Server& server, const SshTarget& login, QObject* context,
                     std::function<void(const QString&)> done)
{
    const auto process = std::make_shared<ChildProcess>();
    auto* holder = new QObject(context);
    QObject::connect(holder, &QObject::destroyed, [process] { process->reset(); });
    *process = startChild(SshRoute::wordsToAsk(login), QProcess::SeparateChannels, [=, done = std::move(done)] {
        const SshRoute route = SshRoute::parse(QString::fromUtf8((*process)->readAll()));
        holder->deleteLater();
        done(sharingText(server, route.host.isEmpty() ? SshRoute::of(login) : route));
    });
}

} // namespace rackglass
