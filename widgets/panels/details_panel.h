#pragma once

#include "models/fleet/details.h"
#include "models/fleet/history.h"

#include <QScrollArea>

class QLabel;

namespace rackglass {

class DeviceChart;

/// What is known about the selection, with live charts if that is one device.
class DetailsPanel : public QScrollArea
{
    Q_OBJECT

public:
    explicit DetailsPanel(const History& history, QWidget* parent = nullptr);

    void present(const Details& details, const FleetView& view, Time now);

private:
    /// Pairs of labels that are reused from one update to the next.
    class FactGrid;

    void plot(const Place& place, const FleetView& view, Time now);

    const History& m_history;
    QLabel* m_title;
    QLabel* m_subtitle;
    FactGrid* m_faults;
    FactGrid* m_readings;
    FactGrid* m_background;
    QWidget* m_chartArea;
    QLabel* m_chartCaption;
    std::vector<DeviceChart*> m_charts;
};

} // namespace rackglass
