#pragma once

#include "models/cluster/cluster.h"
#include "models/fleet/live_view.h"
#include "models/fleet/selection.h"

#include <QWidget>

class QMenu;
class QStackedWidget;

namespace rackglass {

class DeviceTableView;
class FilterBox;
class Heatmap;
class SidePanel;
class SummaryStrip;

/// One cluster, live.
class FleetPage : public QWidget
{
    Q_OBJECT

public:
    FleetPage(std::unique_ptr<Cluster> cluster, QMenu* mainMenu, QWidget* parent = nullptr);
    ~FleetPage() override;

    const ViewPointer& view() const { return m_live.view(); }
    const Selection& selection() const { return m_selection; }

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    QWidget* makeMainArea();
    void addShortcuts();
    void showView();
    void showTable(bool isTable);
    void focusView();
    void goBack();

    std::unique_ptr<Cluster> m_cluster;
    LiveView m_live;
    Selection m_selection;
    FilterBox* m_filter;
    SummaryStrip* m_summary;
    Heatmap* m_map;
    DeviceTableView* m_table;
    QStackedWidget* m_views;
    SidePanel* m_side;
    bool m_revealsCursor = false;
};

} // namespace rackglass
