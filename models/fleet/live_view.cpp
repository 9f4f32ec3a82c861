#include "models/fleet/live_view.h"

#include <QtConcurrentRun>

namespace rackglass {

LiveView::LiveView(QObject* parent)
    : QObject(parent)
    , m_snapshot(std::make_shared<Snapshot>())
    , m_view(FleetView::build(m_snapshot, m_options))
{
    connect(&m_build, &QFutureWatcherBase::finished, this, &LiveView::finishBuild);
}

void LiveView::setSnapshot(SnapshotPointer snapshot)
{
    m_snapshot = std::move(snapshot);
    rebuild();
}

void LiveView::setLayer(Layer layer)
{
    m_options.layer = layer;
    rebuild();
}

void LiveView::setFilter(Filter filter)
{
    m_options.filter = std::move(filter);
    rebuild();
}

void LiveView::setGrouping(std::optional<Grouping> grouping)
{
    m_options.grouping = std::move(grouping);
    rebuild();
}

void LiveView::setTableOrder(std::optional<table::Order> order)
{
    m_options.tableOrder = order;
    rebuild();
}

void LiveView::rebuild()
{
    // One build at a time; whatever changes meanwhile goes into the next.
    m_isOutdated = std::exchange(m_isBuilding, true);
    if (!m_isOutdated)
        m_build.setFuture(QtConcurrent::run(&FleetView::build, m_snapshot, m_options));
}

void LiveView::finishBuild()
{
    ViewPointer old = std::exchange(m_view, m_build.result());
    m_isBuilding = false;
    if (m_isOutdated)
        rebuild();
    Q_EMIT changed();
    // The old view holds the last reference to thousands of nodes. Let another thread free them.
    QThreadPool::globalInstance()->start([old = std::move(old)] {});
}

} // namespace rackglass
