#include "models/cluster/cluster_setup.h"

#include "models/cluster/ledger.h"
#include "models/core/files.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inventory/node_file.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

Result<> readSecret(const QString& path, std::string& secret)
{
    if (path.isEmpty())
        return {};
    return readSecretFile(path).transform([&secret](const QString& line) { secret = line.toStdString(); });
}

/// libcurl opens the file itself. Trying it here gives one clear error in place of one for each node.
Result<> useFile(const QString& path, std::string& target)
{
    target = QFile::encodeName(absolutePath(path)).toStdString();
    return path.isEmpty() ? Result<>() : readTextFile(absolutePath(path)).transform([](const QString&) {});
}

Result<> readAccess(const Access& access, ClusterSetup& setup)
{
    if (!access.user.isEmpty() && !access.tokenFile.isEmpty())
        return failure(u"Give a user or a token file, not both"_s);
    if (access.user.isEmpty() != access.passwordFile.isEmpty())
        return failure(u"A user and a password file go together"_s);
    if (access.certificateFile.isEmpty() && !access.keyFile.isEmpty())
        return failure(u"A key file needs its client certificate"_s);

    Credentials& credentials = setup.poll.credentials;
    credentials.user = access.user.toStdString();
    return readSecret(access.passwordFile, credentials.password)
        .and_then([&] { return readSecret(access.tokenFile, credentials.bearerToken); })
        .and_then([&] { return useFile(access.certificateFile, credentials.certificateFile); })
        .and_then([&] { return useFile(access.keyFile, credentials.keyFile); })
        .and_then([&] { return useFile(access.caFile, setup.http.caFile); });
}

Result<> readTiming(const ClusterConfig& config, PollSettings& poll)
{
    poll.interval = config.interval.value_or(poll.interval);
    // Without persistence mode, nvidia-smi takes seconds for each GPU.
    poll.timeout = config.ssh.isAgentless ? config.timeout.value_or(30s) : config.timeout;
    if (poll.interval < 200ms || poll.interval > 1h)
        return failure(u"The interval must be from 0.2 to 3600 seconds"_s);
    if (poll.timeout && (*poll.timeout < 100ms || *poll.timeout > 10min))
        return failure(u"The timeout must be from 0.1 to 600 seconds"_s);
    return {};
}

template <typename T>
auto storeIn(T& target)
{
    return [&target](auto&& value) { target = std::forward<decltype(value)>(value); };
}

} // namespace

Result<Inventory> readInventory(const ClusterConfig& config)
{
    const auto readList = [&config](const QString& text) { return readNodeList(text, config.nodesFile); };
    auto list =
        config.nodesFile.isEmpty() ? NodeList() : readTextFile(absolutePath(config.nodesFile)).and_then(readList);
    if (!list)
        return failure(list.error());
    for (ListedTargets& targets : plainList(config.targets)) {
        targets.line = 0;
        list->push_back(std::move(targets));
    }
    return inventoryOf(*list, config.nodesFile, config.ssh);
}

Result<> checkInventory(const ClusterConfig& config, const Inventory& inventory)
{
    if (config.prometheus.isUsed()
        && (!config.targets.isEmpty() || !config.nodesFile.isEmpty() || config.ssh.isAgentless))
        return failure(u"A cluster is read from a Prometheus server or from its nodes, not both"_s);
    if (!inventory.entries.empty() || config.prometheus.isUsed())
        return {};
    if (inventory.badTargets.empty())
        return failure(u"%1 lists no nodes"_s.arg(config.nodesFile.isEmpty() ? u"The cluster"_s : config.nodesFile));
    return failure(inventory.badTargets.front().inWords());
}

Result<Inventory> knownNodes(const ClusterConfig& config)
{
    if (!config.prometheus.isUsed())
        return readInventory(config);
    Inventory inventory;
    for (const QString& name : Ledger(ClusterFiles::of(config).store, Database::Access::Read).recall().keys()) {
        if (name != config.prometheus.title())
            inventory.entries.push_back({.name = name, .ssh = {.host = isLoopback(name) ? QString() : name}});
    }
    return inventory;
}

Result<ClusterSetup> ClusterSetup::prepare(const ClusterConfig& config)
{
    ClusterSetup setup{.config = config};
    // Leave room for everything else that the program opens, and for the other ends of the demo's connections.
    constexpr int spareFiles = 100;
    setup.http.maxSockets = std::max((raiseOpenFileLimit() - spareFiles) / (config.isSimulated ? 3 : 1), 8);

    const QString folder = configFolder();
    const auto tables = std::make_shared<Tables>();
    setup.tables = tables;
    return config.ssh.check()
        .and_then([&] { return config.prometheus.check(); })
        .and_then([&] { return readInventory(config); })
        .transform(storeIn(setup.inventory))
        .and_then([&] { return checkInventory(config, setup.inventory); })
        .and_then([&] { return readTiming(config, setup.poll); })
        .and_then([&] { return readAccess(config.access, setup); })
        .and_then([&] { return Dialects::load(folder + u"/dialects"_s).transform(storeIn(tables->dialects)); })
        .and_then(
            [&] { return LimitTable::load(folder + u"/device-limits.json"_s).transform(storeIn(tables->limits)); })
        .and_then([&] { return XidCatalog::load(folder + u"/xids.json"_s).transform(storeIn(tables->xids)); })
        .and_then([&] { return LogCatalog::load(folder + u"/kernel-log.json"_s).transform(storeIn(tables->log)); })
        .and_then([&] { return CudaTable::load(folder + u"/cuda.json"_s).transform(storeIn(tables->cuda)); })
        .transform([&] { return std::move(setup); });
}

std::unique_ptr<Gateway> ClusterSetup::makeGateway() const
{
    return std::make_unique<Gateway>(inventory, config.ssh, config.isSimulated);
}

Result<> ClusterSetup::useStore()
{
    files = ClusterFiles::of(config);
    alerts.notifiesDesktop = !config.isSimulated;
    for (const QString& given : {config.thresholdsFile, config.alertsFile}) {
        if (!given.isEmpty() && !QFile::exists(absolutePath(given)))
            return failure(u"Cannot read %1: there is no such file"_s.arg(given));
    }
    const qint64 mebibytes = config.historyMib.value_or(historyBytes >> 20);
    if (mebibytes < 16 || mebibytes > 100'000'000)
        return failure(u"The history's limit must be from 16 to 100,000,000 MiB"_s);
    historyBytes = mebibytes << 20;
    return Thresholds::load(files.thresholds).transform(storeIn(thresholds));
}

Result<> ClusterSetup::checkScopes(const std::vector<Scope>& scopes, const Memories& recalled) const
{
    for (const Scope& scope : scopes) {
        bool isFound = std::ranges::any_of(inventory.entries, [&scope](const InventoryEntry& entry) {
            return scope.covers(entry.name, entry.labels, {})
                   || std::ranges::any_of(entry.urlLabels,
                                          [&scope](const Labels& labels) { return scope.covers({}, labels, {}); });
        });
        // A server's labels are not stored.
        isFound |= config.prometheus.isUsed() && scope.key != u"node" && scope.key != u"model";
        for (const auto& [name, memory] : recalled.asKeyValueRange())
            isFound |= scope.covers(name, {}, memory->cards.empty() ? QString() : memory->cards.front().card->model);
        if (!isFound)
            return failure(
                u"%1 is no node or group of %2. A node goes by the name that `rackglass check` gives it"_s.arg(
                    printable(scope.toText()), config.title()));
    }
    return {};
}

} // namespace rackglass
