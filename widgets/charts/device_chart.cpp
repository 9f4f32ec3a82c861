#include "widgets/charts/device_chart.h"

#include "models/core/format.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QChartView>
#include <QGraphicsLayout>
#include <QLabel>
#include <QLineSeries>
#include <QVBoxLayout>
#include <QValueAxis>

namespace rackglass {

class DeviceChart::Canvas : public QChartView
{
public:
    explicit Canvas(DeviceChart& owner)
        : m_owner(owner)
        , m_timeAxis(new QValueAxis)
        , m_valueAxis(new QValueAxis)
    {
        chart()->legend()->hide();
        chart()->setBackgroundVisible(false);
        chart()->setMargins({});
        chart()->layout()->setContentsMargins(0, 0, 0, 0);
        // Both are drawn here. Its own ticks would miss round times, and do not follow a plot area that is resized.
        m_timeAxis->setVisible(false);
        m_valueAxis->setVisible(false);
        chart()->addAxis(m_timeAxis, Qt::AlignBottom);
        chart()->addAxis(m_valueAxis, Qt::AlignLeft);
        setFocusPolicy(Qt::NoFocus);
        setInteractive(false);
        setMouseTracking(true);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        setRole(this, "clear");
    }

    void refresh()
    {
        const Theme& theme = Theme::current();
        for (QLineSeries* line : m_lines)
            line->clear();
        m_valueAxis->setRange(plot().scale.low, plot().scale.high);
        for (size_t i = 0; i < plot().runs.size(); ++i) {
            if (i == m_lines.size()) {
                chart()->addSeries(m_lines.emplace_back(new QLineSeries));
                m_lines[i]->attachAxis(m_timeAxis);
                m_lines[i]->attachAxis(m_valueAxis);
                m_lines[i]->setMarkerSize(2);
            }
            QList<QPointF> points;
            for (const auto& [time, low, high] : plot().runs[i]) {
                points.emplace_back(plot().span.fractionOf(time), low);
                if (high > low)
                    points.emplace_back(points.back().x(), high);
            }
            m_lines[i]->setPen(QPen(theme.accent, points.size() > denseLine ? 1 : 1.5));
            m_lines[i]->setPointsVisible(points.size() == 1);
            m_lines[i]->replace(points);
        }
        // A dense zigzag looks no better for it, and takes several times as long.
        setRenderHint(QPainter::Antialiasing,
                      std::ranges::none_of(m_lines, [](const QLineSeries* line) { return line->count() > denseLine; }));
        viewport()->update();
    }

protected:
    void resizeEvent(QResizeEvent* event) override
    {
        QChartView::resizeEvent(event);
        chart()->setPlotArea(area());
    }

    void drawBackground(QPainter* painter, const QRectF& /*exposed*/) override
    {
        const QColor band = Theme::current().band;
        painter->save();
        drawScale(*painter);
        painter->setClipRect(area());
        painter->setPen(QPen(band, 1));
        painter->setBrush(band);
        for (const Plot::Run& run : plot().siblings) {
            QPolygonF outline;
            for (const auto& [time, low, high] : run) {
                outline.append({xOf(time), yOf(high)});
                outline.prepend({xOf(time), yOf(low)});
            }
            painter->drawPolygon(outline);
        }
        painter->restore();
    }

    void drawForeground(QPainter* painter, const QRectF& /*exposed*/) override
    {
        if (plot().span.length() <= 0s)
            return;
        const Theme& theme = Theme::current();
        const QRectF box = area();
        const auto upright = [&](Time time, const QColor& color) {
            if (plot().span.contains(time))
                painter->fillRect(QRectF(std::round(xOf(time)), box.top(), 1, box.height()), color);
        };
        painter->save();
        painter->setFont(fontOfSize(11));
        painter->setPen(theme.muted);
        for (const auto& [time, label] : ticksIn(plot().span, isFull() ? int(box.width() / 70) : 0)) {
            if (isFull() && xOf(time) < width() - 22)
                painter->drawText(QRectF(xOf(time) - 40, box.bottom() + 4, 80, 16), Qt::AlignCenter, label);
        }
        if (plot().runs.empty())
            painter->drawText(box.adjusted(0, 0, 0, -box.height() / 4), Qt::AlignCenter,
                              isFull() ? tr("Not exported, or not recorded in this time") : tr("no data"));
        if (const auto limit = plot().runs.empty() ? std::nullopt : plot().limit) {
            painter->setPen(QPen(theme.muted, 1, Qt::DashLine));
            const double y = std::round(yOf(*limit)) + 0.5;
            painter->drawLine(QPointF(box.left(), y), QPointF(box.right(), y));
            if (isFull())
                painter->drawText(QPointF(box.left() + 4, y < box.top() + 14 ? y + 13 : y - 4),
                                  tr("limit %1").arg(plot().inWords(*limit)));
        }
        for (const auto& [time, severity] : m_owner.m_markers)
            upright(time, theme.fillFor(healthWith(severity)));
        if (const auto cursor = m_owner.m_cursor) {
            upright(*cursor, theme.muted);
            if (m_dragStart)
                painter->fillRect(QRectF(QPointF(xOf(*m_dragStart), box.top()), QPointF(xOf(*cursor), box.bottom())),
                                  QColor(128, 128, 128, 50));
        }
        painter->restore();
    }

