#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/server_session.h"
#include "app/cli/waiting.h"
#include "models/cluster/named_nodes.h"
#include "models/core/files.h"
#include "models/core/text.h"
#include "models/launch/server_census.h"
#include "models/launch/server_report.h"
#include "models/launch/server_sharing.h"

#include <QThreadPool>

#include <iostream>

namespace rackglass::cli {
namespace {

using ServerAction = ServersCommand::Action;

int listServers(const std::vector<Site>& sites, const std::shared_ptr<const Catalog>& catalog, bool asJson)
{
    ServerCensus census(sites, catalog);
    if (!waitUntil(census, [&census] { return census.isFinished(); }))
        return exitFailure;
    const std::vector servers = census.servers();
    if (asJson || !servers.empty())
        print(asJson ? serversAsJson(servers, census.problems())
                     : serversAsText(servers, systemClock().now()).toStdString());
    else if (census.problems().isEmpty())
        warn(sites.empty() ? u"No server has been started from here. Name a node or a cluster to look there"_s
                           : u"No server was found"_s);
    for (const auto [node, problem] : census.problems().asKeyValueRange())
        warn(u"%1 could not be asked: %2"_s.arg(node, problem));
    return census.problems().isEmpty() ? 0 : exitFailure;
}

Result<> printLog(ServerWatch& watch, const Server& first, bool follows)
{
    if (!first.listed.isOwn && first.log.lineCount() == 0)
        return failure(u"its log belongs to another account"_s);
    LogPrinter log(std::cout);
    waitUntil(watch, [&log, &watch, follows, id = first.id()] {
        const Server* server = watch.find(id);
        if (server)
            log.print(*server);
        const bool isLast = !follows || !server || server->state == Server::State::Ended;
        if (server && isLast && !server->log.openLine().isEmpty())
            print(server->log.openLine().toStdString() + '\n');
        return isLast || !std::cout;
    });
    return {};
}

Result<> askFromTerminal(const Site& site, const Server& server, const QString& prompt)
{
    if (server.state != Server::State::Ready)
        return failure(u"it is not ready: "_s + stateInWords(server));
    if (server.recipe->api == Api::None)
        return failure(u"its recipe does not say how it is asked"_s);
    if (prompt.isEmpty() && server.recipe->api == Api::OpenAi)
        return failure(u"give a --prompt"_s);
    ServerClient client(*site.gateway, site.node);
    QString last = u"\n"_s;
    const auto answered = awaited<Result<>>([&](QObject*, const auto& done) {
        askServer(client, server, prompt, [&last](const QString& piece) { print((last = piece).toStdString()); }, done);
    });
    print(last.endsWith(u'\n') ? "" : "\n");
    return answered.value_or(failure(u"cancelled"_s));
}

Result<> confirmStop(const Server& server, bool isConfirmed, const TerminalSignIn& signIn)
{
    if (const QString why = whyNoStop(server); !why.isEmpty())
        return failure(why);
    const QString question = questionBeforeStopping(server);
    if (question.isEmpty() || isConfirmed || signIn.confirm(question + u" Stop it?"_s))
        return {};
    return failure(signIn.canAsk() ? u"nothing was done"_s : question + u" Add --yes to stop it"_s);
}

/// `server` is a copy, since the watch goes on while this waits.
Result<int> actOn(ServerWatch& watch, const Server& server, const ServersCommand& command,
                  const std::shared_ptr<const Catalog>& catalog, const TerminalSignIn& signIn)
{
    const Site& site = watch.site();
    const auto succeed = [] { return 0; };
    switch (command.action) {
    case ServerAction::Logs: return printLog(watch, server, command.follows).transform(succeed);
    case ServerAction::Connect: return keepConnected(watch, server.id(), command.localPort, command.manner.asJson);
    case ServerAction::Ask: return askFromTerminal(site, server, command.prompt).transform(succeed);
    case ServerAction::Key:
        if (server.listed.key.isEmpty())
            return failure(server.record().hasKey ? u"its key is kept by another account"_s : u"it has no key"_s);
        return print(server.listed.key.toStdString() + '\n') ? 0 : exitFailure;
    case ServerAction::Share:
        print(awaited<QString>(std::bind_front(describeSharing, server, *site.gateway->targetOf(site.node)))
                  .value_or(QString())
                  .toStdString()
              + '\n');
        return 0;
    case ServerAction::Stop:
        return confirmStop(server, command.manner.isConfirmed, signIn)
            .and_then([&] {
                return awaited<Result<>>(std::bind_front(stopServer, site, server.record()))
                    .value_or(failure(u"cancelled"_s));
            })
            .transform([&server] { return print(server.id().toStdString() + " is stopped\n") ? 0 : exitFailure; });
    default: break;
    }
    if (command.appliesFix && (!server.ending || server.ending->fix.isEmpty()))
        return failure(u"no fix is known for it"_s);
    const auto token = command.tokenFile.isEmpty() ? QString() : readSecretFile(command.tokenFile);
    return token.and_then([&](const QString&) { return confirmStop(server, command.manner.isConfirmed, signIn); })
        .and_then([&] { return restartOf(server, command.appliesFix ? server.ending->fix : Values()); })
        .transform([&](LaunchRequest request) {
            request.token = *token;
            return launchFromTerminal(site, catalog, request, command.manner, signIn);
        });
}

int runOnOne(const Site& site, const ServersCommand& command, const std::shared_ptr<const Catalog>& catalog,
             const TerminalSignIn& signIn)
{
    ServerWatch watch(site, catalog, true);
    // A server that hangs is not waited for in order to stop it.
    if (!waitUntil(watch, [&] { return command.action == ServerAction::Ask ? watch.isSettled() : watch.hasAsked(); }))
        return exitFailure;
    const auto status = watch.choose(command.words.value(1)).and_then([&](const Server* server) {
        return actOn(watch, Server(*server), command, catalog, signIn);
    });
    return status ? *status : fail(site.node + u": "_s + status.error());
}

} // namespace

int run(const ServersCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const bool lists = command.action == ServerAction::List;
    const SourceChoice& source = command.source;
    auto nodes = command.words.isEmpty() ? NamedNodes::withServers(source.savedName, source.config)
                 : lists && command.words.size() > 1
                     ? NamedNodes::find(command.words, source.savedName, source.config)
                     : NamedNodes::ofServer(command.words.front(), source.savedName, source.config);
    if (!nodes)
        return fail(nodes.error());
    if (!lists && nodes->size() > 1)
        return fail(u"Name one node"_s);

    const TerminalSignIn signIn;
    const auto catalog = std::make_shared<const Catalog>(Catalog::load());
    const std::vector sites = nodes->sites(command.action == ServerAction::Restart, signIn.canAsk());
    quitOnSignals();
    const int status =
        lists ? listServers(sites, catalog, command.manner.asJson) : runOnOne(sites.front(), command, catalog, signIn);
    QThreadPool::globalInstance()->waitForDone();
    return status;
}

} // namespace rackglass::cli
