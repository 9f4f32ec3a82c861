#pragma once

#include "models/fleet/history.h"

#include <QWidget>

class QChart;
class QLabel;
class QLineSeries;
class QValueAxis;

namespace rackglass {

/// One reading of one device over the last minutes. This is the only place that uses QtCharts, which Qt has deprecated.
class DeviceChart : public QWidget
{
    Q_OBJECT

public:
    explicit DeviceChart(Layer layer, QWidget* parent = nullptr);

    Layer layer() const { return m_layer; }
    void plot(const std::vector<History::Run>& runs, Scale scale, std::optional<double> limit, Duration span, Time now);

private:
    QLineSeries* addSeries();

    Layer m_layer;
    QLabel* m_title;
    QChart* m_chart;
    QValueAxis* m_timeAxis;
    QValueAxis* m_valueAxis;
    QLineSeries* m_limit;
    /// One for each unbroken run, since QtCharts cannot leave a gap in a line.
    std::vector<QLineSeries*> m_lines;
};

} // namespace rackglass
