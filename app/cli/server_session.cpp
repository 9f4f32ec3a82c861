#include "app/cli/server_session.h"

#include "app/cli/console.h"
#include "app/cli/waiting.h"
#include "models/core/text.h"
#include "models/launch/preflight.h"
#include "models/launch/server_report.h"

#include <iostream>

namespace rackglass::cli {
namespace {

/// Returns whether it finished by itself.
bool followLaunch(Launch& launch, ServerWatch& watch, bool detaches)
{
    const QObject context;
    LogPrinter log(std::cerr);
    QString told;
    const auto tell = [&] {
        const Server* server = launch.server();
        if (!server)
            return;
        log.print(*server);
        if (const QString state = stateInWords(*server);
            server->state != Server::State::Checking && !launch.isFinished() && std::exchange(told, state) != state)
            warn((QStringList(server->id() + u": "_s + state) + troubleOf(*server)).join(u". "));
    };
    QObject::connect(&watch, &ServerWatch::changed, &context, tell);
    return waitUntil(launch,
                     [&] { return launch.isFinished() || (detaches && launch.stage() == Launch::Stage::Following); });
}

int reportFailure(const Launch& launch)
{
    const Server* server = launch.server();
    const QString place = u"%1 %2"_s.arg(launch.node(), launch.id());
    if (launch.stage() == Launch::Stage::Cancelled)
        return fail(place + u": cancelled"_s);
    if (!server || !server->ending)
        return fail(place + u": "_s + launch.problem());
    warn(place + u" has failed"_s);
    std::ranges::for_each(troubleOf(*server), warn);
    if (!server->ending->fix.isEmpty())
        warn(u"To try again with %1: rackglass servers restart %2 --fix"_s.arg(fixInWords(server->ending->fix), place));
    return exitFailure;
}

int printDryRun(const QString& node, const LaunchPlan& plan, const LaunchManner& manner)
{
    print(manner.asJson ? planAsJson(plan) : plan.commands.toStdString() + '\n');
    if (!plan.obstacle.isEmpty())
        return fail(node + u": "_s + plan.obstacle);
    return plan.refusal(manner.overrides).isEmpty() ? 0 : exitFailure;
}

} // namespace

void LogPrinter::print(const Server& server)
{
    if (std::exchange(m_started, server.record().started) != m_started)
        m_printed = 0;
    for (const QString& line : server.log.linesAfter(m_printed))
        m_stream << line.toStdString() << '\n';
    m_stream.flush();
    m_printed = server.log.lineCount();
}

int launchFromTerminal(const Site& site, const std::shared_ptr<const Catalog>& catalog, const LaunchRequest& request,
                       const LaunchManner& manner, const TerminalSignIn& signIn)
{
    const auto failAtNode = [&site](const QString& cause) { return fail(site.node + u": "_s + cause); };
    const auto facts = awaited<LaunchFacts>(std::bind_front(gatherFacts, site, request, 10min));
    if (!facts)
        return exitFailure;
    const LaunchPlan plan = LaunchPlan::of(request, *facts);
    std::cerr << checksAsText(plan, site.node).toStdString();
    if (manner.isDryRun)
        return printDryRun(site.node, plan, manner);
    if (!plan.obstacle.isEmpty())
        return failAtNode(plan.obstacle);
    if (!plan.refusal(manner.overrides).isEmpty())
        return failAtNode(u"a check has failed, so nothing was started. --force overrides it"_s);
    const bool asks = !manner.isConfirmed && !plan.isRunning;
    if (asks)
        std::cerr << '\n' << plan.commands.toStdString() << "\n\n";
    if (asks && !signIn.confirm(u"Run this on %1?"_s.arg(site.node)))
        return failAtNode(signIn.canAsk() ? u"nothing was done"_s : u"add --yes to run this"_s);

    ServerWatch watch(site, catalog, true);
    Launch launch(watch, request, {asks ? std::optional(plan) : std::nullopt, manner.isConfirmed, manner.overrides},
                  facts);
    if (!followLaunch(launch, watch, manner.detaches)) {
        // A terminal that is closed has not asked for the server to go.
        if (!wasHungUp())
            launch.cancel();
        waitUntil(launch, [&launch] {
            return launch.isFinished() || (wasHungUp() && launch.stage() != Launch::Stage::Starting);
        });
    }
    if (launch.stage() != Launch::Stage::Ready && launch.stage() != Launch::Stage::Following)
        return reportFailure(launch);
    if (manner.connects && !wasHungUp())
        return keepConnected(watch, launch.id(), 0, manner.asJson);

    waitUntil(watch, [&watch] { return watch.isSettled(); });
    const Server* server = watch.find(launch.id());
    if (!server)
        return failAtNode(watch.problem().isEmpty() ? launch.id() + u" is not there"_s : watch.problem());
    print(manner.asJson ? serversAsJson({server}, {}) : serversAsText({server}, site.clock->now()).toStdString());
    warn(u"For an endpoint on this machine: rackglass servers connect %1 %2"_s.arg(site.node, launch.id()));
    return server->state == Server::State::Ended ? exitFailure : 0;
}

int keepConnected(ServerWatch& watch, const QString& id, int localPort, bool asJson)
{
    watch.connectTo(id, localPort);
    QString told;
    QString end;
    waitUntil(watch, [&] {
        const Server* server = watch.find(id);
        if (!server || server->state == Server::State::Ended)
            end = server ? troubleOf(*server).join(u". ") : u"it has been stopped"_s;
        else if (localPort > 0 && server->localPort > 0 && server->localPort != localPort)
            end = u"port %1 cannot be had on this machine"_s.arg(localPort);
        if (!end.isEmpty())
            return true;
        const bool isOpen = server->localPort > 0 && server->state == Server::State::Ready;
        const QString news = isOpen ? endpointOf(*server)
                             : server->state == Server::State::Ready
                                 ? server->tunnelProblem
                                 : (QStringList(stateInWords(*server)) + troubleOf(*server)).join(u". ");
        if (news.isEmpty() || std::exchange(told, news) == news)
            return false;
        if (!isOpen) {
            warn(id + u": "_s + news);
            return false;
        }
        print(asJson ? serversAsJson({server}, {}) : news.toStdString() + '\n');
        if (server->record().hasKey)
            warn(u"API_KEY=$(rackglass servers key %1 %2)"_s.arg(shellQuoted(server->node), id));
        warn(curlLineFor(*server));
        warn(u"Ctrl+C closes the tunnel, and leaves the server running"_s);
        return false;
    });
    return end.isEmpty() ? 0 : fail(id + u": "_s + end);
}

} // namespace rackglass::cli
