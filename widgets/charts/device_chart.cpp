#include "widgets/charts/device_chart.h"

#include "models/core/text.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QVBoxLayout>
#include <QValueAxis>

#include <span>

namespace rackglass {

DeviceChart::DeviceChart(Layer layer, QWidget* parent)
    : QWidget(parent)
    , m_layer(layer)
    , m_title(plainLabel({}, "muted"))
    , m_chart(new QChart)
    , m_timeAxis(new QValueAxis)
    , m_valueAxis(new QValueAxis)
{
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    m_timeAxis->setVisible(false);
    m_valueAxis->setTickCount(3);
    m_valueAxis->setLabelFormat(u"%.0f"_s);
    m_valueAxis->setLabelsFont(fontOfSize(10));
    m_valueAxis->setTruncateLabels(false);
    m_valueAxis->setLineVisible(false);
    m_chart->addAxis(m_timeAxis, Qt::AlignBottom);
    m_chart->addAxis(m_valueAxis, Qt::AlignLeft);
    m_limit = addSeries(); // NOLINT(*-prefer-member-initializer): it needs the axes

    auto* view = new QChartView(m_chart);
    view->setRenderHint(QPainter::Antialiasing);
    view->setFocusPolicy(Qt::NoFocus);
    view->setInteractive(false);
    view->setFixedHeight(72);
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    view->setAccessibleName(tr("Chart of %1").arg(titleOf(layer).toLower()));
    setRole(view, "clear");

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addWidget(view);
}

QLineSeries* DeviceChart::addSeries()
{
    auto* series = new QLineSeries;
    m_chart->addSeries(series);
    series->attachAxis(m_timeAxis);
    series->attachAxis(m_valueAxis);
    series->setMarkerSize(2);
    return series;
}

void DeviceChart::plot(const std::vector<History::Run>& runs, Scale scale, std::optional<double> limit, Duration span,
                       Time now)
{
    const Theme& theme = Theme::current();
    m_title->setText(u"%1, %2"_s.arg(titleOf(m_layer), runs.empty() ? tr("no data") : unitOf(m_layer)));
    constexpr size_t mostRuns = 32;
    const auto shown = std::span(runs).last(std::min(runs.size(), mostRuns));
    while (m_lines.size() < shown.size())
        m_lines.push_back(addSeries());

    for (size_t i = 0; i < m_lines.size(); ++i) {
        QList<QPointF> points;
        for (const auto& [time, value] : i < shown.size() ? std::span(shown[i]) : std::span<const History::Point>()) {
            if (now - time > span)
                continue;
            points.emplace_back(toSeconds(time - now), value);
            // A reading beyond the scale must not be cut off.
            scale = {std::min(scale.low, std::floor(value / 20) * 20),
                     std::max(scale.high, std::ceil(value / 20) * 20)};
        }
        m_lines[i]->replace(points);
        m_lines[i]->setPointsVisible(points.size() == 1);
        m_lines[i]->setPen(QPen(theme.accent, 1.5));
    }

    const double start = -toSeconds(span);
    m_limit->replace(limit ? QList<QPointF>{{start, *limit}, {0, *limit}} : QList<QPointF>());
    m_limit->setPen(QPen(theme.muted, 1, Qt::DashLine));
    m_timeAxis->setRange(start, -start / 50);
    m_valueAxis->setRange(scale.low, scale.high);
    m_valueAxis->setLabelsColor(theme.muted);
    m_valueAxis->setGridLineColor(theme.border);
}

} // namespace rackglass
