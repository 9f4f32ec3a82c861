#include "models/cluster/named_nodes.h"

#include "models/cluster/ledger.h"
#include "models/cluster/saved_clusters.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/host_range.h"
#include "models/launch/visited_nodes.h"

#include <QCoreApplication>

namespace rackglass {
namespace {

/// In its saved cluster while it is still there, and otherwise by the login that was used.
Result<NodeHome> homeOf(ClusterConfig given, const VisitedNode& visited)
{
    if (auto home = visited.cluster.isEmpty() ? failure({}) : NodeHome::find(visited.node, visited.cluster, given))
        return home;
    given.ssh = SshSettings{.configFile = visited.login.configFile, .via = visited.login.jumps}.overriddenBy(given.ssh);
    const QString login = visited.login.title();
    return NodeHome::find(login, {}, given).or_else([&](const QString&) { return NodeHome::alone(login, given); });
}

} // namespace

Result<NamedNodes> NamedNodes::find(const QStringList& words, const QString& savedName, const ClusterConfig& given)
{
    const auto names = nodeNamesIn(words.join(u' '));
    if (!names)
        return failure(names.error());
    const bool namesUser = !names->filter(u"@"_s).isEmpty();
    NamedNodes found;
    for (const QString& name : *names) {
        // Where the cluster is given, its list is read only once.
        const bool isListed = !namesUser && !found.m_nodes.empty()
                              && !(savedName.isEmpty() && given.nodesFile.isEmpty())
                              && found.m_clusters.begin()->second.gateway->targetOf(name);
        const auto home =
            isListed ? NodeHome{found.m_nodes.front().config, name} : NodeHome::find(name, savedName, given);
        if (home && std::ranges::contains(found.m_nodes, home->node, &NodeHome::node))
            return failure(u"%1 is named twice"_s.arg(home->node));
        if (const auto added = home.and_then(std::bind_front(&NamedNodes::add, &found)); !added)
            return failure(added.error());
    }
    return found;
}

Result<NamedNodes> NamedNodes::withServers(const QString& savedName, const ClusterConfig& given)
{
    std::vector<Result<NodeHome>> homes;
    if (!savedName.isEmpty() || !given.nodesFile.isEmpty()) {
        const auto config =
            savedName.isEmpty() ? given : saved::loadCluster(savedName).transform([&given](const ClusterConfig& saved) {
                return saved.overriddenBy(given);
            });
        const auto inventory = config.and_then(knownNodes);
        if (!inventory)
            return failure(inventory.error());
        for (const InventoryEntry& entry : inventory->entries)
            homes.emplace_back(NodeHome{*config, entry.name});
    } else {
        std::vector<SshTarget> logins;
        for (const VisitedNode& visited : VisitedNode::all()) {
            if (!std::ranges::contains(logins, visited.login))
                homes.push_back(homeOf(given, visited));
            logins.push_back(visited.login);
        }
    }
    NamedNodes found;
    for (const Result<NodeHome>& home : homes) {
        if (const auto added = home.and_then(std::bind_front(&NamedNodes::add, &found)); !added)
            return failure(added.error());
    }
    return found;
}

Result<NamedNodes> NamedNodes::ofServer(const QString& node, const QString& savedName, const ClusterConfig& given)
{
    std::vector<VisitedNode> visits = VisitedNode::all();
    std::erase_if(visits, [&node](const VisitedNode& each) { return each.node != node; });
    if (visits.size() != 1 || !savedName.isEmpty() || !given.nodesFile.isEmpty() || given.ssh != SshSettings())
        return find({node}, savedName, given);
    NamedNodes found;
    return homeOf(given, visits.front()).and_then(std::bind_front(&NamedNodes::add, &found)).transform([&found] {
        return std::move(found);
    });
}

Result<> NamedNodes::add(const NodeHome& node)
{
    const QString store = ClusterFiles::of(node.config).store;
    m_nodes.push_back(node);
    if (const auto known = m_clusters.find(store); known != m_clusters.end())
        return known->second.setup.config.ssh.user == node.config.ssh.user
                   ? Result<>()
                   : failure(u"%1 has another user than the nodes before it. Give one user to all of a cluster"_s.arg(
                         node.node));
    return ClusterSetup::prepare(node.config).and_then([&](ClusterSetup setup) {
        return setup.useStore().transform([&] {
            auto gateway = setup.makeGateway();
            m_clusters.emplace(store, Home{std::move(setup), std::move(gateway)});
        });
    });
}

void NamedNodes::poll(Home& home, const QSet<QString>& names, bool isAttended)
{
    ClusterSetup setup = home.setup;
    setup.isAttended = isAttended;
    std::erase_if(setup.inventory.entries,
                  [&names](const InventoryEntry& entry) { return !names.contains(entry.name); });
    Memories recalled = Ledger(setup.files.store, Database::Access::Read).recall();
    home.collector =
        std::make_unique<Collector>(std::move(setup), *home.gateway, std::move(recalled), systemClock(),
                                    [&home](const Collector::Batch& batch) { home.polled = batch.snapshot; });
    for (const QDeadlineTimer patience(3min);
         std::ranges::contains(home.polled->nodes, NodeState::Pending, &Node::state) && !patience.hasExpired();)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // The survey reads the same tools.
    if (home.setup.config.ssh.isAgentless)
        home.collector.reset();
}

void NamedNodes::pollAll(bool isAttended)
{
    QSet<QString> names;
    for (const NodeHome& node : m_nodes)
        names.insert(node.node);
    for (auto& [store, home] : m_clusters) {
        if (const ClusterConfig& config = home.setup.config;
            !(config.name.isEmpty() && config.nodesFile.isEmpty()) && !config.ssh.isReadOnly)
            poll(home, names, isAttended);
    }
}

std::vector<Site> NamedNodes::sites(bool polls, bool isAttended)
{
    std::map<QString, std::shared_ptr<const IncidentList>> incidents;
    if (polls) {
        pollAll(isAttended);
        for (const auto& [store, home] : m_clusters)
            incidents[store] = Ledger(store, Database::Access::Read).book().list();
    }
    std::vector<Site> sites;
    for (const NodeHome& node : m_nodes) {
        const QString store = ClusterFiles::of(node.config).store;
        const Home& home = m_clusters.at(store);
        sites.push_back(
            {.node = node.node,
             .gateway = home.gateway.get(),
             .store = store,
             .cluster = node.config.name,
             .tables = home.setup.tables,
             .clock = &systemClock(),
             .polled = [&home, name = node.node] { return home.polled ? home.polled->share(name) : nullptr; },
             .incidents = [list = incidents[store]] { return list; },
             .permission = std::bind_front(&NodeHome::checkNotReadOnly, node)});
    }
    return sites;
}

std::vector<DiagnosisTarget> NamedNodes::targets(const QList<int>& indices, bool isAttended)
{
    std::vector<DiagnosisTarget> targets;
    for (const Site& site : sites(true, isAttended))
        targets.push_back({site, indices});
    return targets;
}

Result<> NamedNodes::record(const NodeDiagnosis& diagnosis, Time now) const
{
    return diagnosis.devices.empty()
               ? Result<>()
               : std::ranges::find(m_nodes, diagnosis.node, &NodeHome::node)->record(diagnosis, now);
}

} // namespace rackglass
