#include "models/launch/server_listing.h"

#include "models/core/text.h"

#include <map>

namespace rackglass {
namespace {

using ServersById = std::map<QString, ListedServer>;

void readFolder(const QString& text, qint64 clock, const QString& account, ServersById& servers)
{
    QHash<QString, QString> fields;
    for (const QString& line : text.split(u'\n'))
        fields.insert(line.section(u' ', 0, 0), line.section(u' ', 1).trimmed());
    const auto record = ServerRecord::decode(fields.value(u"record"_s));
    if (!record)
        return;
    ListedServer& server = servers[record->id] = {.record = *record,
                                                  .account = account,
                                                  .isOwn = true,
                                                  .isStopping = fields.contains(u"stopping"_s),
                                                  .wasReady = fields.contains(u"ready"_s),
                                                  .key = printable(fields.value(u"key"_s)),
                                                  .log = QByteArray::fromBase64(fields.value(u"log"_s).toLatin1()),
                                                  .logStart = fields.value(u"from"_s).toLongLong()};
    if (fields.contains(u"status"_s))
        server.status = fields.value(u"status"_s).toInt();
    if (const qint64 written = fields.value(u"written"_s).toLongLong(); written > 0)
        server.quietFor = 1s * std::max<qint64>(clock - written, 0);
    if (fields.contains(u"downloaded"_s))
        server.downloadedBytes = fields.value(u"downloaded"_s).toDouble() * 1024;
}

/// Two accounts can each have a server of one id. One that runs hides one that does not; null for the hidden one.
ListedServer* entryFor(const ServerRecord& record, bool runs, ServersById& servers)
{
    ListedServer& server = servers[record.id];
    if (server.record.id.isEmpty() || (server.record.started != record.started && runs && !server.isAlive()))
        server = {.record = record};
    return server.record.started == record.started ? &server : nullptr;
}

void readContainers(const RemoteOutcome& outcome, Runtime engine, ServersById& servers)
{
    const QString section = u"containers "_s + nameOf(engine);
    for (const QString& line : outcome.lines(section)) {
        const QStringList words = line.trimmed().split(u' ');
        const auto record = ServerRecord::decode(words.value(2));
        const bool runs = !QStringList{u"exited"_s, u"dead"_s, u"created"_s}.contains(words.value(1));
        ListedServer* server =
            record && words[0] == u"rackglass-"_s + record->id ? entryFor(*record, runs, servers) : nullptr;
        if (!server)
            continue;
        server->record.runtime = engine;
        server->isInContainer = runs;
        if (const QStringList log = outcome.sections(u"engine-log "_s + record->id);
            !log.isEmpty() && !server->status) {
            server->log = QByteArray::fromBase64(log.front().toLatin1());
            server->logStart.reset();
            server->quietFor.reset();
        }
    }
    for (auto& [id, server] : servers) {
        if (server.record.runtime == engine && !server.hasKeeper && !server.status)
            server.isUncertain = outcome.sections(section).isEmpty();
    }
}

} // namespace

RemoteCommand ServerListing::command(const Wish& wish)
{
    QStringList offsets;
    for (const auto [id, offset] : wish.offsets.asKeyValueRange())
        offsets << u"%1:%2"_s.arg(id, QString::number(offset));
    static const QString script = remoteScript(u"server_common"_s) + remoteScript(u"servers"_s);
    return {.script = script,
            .parameters = {{u"most"_s, QString::number(wish.logBytes)},
                           {u"offsets"_s, offsets.join(u' ')},
                           {u"ready"_s, wish.ready.join(u' ')}}};
}

Result<ServerListing> ServerListing::of(const RemoteOutcome& outcome)
{
    if (outcome.failure || outcome.sections(u"end"_s).isEmpty())
        return failure(outcome.failure ? outcome.failure->message : u"listing its servers broke off"_s);
    ServerListing listing{.account = printable(outcome.section(u"account"_s)), .jobs = outcome.lines(u"jobs"_s)};
    for (const QString& port : outcome.lines(u"ports"_s))
        listing.ports << port.toInt(nullptr, 16);

    ServersById servers;
    for (const QString& text : outcome.sections(u"folder"_s))
        readFolder(text, outcome.section(u"clock"_s).toLongLong(), listing.account, servers);
    for (const QString& id : outcome.lines(u"workers"_s)) {
        if (const auto found = servers.find(id); found != servers.end())
            found->second.hasWorkers = true;
    }
    QStringList keepers = outcome.lines(u"keepers"_s);
    std::ranges::stable_partition(keepers,
                                  [&listing](const QString& line) { return line.startsWith(listing.account + u' '); });
    for (const QString& line : std::as_const(keepers)) {
        listing.kept << line.section(u' ', 1, 1);
        const auto record = ServerRecord::decode(line.section(u' ', 2));
        if (ListedServer* server = record ? entryFor(*record, true, servers) : nullptr) {
            server->hasKeeper = true;
            server->account = server->isOwn ? server->account : printable(line.section(u' ', 0, 0));
        }
    }
    for (const Runtime engine : {Runtime::Docker, Runtime::Podman})
        readContainers(outcome, engine, servers);

    for (auto& [id, server] : servers) {
        server.isOfThisAccount = server.account == listing.account;
        listing.servers.push_back(std::move(server));
    }
    std::ranges::stable_sort(listing.servers, {}, [](const ListedServer& each) { return each.record.started; });
    return listing;
}

const ListedServer* ServerListing::find(const QString& id) const
{
    const auto found = std::ranges::find(servers, id, [](const ListedServer& each) { return each.record.id; });
    return found == servers.end() ? nullptr : &*found;
}

} // namespace rackglass
