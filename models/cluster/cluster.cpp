#include "models/cluster/cluster.h"

#include "models/cluster/job_desk.h"
#include "models/cluster/keeper.h"
#include "models/cluster/node_home.h"
#include "models/cluster/server_desk.h"

#include <QEventLoop>
#include <QPromise>

namespace rackglass {

namespace {

/// A future, and the function that fulfils it from any thread.
template <typename T>
std::pair<QFuture<T>, std::function<void(T)>> promised()
{
    auto promise = std::make_shared<QPromise<T>>();
    promise->start();
    return {promise->future(), [promise](T result) {
                promise->addResult(std::move(result));
                promise->finish();
            }};
}

} // namespace

Cluster::Cluster(ClusterSetup setup, const Clock& clock)
    : m_config(setup.config)
    , m_files(setup.files)
    , m_interval(setup.poll.interval)
    , m_clock(clock)
    , m_snapshot(std::make_shared<Snapshot>())
    , m_gateway(setup.makeGateway())
    , m_tables(setup.tables)
    , m_remote(*this, setup.tables)
    , m_keeper(u"keeper"_s, [this, setup = std::move(setup)]() mutable {
        return std::make_unique<Keeper>(std::move(setup), *m_gateway, m_clock,
                                        std::bind_front(&Cluster::receive, this));
    })
{
}

Cluster::~Cluster() = default;

SnapshotPointer Cluster::snapshot() const
{
    const std::scoped_lock lock(m_mutex);
    return m_snapshot;
}

WatchStatus Cluster::status() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status;
}

QFuture<Result<>> Cluster::apply(const IncidentAction& action)
{
    const auto promise = promised<Result<>>();
    m_keeper.post([action, fulfil = promise.second](Keeper& keeper) { fulfil(keeper.apply(action)); });
    return promise.first;
}

QFuture<Result<QByteArray>> Cluster::rawReply(size_t exporter)
{
    const auto promise = promised<Result<QByteArray>>();
    m_keeper.post([exporter, fulfil = promise.second](Keeper& keeper) { keeper.capture(exporter, fulfil); });
    return promise.first;
}

void Cluster::mergeLog(const QString& node, const KernelLog& log)
{
    m_keeper.post([node, log](Keeper& keeper) { keeper.mergeLog(node, log); });
}

void Cluster::mergeDiagnosis(const NodeDiagnosis& diagnosis)
{
    m_keeper.post([diagnosis](Keeper& keeper) { keeper.mergeDiagnosis(diagnosis); });
}

ServerDesk& Cluster::servers()
{
    if (!m_servers)
        m_servers = std::make_unique<ServerDesk>(*this);
    return *m_servers;
}

JobDesk& Cluster::jobs()
{
    if (!m_jobs)
        m_jobs = std::make_unique<JobDesk>(*this);
    return *m_jobs;
}

void Cluster::pollAgain(const QString& node)
{
    m_keeper.post([node](Keeper& keeper) { keeper.pollAgain(node); });
}

void Cluster::noteSshUse()
{
    m_keeper.post(&Keeper::noteSshUse);
}

void Cluster::receive(SnapshotPointer snapshot, WatchStatus status)
{
    const auto list = snapshot->incidents;
    {
        const std::scoped_lock lock(m_mutex);
        m_snapshot.swap(snapshot);
        m_status = std::move(status);
    }
    if (std::exchange(m_mark, list->mark) != list->mark)
        QMetaObject::invokeMethod(this, [this, list] { Q_EMIT incidentsChanged(list); });
    if (!m_isAnnounced.exchange(true)) {
        QMetaObject::invokeMethod(this, [this] {
            m_isAnnounced = false;
            Q_EMIT changed();
        });
    }
}

Site Cluster::siteOf(const QString& node)
{
    return {.node = node,
            .gateway = &gateway(),
            .store = files().store,
            .cluster = config().name,
            .tables = tables(),
            .clock = &clock(),
            .polled = [this, node] { return snapshot()->share(node); },
            .incidents = [this] { return snapshot()->incidents; },
            .permission = std::bind_front(&NodeHome::checkNotReadOnly, NodeHome{config(), node})};
}

} // namespace rackglass
