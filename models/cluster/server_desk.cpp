#include "models/cluster/server_desk.h"

#include "models/cluster/cluster.h"
#include "models/core/text.h"
#include "models/launch/server_report.h"

namespace rackglass {

QString ServerDesk::Row::state() const
{
    using enum Launch::Stage;
    const Launch::Stage stage = launch ? launch->stage() : Ready;
    if (stage == Checking || stage == Starting || stage == Cancelling)
        return stage == Checking ? u"Preflight"_s : stage == Starting ? u"Starting"_s : u"Stopping"_s;
    return server              ? stateInWords(*server)
           : stage == Failed   ? u"Failed"_s
           : problem.isEmpty() ? u"Checking"_s
                               : u"Unknown"_s;
}

Health ServerDesk::Row::health() const
{
    if (launch && (launch->stage() < Launch::Stage::Following || launch->stage() == Launch::Stage::Cancelling))
        return Health::Ok;
    return server                                               ? healthOf(*server)
           : launch && launch->stage() == Launch::Stage::Failed ? Health::Critical
           : problem.isEmpty()                                  ? Health::Ok
                                                                : Health::Warning;
}

QString ServerDesk::Row::model() const
{
    return server   ? modelInBrief(server->record())
           : launch ? launch->request().recipe->completed(launch->request().values).value(u"model"_s, id)
                    : QString();
}

QStringList ServerDesk::Row::trouble() const
{
    if (server)
        return troubleOf(*server);
    const QString text = !problem.isEmpty() ? u"The node cannot be asked: "_s + problem
                         : launch           ? launch->problem()
                                            : QString();
    return text.isEmpty() ? QStringList() : QStringList(text);
}

ServerDesk::ServerDesk(Cluster& cluster)
    : m_cluster(cluster)

    , m_reading([this](Found found) { take(std::move(found)); })
{
    // Changes come in bursts, and a watch may not be destroyed inside its own signal.
    m_tidying.setSingleShot(true);
    m_tidying.setInterval(30ms);
    m_tidying.callOnTimeout(this, &ServerDesk::tidy);
    // The command line launches too.
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, &ServerDesk::reload);
    ticker->start(10s);
    reload();
}

void ServerDesk::reload()
{
    m_reading.run([known = m_catalogStamp](const auto&) {
        const QString stamp = Catalog::stampOfFiles();
        return Found{stamp, stamp == known ? nullptr : std::make_shared<Catalog>(Catalog::load()), VisitedNode::all()};
    });
}

void ServerDesk::take(Found found)
{
    m_catalogStamp = found.stamp;
    if (found.catalog)
        m_catalog = std::move(found.catalog);
    for (const auto& [node, each] : m_watches)
        each->setCatalog(m_catalog);
    for (const VisitedNode& visited : found.visited) {
        const auto login = m_cluster.gateway().targetOf(visited.node);
        if (login && (visited.store == m_cluster.files().store || *login == visited.login)) {
            m_remembered << visited.node;
            watch(visited.node, false);
        }
    }
}

std::pair<QString, QList<int>> ServerDesk::placeOf(const Selection::Cells& cells) const
{
    const SnapshotPointer snapshot = m_cluster.snapshot();
    if (cells.size() != 1)
        return {snapshot->nodes.size() == 1 ? snapshot->nodes.front()->name : QString(), {}};
    QList<int> indices;
    const Node* node = snapshot->find(cells.begin().key());
    for (const Device& device : devicesOf(node)) {
        if ((*cells.begin())[size_t(device.slot)])
            indices << device.index();
    }
    std::ranges::sort(indices);
    return {cells.begin().key(),
            indices.size() > 1 && indices.size() < std::ssize(node->devices) ? indices : QList<int>()};
}

std::vector<Site> ServerDesk::candidatesFor(const LaunchRequest& request) const
{
    std::vector<Site> sites;
    for (const QString& node : NodeSearch::candidates(*m_cluster.snapshot(), request))
        sites.push_back(m_cluster.siteOf(node));
    return sites;
}

ServerWatch& ServerDesk::watch(const QString& node, bool isAttended)
{
    std::unique_ptr<ServerWatch>& watch = m_watches[node];
    if (!watch) {
        watch = std::make_unique<ServerWatch>(m_cluster.siteOf(node), m_catalog, isAttended);
        connect(watch.get(), &ServerWatch::changed, this, &ServerDesk::tidySoon);
    } else if (isAttended && !watch->problem().isEmpty()) {
        watch->refresh(true);
    }
    return *watch;
}

std::vector<ServerDesk::Row> ServerDesk::rows() const
{
    std::vector<Row> rows;
    for (const auto& [node, watch] : m_watches) {
        const size_t before = rows.size();
        for (const Server* server : watch->servers())
            rows.push_back({node, server->id(), server});
        for (const auto& launch : m_launches) {
            if (launch->node() != node)
                continue;
            const auto same = std::ranges::find(rows.begin() + qsizetype(before), rows.end(), launch->id(), &Row::id);
            (same == rows.end() ? rows.emplace_back(Row{.node = node, .id = launch->id(), .problem = watch->problem()})
                                : *same)
                .launch = launch.get();
        }
        if (rows.size() == before && !watch->problem().isEmpty() && m_remembered.contains(node))
            rows.push_back({.node = node, .problem = watch->problem()});
    }
    std::ranges::stable_sort(rows, naturalLess, &Row::node);
    return rows;
}