    void mousePressEvent(QMouseEvent* event) override
    {
        if (isFull() && event->button() == Qt::LeftButton)
            m_dragStart = timeAt(event->position());
    }

    void mouseMoveEvent(QMouseEvent* event) override { Q_EMIT m_owner.cursorMoved(timeAt(event->position())); }
    void leaveEvent(QEvent* /*event*/) override { Q_EMIT m_owner.cursorMoved(std::nullopt); }
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { Q_EMIT m_owner.unzoomed(); }

    void mouseReleaseEvent(QMouseEvent* event) override
    {
        const Time end = timeAt(event->position());
        if (const auto start = std::exchange(m_dragStart, std::nullopt); start && std::abs(xOf(*start) - xOf(end)) > 5)
            Q_EMIT m_owner.zoomed({std::min(*start, end), std::max(*start, end)});
    }

    void wheelEvent(QWheelEvent* event) override
    {
        event->setAccepted(isFull());
        if (isFull())
            Q_EMIT m_owner.zoomed(
                plot().span.scaled(std::pow(0.7, event->angleDelta().y() / 120.0), timeAt(event->position())));
    }

private:
    static constexpr int denseLine = 250;

    void drawScale(QPainter& painter) const
    {
        if (plot().span.length() <= 0s)
            return;
        const int steps = isFull() ? 4 : 2;
        painter.setFont(fontOfSize(isFull() ? 11 : 10));
        painter.setPen(Theme::current().muted);
        for (int step = 0; step <= steps; ++step) {
            const double value = std::lerp(plot().scale.low, plot().scale.high, double(step) / steps);
            const double y = std::round(yOf(value));
            painter.fillRect(QRectF(area().left(), y, area().width(), 1), Theme::current().border);
            painter.drawText(QRectF(0, y - 8, area().left() - 6, 16), Qt::AlignRight | Qt::AlignVCenter,
                             QString::number(std::llround(value)));
        }
    }

    const Plot& plot() const { return m_owner.m_plot; }
    bool isFull() const { return m_owner.m_size == Size::Full; }
    QRectF area() const { return QRectF(rect()).adjusted(isFull() ? 42 : 30, 8, -6, isFull() ? -22 : -8); }
    double xOf(Time time) const { return std::lerp(area().left(), area().right(), plot().span.fractionOf(time)); }
    double yOf(double value) const
    {
        return std::lerp(area().bottom(), area().top(),
                         (value - plot().scale.low) / (plot().scale.high - plot().scale.low));
    }
    Time timeAt(QPointF point) const
    {
        return plot().span.at(std::clamp((point.x() - area().left()) / area().width(), 0.0, 1.0));
    }

    DeviceChart& m_owner;
    /// From 0 to 1.
    QValueAxis* m_timeAxis;
    QValueAxis* m_valueAxis;
    /// One for each unbroken run, since QtCharts cannot leave a gap in a line.
    std::vector<QLineSeries*> m_lines;
    std::optional<Time> m_dragStart;
};

DeviceChart::DeviceChart(Size size, QWidget* parent)
    : QFrame(parent)
    , m_size(size)
    , m_title(plainLabel({}, size == Size::Full ? "heading" : "muted"))
    , m_figure(plainLabel({}, "muted"))
    , m_canvas(new Canvas(*this))
{
    auto* heading = new QHBoxLayout;
    heading->addWidget(m_title);
    heading->addWidget(m_figure, 1);
    m_figure->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_figure->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(0);
    layout->addLayout(heading);
    layout->addWidget(m_canvas, 1);
    if (size == Size::Full) {
        setRole(this, "card");
        layout->setContentsMargins(14, 10, 12, 6);
        setMinimumHeight(130);
    } else {
        layout->setContentsMargins({});
        m_canvas->setFixedHeight(72);
    }
}

void DeviceChart::setPlot(Plot plot, const std::vector<Event>& events)
{
    m_plot = std::move(plot);
    m_markers.clear();
    for (const Event& event : events) {
        if (event.isFault() && m_plot.span.contains(event.time))
            m_markers.emplace_back(event.time, event.severity);
    }
    std::ranges::stable_sort(m_markers, {}, &decltype(m_markers)::value_type::second); // the worst on top
    m_title->setText(m_plot.title());
    setAccessibleName(tr("Chart of %1").arg(m_plot.title().toLower()));
    showFigure();
    m_canvas->refresh();
}

void DeviceChart::setCursorTime(std::optional<Time> time)
{
    m_cursor = time;
    showFigure();
    m_canvas->viewport()->update();
}

void DeviceChart::showFigure()
{
    const bool isFull = m_size == Size::Full;
    if (!m_cursor) {
        m_figure->setText(isFull && m_plot.last ? tr("last %1").arg(m_plot.inWords(*m_plot.last))
                          : isFull              ? QString()
                                                : m_plot.unit());
        return;
    }
    const Plot::Point* point = m_plot.pointAt(*m_cursor);
    const QString value = !point ? tr("no reading")
                                 : (point->low < point->high ? format::number(point->low) + u'–' : QString())
                                       + m_plot.inWords(point->high);
    m_figure->setText(
        format::dotted({isFull ? format::moment(point ? point->time : *m_cursor, m_plot.span.to) : QString(), value}));
}

} // namespace rackglass
