#include "models/cluster/node_home.h"

#include "models/cluster/cluster_setup.h"
#include "models/cluster/ledger.h"
#include "models/cluster/node_change.h"
#include "models/cluster/saved_clusters.h"
#include "models/core/text.h"

#include <QFile>

namespace rackglass {
namespace {

/// With or without its domain.
bool isSameHost(const QString& a, const QString& b)
{
    const auto isShortFor = [](const QString& name, const QString& whole) {
        return !name.contains(u'.') && whole.startsWith(name + u'.', Qt::CaseInsensitive);
    };
    return !a.isEmpty() && (a.compare(b, Qt::CaseInsensitive) == 0 || isShortFor(a, b) || isShortFor(b, a));
}

struct Match
{
    /// Empty if it is not there.
    QString name;
    /// It was given a domain or a port that the cluster does not have for it, so it may be another machine.
    bool isDoubtful = false;
};

/// By its name, or by the host that it is polled or logged in to at.
Result<Match> matchIn(const ClusterConfig& config, const SshTarget& wanted, const QString& word)
{
    return knownNodes(config).transform([&](const Inventory& inventory) {
        Match found;
        for (const InventoryEntry& entry : inventory.entries) {
            if (entry.name == word)
                return Match{entry.name};
            const SshTarget login = config.ssh.targetFor(entry.name, entry.ssh).value_or(SshTarget());
            const std::array hosts{entry.name, entry.ssh.host, login.host};
            const auto isIt = [&wanted](const QString& host) { return isSameHost(host, wanted.host); };
            const auto isSurelyIt = [&](const QString& host) {
                return isIt(host) && host.size() >= wanted.host.size();
            };
            const bool hasItsPort =
                wanted.port == 0 || wanted.port == (login.port == 0 ? 22 : login.port)
                || std::ranges::contains(entry.urls, wanted.port, [](const QUrl& url) { return url.port(); });
            if ((found.name.isEmpty() || found.isDoubtful) && (hasItsPort || login.port == 0)
                && std::ranges::any_of(hosts, isIt))
                found = {entry.name, !hasItsPort || std::ranges::none_of(hosts, isSurelyIt)};
        }
        return found;
    });
}

Node nodeFrom(const QString& name, const NodeMemory& memory)
{
    Node node{.name = name};
    for (const CardMemory& card : memory.cards)
        node.devices.push_back({.card = card.card,
                                .slot = card.slot,
                                .resetAfter = card.resetAfter.value_or(Time()),
                                .cardKey = card.key});
    return node;
}

} // namespace

Result<NodeHome> NodeHome::find(const QString& node, const QString& savedName, const ClusterConfig& given)
{
    const auto wanted = SshTarget::parse(node);
    std::vector<NodeHome> homes;
    QString doubt;
    const bool isSearch = savedName.isEmpty() && given.nodesFile.isEmpty();
    for (const QString& name : isSearch ? saved::clusterNames() : QStringList(savedName)) {
        // One that cannot be read may be the one that says read-only.
        const auto config = name.isEmpty() ? given : saved::loadCluster(name);
        const auto found = config.and_then(
            [&](const ClusterConfig& each) { return matchIn(each, wanted.value_or(SshTarget()), node); });
        if (!found)
            return failure(found.error());
        if (found->isDoubtful)
            doubt =
                u"%1 may or may not be %2 of %3. If it is, call it that; if not, list it in a file for --nodes"_s.arg(
                    printable(node), found->name, config->title());
        else if (!found->name.isEmpty())
            homes.push_back({config->overriddenBy(given), found->name});
        else if (!isSearch && config->prometheus.isUsed() && wanted) // it has not been watched yet
            homes.push_back({config->overriddenBy(given), wanted->host});
    }
    if (homes.size() > 1) {
        return failure(u"%1 is in both %2 and %3. Choose with --cluster"_s.arg(printable(node), homes[0].config.name,
                                                                               homes[1].config.name));
    }
    if (!homes.empty()) {
        if (wanted && !wanted->user.isEmpty())
            homes.front().config.ssh.user = wanted->user;
        return homes.front();
    }
    if (!doubt.isEmpty())
        return failure(doubt);
    if (!isSearch)
        return failure(
            u"%1 is no node of %2"_s.arg(printable(node), savedName.isEmpty() ? given.nodesFile : savedName));
    return alone(node, given);
}

Result<NodeHome> NodeHome::alone(const QString& node, const ClusterConfig& given)
{
    const auto wanted = SshTarget::parse(node);
    if (!wanted)
        return failure(u"%1 is not a valid node: %2"_s.arg(printable(withoutSecrets(node)), wanted.error()));
    NodeHome home{given, SshTarget{wanted->host, {}, wanted->port}.title()};
    home.config.targets = {node};
    home.config.ssh.isAgentless = true;
    return readInventory(home.config).transform([&home](const Inventory& inventory) {
        home.node = inventory.entries.empty() ? home.node : inventory.entries.front().name;
        return home;
    });
}

Result<> NodeHome::checkNotReadOnly(const QString& slurmName) const
{
    for (const QString& name : config.name.isEmpty() ? saved::clusterNames() : QStringList()) {
        const auto other = saved::loadCluster(name);
        if (!other)
            return failure(other.error());
        for (const QString& alias : other->ssh.isReadOnly ? QStringList{node, slurmName} : QStringList()) {
            if (const auto found = matchIn(*other, SshTarget::parse(alias).value_or(SshTarget()), alias);
                !found || !found->name.isEmpty())
                return failure(u"it is a node of %1, which is read-only"_s.arg(name));
        }
    }
    return {};
}

Result<> NodeHome::record(const Inspection& inspection, Time now) const
{
    const QString store = ClusterFiles::of(config).store;
    if (!inspection.log || !QFile::exists(store))
        return {};
    Ledger ledger(store, Database::Access::Write);
    const auto memory = ledger.recall().value(node);
    const Node known = memory ? nodeFrom(node, *memory) : Node();
    if (inspection.contradicts(known))
        return failure(Inspection::anotherMachine());
    ledger.noteSshUse();
    if (memory)
        ledger.merge(known, *inspection.log, now);
    return ledger.problem().isEmpty() ? Result<>() : failure(ledger.problem());
}

Result<> NodeHome::record(const NodeDiagnosis& diagnosis, Time now) const
{
    Ledger ledger(ClusterFiles::of(config).store, Database::Access::Write);
    const auto memory = ledger.recall().value(node);
    Node known = memory ? nodeFrom(node, *memory) : Node{.name = node};
    // One that has never been watched has only the cards that were found there, each in the slot of its index.
    for (const DeviceDiagnosis& device :
         known.devices.empty() ? std::span(diagnosis.devices) : std::span<const DeviceDiagnosis>()) {
        const Card card{.index = device.index,
                        .uuid = device.uuid,
                        .identity = device.identity,
                        .model = device.model,
                        .pciAddress = device.pciAddress};
        known.devices.push_back({.card = std::make_shared<Card>(card),
                                 .slot = device.index,
                                 .cardKey = cardKeyOf(node, device.index, device.identity)});
    }
    ledger.noteSshUse();
    ledger.merge(known, diagnosis, now);
    return ledger.problem().isEmpty() ? Result<>() : failure(ledger.problem());
}

Result<QString> NodeHome::drainReason() const
{
    Ledger ledger(ClusterFiles::of(config).store, Database::Access::Read);
    IncidentPointer worst;
    for (const IncidentPointer& incident : ledger.book().list()->incidents) {
        if (!incident->resolvedAt && incident->nodes().contains(node)
            && (!worst || incident->severity() > worst->severity()))
            worst = incident;
    }
    return worst ? Result<QString>(rackglass::drainReason(*worst))
                 : failure(u"%1 has no open incident, so give a --reason"_s.arg(node));
}

} // namespace rackglass
