#include "models/cluster/server_change.h"

#include "models/cluster/site_change.h"
#include "models/launch/visited_nodes.h"

#include <QRandomGenerator>
#include <QThreadPool>

namespace rackglass {
namespace {

QString newKey()
{
    std::array<quint32, 6> random{};
    QRandomGenerator::system()->fillRange(random.data(), random.size());
    return u"rg-"_s
           + QString::fromLatin1(QByteArray(reinterpret_cast<const char*>(random.data()), sizeof random).toHex());
}

} // namespace

void startServer(const Site& site, const LaunchRequest& request, const LaunchFacts& facts, const LaunchPlan& plan,
                 QObject* context, std::function<void(const Start&)> done)
{
    const ServerRecord& record = plan.record;

    QStringList replaced;
    QString key = record.hasKey ? newKey() : QString();
    for (const ListedServer& server : facts.listing.servers) {

        if (server.record.id == record.id || server.record.id == request.replaces)
            replaced << u"%1:%2:%3"_s.arg(server.record.id, nameOf(server.record.runtime), server.record.asListed);
        // Its clients go on working.
        if (server.record.id == request.replaces && record.hasKey && !server.key.isEmpty())
            key = server.key;
    }
    const QString common = remoteScript(u"server_common"_s);
    const NodeChange change{.node = site.node,
                            .title = (request.replaces == record.id ? u"Restart "_s : u"Start "_s) + record.id,
                            .commands = plan.commands,
                            .parameters = {{u"id"_s, record.id},
                                           {u"record"_s, record.encode()},
                                           {u"engine"_s, nameOf(record.runtime)},
                                           {u"common"_s, common},
                                           {u"keeper"_s, remoteScript(u"server_keeper"_s)},
                                           {u"seen"_s, facts.listing.kept.join(u' ')},
                                           {u"replaced"_s, replaced.join(u' ')},
                                           {u"download"_s, plan.download},
                                           {u"key"_s, key},
                                           {u"key_variable"_s, request.recipe->keyVariable},
                                           {u"token"_s, plan.passesToken ? facts.token : QString()}},
                            .deadline = 3min,
                            .harness = common + remoteScript(u"server_start"_s)};
    QThreadPool::globalInstance()->start([visited = VisitedNode::of(site)] { visited.save(); });
    changeSite(site, change, context, [done = std::move(done)](const RemoteOutcome& outcome) {
        using enum Start::Outcome;
        done({outcome.failure        ? (outcome.hasStarted ? Unknown : Failed)
              : outcome.status == 0  ? Started
              : outcome.status == 75 ? Overtaken
                                     : Failed,
              problemOf(outcome)});
    });
}

void stopServer(const Site& site, const ServerRecord& record, QObject* context,
                std::function<void(const Result<>&)> done)
{
    const QString common = remoteScript(u"server_common"_s);
    const QString what = record.runtime == Runtime::Bare ? u"its processes"_s : u"its container"_s;
    const NodeChange change{.node = site.node,
                            .title = u"Stop "_s + record.id,
                            .commands =
                                uR"(remove_server %1 %2 "$record" # ends %3, and removes its log and key)"_s.arg(
                                    shellQuoted(record.id), nameOf(record.runtime), what),
                            .parameters = {{u"common"_s, common}, {u"record"_s, record.asListed}},
                            .deadline = 3min,
                            .harness = common + uR"(take_turn; eval "$commands")"_s};
    changeSiteIfAllowed(site, change, context, std::move(done));
}

QString whyNoStop(const Server& server)
{
    const ListedServer& listed = server.listed;
    return listed.isOfThisAccount || listed.isInContainer || !listed.hasKeeper
               ? QString()
               : u"it runs under the account %1, so only that account can stop it"_s.arg(listed.account);
}

QString questionBeforeStopping(const Server& server)
{
    if (!server.isOthers() || !server.listed.isAlive())
        return {};
    return u"%1 on %2 was started by %3, who may be using it."_s.arg(server.id(), server.node, server.record().owner);
}

Result<LaunchRequest> restartOf(const Server& server, const Values& fix)
{
    const ServerRecord& record = server.record();
    if (!server.listed.isOwn)
        return failure(u"it was started under another account"_s);
    if (server.recipe->name != record.recipe)
        return failure(u"its recipe, %1, is not on this machine"_s.arg(record.recipe));
    return LaunchRequest{server.recipe, record.values, record.chosenDevices, record.id}.with(fix);
}

} // namespace rackglass
