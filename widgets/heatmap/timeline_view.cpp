#include "widgets/heatmap/timeline_view.h"

#include "models/core/format.h"
#include "widgets/heatmap/cell_colors.h"
#include "widgets/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace rackglass {

namespace {

constexpr int labelWidth = 96;
constexpr int tallestLine = 22;
/// Above the lines, and below them for the times and the legend.
constexpr int margins = 56;

size_t shapeOf(const FleetView& view)
{
    size_t shape = qHashMulti(0, int(view.layer), view.scale.high, view.groups.size());
    for (const FleetView::Row& row : view.rows)
        shape = qHash(row.node->name, shape);
    for (const Cell& cell : view.cells)
        shape = (shape * 3) + (cell.state > CellState::FilteredOut ? 1 : 0);
    return shape;
}

} // namespace

TimelineView::TimelineView(Selection& selection, const Clock& clock, QWidget* parent)
    : QWidget(parent)
    , m_selection(selection)
    , m_clock(clock)
    , m_job([this](Result<Timeline> timeline) { take(std::move(timeline)); })
{
    setAccessibleName(tr("Timeline"));
    setFocusPolicy(Qt::StrongFocus);
    connect(&selection, &Selection::changed, this, qOverload<>(&QWidget::update));
}

void TimelineView::setView(ViewPointer view)
{
    m_view = std::move(view);
    if (!isVisible())
        return;
    const HistoryPointer& history = m_view->snapshot->history;
    // An empty one may have failed.
    const Duration rest = m_timeline.lines == 0
                              ? 10s
                              : std::max<Duration>({m_length / 360, 5s, history ? history->restFor(m_length) : 0s});
    const bool isDue = !m_job.isRunning() && Duration(m_sinceBuilt.elapsed()) > rest;
    if (const size_t shape = shapeOf(*m_view); std::exchange(m_shape, shape) != shape || isDue)
        rebuild();
}

void TimelineView::setLength(Duration length)
{
    m_length = length;
    m_job.cancel();
    rebuild();
}

void TimelineView::rebuild()
{
    if (!isVisible() || !m_view)
        return;
    if (const std::pair wanted(m_view->layer, m_length); std::exchange(m_asked, wanted) != wanted) {
        m_job.cancel();
        m_timeline = {};
        m_message = tr("Reading the history…");
        update();
    }
    m_sinceBuilt.start();
    const Time now = m_clock.now();
    const QSize most =
        QSize(width() - labelWidth - 12, int((height() - margins) * devicePixelRatio())).expandedTo({1, 1});
    m_job.run([view = m_view, span = TimeSpan{now - m_length, now}, most](const auto& cancelled) {
        return Timeline::build(*view, span, most, cancelled);
    });
}

void TimelineView::take(Result<Timeline> timeline)
{
    m_message = timeline ? tr("No devices to show") : timeline.error();
    m_timeline = std::move(timeline).value_or(Timeline());
    render();
}

void TimelineView::render()
{
    const CellColors colors(Theme::current(), m_timeline.layer, m_timeline.scale, 1);
    m_image = QImage(m_timeline.columns, m_timeline.lines, QImage::Format_RGB32);
    for (int line = 0; line < m_timeline.lines; ++line) {
        auto* pixels = reinterpret_cast<QRgb*>(m_image.scanLine(line));
        for (int column = 0; column < m_timeline.columns; ++column)
            pixels[column] = colors.flat(m_timeline.at(line, column).cell);
    }
    update();
}

QRect TimelineView::area() const
{
    return {labelWidth, 10, width() - labelWidth - 12,
            std::min(height() - margins, std::max(m_timeline.lines, 1) * tallestLine)};
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    const Theme& theme = Theme::current();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange) ? theme.accent : theme.card);
    painter.setBrush(theme.card);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(theme.muted);
    if (m_timeline.lines == 0) {
        painter.drawText(rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, m_message);
        return;
    }
    const QRect box = area();
    painter.drawImage(box, m_image);
    paintLabels(painter);
    paintLegend(painter);
    if (const auto place = cursorPlace()) {
        const double pitch = double(box.height()) / m_timeline.lines;
        const int line = m_timeline.lineOf(*place);
        painter.setPen(theme.text);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(QRectF(box.left() - 2, box.top() + (line * pitch) - 2, box.width() + 3, pitch + 3));
    }
    if (const Time moment = m_view->snapshot->time; m_view->snapshot->isPast && m_timeline.span.contains(moment))
        painter.fillRect(box.left() + int(m_timeline.span.fractionOf(moment) * box.width()), box.top(), 2, box.height(),
                         theme.text);
}

