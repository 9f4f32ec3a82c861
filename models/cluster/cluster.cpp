#include "models/cluster/cluster.h"

#include "models/cluster/collector.h"
#include "models/core/text.h"

namespace rackglass {

Cluster::Cluster(ClusterSetup setup, const Clock& clock)
    : m_config(setup.config)
    , m_interval(setup.poll.interval)
    , m_clock(clock)
    , m_snapshot(std::make_shared<Snapshot>())
    , m_thread(u"collector"_s, [this, setup = std::move(setup)]() mutable {
        return std::make_unique<Collector>(std::move(setup), m_clock, &m_history,
                                           [this](SnapshotPointer snapshot, bool) { receive(std::move(snapshot)); });
    })
{
}

SnapshotPointer Cluster::snapshot() const
{
    const std::scoped_lock lock(m_mutex);
    return m_snapshot;
}

void Cluster::receive(SnapshotPointer snapshot)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_snapshot.swap(snapshot);
    }
    if (!m_isAnnounced.exchange(true)) {
        QMetaObject::invokeMethod(this, [this] {
            m_isAnnounced = false;
            Q_EMIT changed();
        });
    }
}

SnapshotPointer pollOnce(ClusterSetup setup, const Clock& clock)
{
    setup.poll.once = true;
    QEventLoop loop;
    SnapshotPointer result;
    const Collector collector(std::move(setup), clock, nullptr, [&](SnapshotPointer snapshot, bool isFinal) {
        result = std::move(snapshot);
        if (isFinal)
            loop.quit();
    });
    loop.exec();
    return result;
}

} // namespace rackglass
