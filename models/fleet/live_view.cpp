#include "models/fleet/live_view.h"

#include "models/fleet/rewind.h"

#include <QtConcurrentRun>

namespace rackglass {

LiveView::LiveView(QObject* parent)
    : QObject(parent)
    , m_snapshot(std::make_shared<Snapshot>())
    , m_view(FleetView::build(m_snapshot, m_options))
    , m_build([this](ViewPointer view) { take(std::move(view)); })
    , m_rewind([this](SnapshotPointer past) {
        m_past = std::move(past);
        rebuild();
    })
{
}

void LiveView::setSnapshot(SnapshotPointer snapshot)
{
    m_snapshot = std::move(snapshot);
    if (!m_past)
        rebuild();
}

void LiveView::setMoment(std::optional<Time> moment)
{
    if (std::exchange(m_moment, moment) == moment)
        return;
    if (moment) {
        m_rewind.run([present = m_snapshot, then = *moment](const auto& cancelled) {
            return rewound(*present, then, &cancelled);
        });
    } else {
        m_rewind.cancel();
        m_past.reset();
        rebuild();
    }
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

void LiveView::setServed(const ServedDevices& served)
{
    if (std::exchange(m_options.served, served) != served)
        rebuild();
}

void LiveView::rebuild()
{
    m_build.run([snapshot = m_past ? m_past : m_snapshot, options = m_options](const auto&) {
        return FleetView::build(snapshot, options);
    });
}

void LiveView::take(ViewPointer view)
{
    ViewPointer old = std::exchange(m_view, std::move(view));
    Q_EMIT changed();
    // The old view holds the last reference to thousands of nodes. Let another thread free them.
    QThreadPool::globalInstance()->start([old = std::move(old)] {});
}

} // namespace rackglass