void TimelineView::paintLabels(QPainter& painter) const
{
    const QRect box = area();
    const double pitch = double(box.height()) / m_timeline.lines;
    painter.setFont(fontOfSize(11));
    const bool namesNodes = box.height() >= 13 * std::ssize(m_timeline.nodes);
    double free = 0;
    for (const auto& [line, text] : namesNodes ? m_timeline.nodes : m_timeline.groups) {
        if (const double y = box.top() + (line * pitch); y >= free) {
            painter.fillRect(QRectF(12, y, labelWidth - 16, 1), Theme::current().border);
            painter.drawText(QPointF(12, y + 12),
                             painter.fontMetrics().elidedText(text, Qt::ElideMiddle, labelWidth - 18));
            free = y + 13;
        }
    }
    for (const auto& [time, label] : ticksIn(m_timeline.span, box.width() / 90)) {
        const double x = box.left() + (m_timeline.span.fractionOf(time) * box.width());
        if (x < width() - 24)
            painter.drawText(QRectF(x - 40, box.bottom() + 4, 80, 16), Qt::AlignCenter, label);
    }
}

void TimelineView::paintLegend(QPainter& painter) const
{
    const CellColors colors(Theme::current(), m_timeline.layer, m_timeline.scale, 1);
    int x = labelWidth;
    for (const auto& [cell, text] : {std::pair{Cell{0, CellState::Value, Health::Critical}, tr("critical")},
                                     {{0, CellState::Value, Health::Warning}, tr("warning")},
                                     {{.state = CellState::NotExported}, tr("not exported")},
                                     {{.state = CellState::Stale}, tr("stale")},
                                     {{.state = CellState::NoAnswer}, tr("no answer")},
                                     {{.state = CellState::Vanished}, tr("vanished")}}) {
        painter.fillRect(x, height() - 17, 18, 6, QColor(colors.flat(cell)));
        painter.drawText(x + 24, height() - 10, text);
        x += 42 + painter.fontMetrics().horizontalAdvance(text);
    }
    painter.drawText(x, height() - 10, tr("blank: not recorded"));
}

const Timeline::Spot* TimelineView::spotAt(QPoint point) const
{
    const QRect box = area();
    if (m_timeline.lines == 0 || !box.contains(point))
        return nullptr;
    const int reach = box.height() < 4 * m_timeline.lines ? 2 : 0;
    const auto lineAt = [&](int y) {
        return std::clamp((y - box.top()) * m_timeline.lines / box.height(), 0, m_timeline.lines - 1);
    };
    const Timeline::Spot* best = nullptr;
    for (int line = lineAt(point.y() - reach); line <= lineAt(point.y() + reach); ++line) {
        const Timeline::Spot& spot = m_timeline.at(line, (point.x() - box.left()) * m_timeline.columns / box.width());
        if (spot.place >= 0 && (!best || spot.cell.outranks(best->cell)))
            best = &spot;
    }
    return best;
}

std::optional<int> TimelineView::cursorPlace() const
{
    const auto found = std::ranges::find(m_timeline.places, m_selection.cursor());
    return found == m_timeline.places.end() ? std::nullopt : std::optional(int(found - m_timeline.places.begin()));
}

bool TimelineView::event(QEvent* event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::Resize)
        QMetaObject::invokeMethod(this, &TimelineView::rebuild, Qt::QueuedConnection);
    else if (event->type() == QEvent::Hide)
        m_job.cancel();
    else if (event->type() == QEvent::PaletteChange)
        render();
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);

    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const Timeline::Spot* spot = spotAt(help->pos())) {
        const Place& place = m_timeline.places[size_t(spot->place)];
        const Node* node = m_view->snapshot->find(place.node);
        const Time time = m_timeline.span.at(double(help->x() - area().left()) / area().width());
        text = format::dotted({node ? node->placeName(place.slot) : place.node, format::moment(time, m_clock.now()),
                               spot->cell.state == CellState::Value
                                   ? format::number(spot->cell.value) + u' ' + unitOf(m_timeline.layer)
                                   : tr("no reading"),
                               isAlarm(spot->cell.health) ? nameOf(spot->cell.health) : QString()});
    }
    QToolTip::showText(help->globalPos(),
                       text.isEmpty() ? text : u"<p style='white-space:pre'>%1</p>"_s.arg(text.toHtmlEscaped()), this);
    return true;
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    if (const Timeline::Spot* spot = spotAt(event->position().toPoint()))
        m_selection.select(m_timeline.places[size_t(spot->place)]);
    else
        m_selection.clear();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    Q_EMIT activated();
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    const int direction = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    if (direction != 0 && !m_timeline.places.empty())
        m_selection.select(m_timeline.places[size_t(
            std::clamp(cursorPlace().value_or(-direction) + direction, 0, int(m_timeline.places.size()) - 1))]);
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        Q_EMIT activated();
    else
        event->ignore();
}

} // namespace rackglass
