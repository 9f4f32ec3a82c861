#pragma once

#include "models/fleet/fleet_view.h"

#include <QFutureWatcher>

namespace rackglass {

/// Keeps a FleetView up to date with the latest snapshot and options, building it off the calling thread.
class LiveView : public QObject
{
    Q_OBJECT

public:
    explicit LiveView(QObject* parent = nullptr);

    /// Never null.
    const ViewPointer& view() const { return m_view; }

    void setSnapshot(SnapshotPointer snapshot);
    void setLayer(Layer layer);
    void setFilter(Filter filter);
    void setGrouping(std::optional<Grouping> grouping);
    void setTableOrder(std::optional<table::Order> order);

Q_SIGNALS:
    void changed();

private:
    void rebuild();
    void finishBuild();

    SnapshotPointer m_snapshot;
    ViewOptions m_options;
    ViewPointer m_view;
    QFutureWatcher<ViewPointer> m_build;
    bool m_isBuilding = false;
    bool m_isOutdated = false;
};

} // namespace rackglass