ServedDevices ServerDesk::servedDevices() const
{
    ServedDevices served;
    const SnapshotPointer snapshot = m_cluster.snapshot();
    for (const auto& [name, watch] : m_watches) {
        const Node* node = snapshot->find(name);
        for (const Server* server : node ? watch->servers() : std::vector<const Server*>()) {
            for (const Device& device : node->devices) {
                if (server->listed.isAlive() && server->record().holds(device.index(), device.card->identity))
                    served[name].insert(device.slot, u"%1 (%2)"_s.arg(modelInBrief(server->record()), server->id()));
            }
        }
    }
    return served;
}

ServerDesk::Search ServerDesk::search() const
{
    const auto isAsking = [](const auto& each) { return !each.second->hasAsked(); };
    return {m_lookedOn, m_toLookOn.size() + std::ranges::count_if(m_watches, isAsking), m_unasked};
}

void ServerDesk::launch(const QString& node, const LaunchRequest& request, const Launch::Mandate& mandate)
{
    const QString id = request.id();
    const auto isSame = [&](const auto& each) { return each->node() == node && each->id() == id; };
    std::erase_if(m_launches, [&](const auto& each) { return isSame(each) && each->isFinished(); });
    if (std::ranges::none_of(m_launches, isSame)) {
        const Launch* added =
            m_launches.emplace_back(std::make_unique<Launch>(watch(node, true), request, mandate)).get();
        connect(added, &Launch::changed, this, [this, added] { noteLaunch(*added); });
    }
    Q_EMIT changed();
    Q_EMIT launched(node, id);
}

void ServerDesk::noteLaunch(const Launch& launch)
{
    if (launch.stage() == Launch::Stage::Following)
        m_cluster.noteSshUse();
    if (launch.stage() == Launch::Stage::Ready)
        m_watches.at(launch.node())->connectTo(launch.id());
    // Its row is the server's, which knows nothing of that.
    if (launch.stage() == Launch::Stage::Failed && launch.mayHoldDevices())
        Q_EMIT failed(u"%1 on %2: %3"_s.arg(launch.id(), launch.node(), launch.problem()));
    if (launch.stage() == Launch::Stage::Refused)
        Q_EMIT refused(launch.node(), launch.request());
    tidySoon();
}

void ServerDesk::stop(const QString& node, const QString& id)
{
    const auto launch =
        std::ranges::find_if(m_launches, [&](const auto& each) { return each->node() == node && each->id() == id; });
    if (launch != m_launches.end() && !(*launch)->isFinished()) {
        (*launch)->cancel();
        if (!(*launch)->hasJoined())
            return;
    }
    if (launch != m_launches.end())
        m_launches.erase(launch);
    const auto found = m_watches.find(node);
    if (const Server* server = found == m_watches.end() ? nullptr : found->second->find(id)) {
        stopServer(m_cluster.siteOf(node), server->record(), this, [this, node, id](const Result<>& stopped) {
            watch(node, false).refresh();
            if (!stopped)
                Q_EMIT failed(u"%1 on %2 was not stopped: %3"_s.arg(id, node, stopped.error()));
        });
        found->second->noteStopping(id);
    }
    Q_EMIT changed();
}

void ServerDesk::lookOn(const QStringList& nodes)
{
    m_toLookOn = nodes;
    m_lookedOn = nodes.size();
    m_unasked.clear();
    Q_EMIT searchStarted();
    tidy();
}

void ServerDesk::lookOnAll()
{
    QStringList nodes;
    for (const SnapshotPointer snapshot = m_cluster.snapshot(); const NodePointer& node : snapshot->nodes)
        nodes << node->name;
    lookOn(nodes);
}

void ServerDesk::setTunnel(const QString& node, const QString& id, bool isWanted)
{
    isWanted ? watch(node, true).connectTo(id) : watch(node, false).disconnectFrom(id);
}

void ServerDesk::setShown(const QString& node)
{

    for (const auto& [name, watch] : m_watches)
        watch->setShown(name == node);
}

void ServerDesk::tidySoon()
{
    if (!m_tidying.isActive())
        m_tidying.start();
}

void ServerDesk::tidy()
{
    // One that has failed stays only to say what no server does.
    std::erase_if(m_launches, [](const auto& each) {
        return each->isFinished()
               && (each->stage() != Launch::Stage::Failed || each->problem().isEmpty() || each->server());
    });
    std::erase_if(m_watches, [this](const auto& each) { return letGo(*each.second); });
    constexpr qsizetype atOnce = 16;
    while (!m_toLookOn.isEmpty() && search().awaited - m_toLookOn.size() < atOnce)
        watch(m_toLookOn.takeFirst(), true);
    Q_EMIT changed();
}

bool ServerDesk::letGo(const ServerWatch& watch)
{
    const QString node = watch.site().node;
    const auto inBackground = [&watch](void (VisitedNode::*act)() const) {
        QThreadPool::globalInstance()->start(std::bind_front(act, VisitedNode::of(watch.site())));
    };
    if (!watch.servers().empty() && !m_remembered.contains(node)) {
        m_remembered << node;
        inBackground(&VisitedNode::save);
    }
    if (!watch.servers().empty()
        || std::ranges::any_of(m_launches, [&node](const auto& each) { return each->node() == node; }))
        return false;
    if (!watch.problem().isEmpty() && !m_remembered.contains(node)) {
        m_unasked << node;
        return true;
    }
    if (watch.isCurrent() && m_remembered.remove(node))
        inBackground(&VisitedNode::forget);
    return watch.isCurrent();
}

} // namespace rackglass
