#pragma once

#include "models/fleet/incident.h"
#include "models/fleet/plot.h"

#include <QFrame>

class QLabel;

namespace rackglass {

/// One reading of one device, with its limit, its siblings' range and its faults. This is the only place that uses
/// QtCharts, which Qt has deprecated.
class DeviceChart : public QFrame
{
    Q_OBJECT

public:
    enum class Size : quint8 { Small, Full };

    explicit DeviceChart(Size size, QWidget* parent = nullptr);

    const Plot& plot() const { return m_plot; }
    /// Those of the events that are faults get a marker.
    void setPlot(Plot plot, const std::vector<Event>& events);
    void setCursorTime(std::optional<Time> time);

Q_SIGNALS:
    void cursorMoved(std::optional<rackglass::Time> time);
    /// By a drag, or the wheel.
    void zoomed(rackglass::TimeSpan span);
    void unzoomed();

private:
    class Canvas;

    void showFigure();

    Size m_size;
    Plot m_plot;
    std::vector<std::pair<Time, Severity>> m_markers;
    std::optional<Time> m_cursor;
    QLabel* m_title;
    QLabel* m_figure;
    Canvas* m_canvas;
};

} // namespace rackglass
