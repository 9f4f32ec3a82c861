#include "widgets/heatmap/heatmap.h"

#include "models/core/text.h"
#include "models/fleet/details.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>

namespace rackglass {
namespace {

QString tooltipFor(const Details& details)
{
    const Theme& theme = Theme::current();
    const auto colored = [](const QColor& color, const QString& text) {
        return u"<span style='color:%1'>%2</span>"_s.arg(color.name(), text.toHtmlEscaped());
    };
    QString html = u"<p style='white-space:pre; margin:0 0 4px'><b>%1</b>  %2</p>"_s.arg(
        details.title.toHtmlEscaped(), colored(theme.muted, details.subtitle));
    for (const Fault& fault : details.faults)
        html += u"<p style='margin:0 0 4px'>%1</p>"_s.arg(
            colored(theme.textFor(healthWith(fault.severity)), fault.summary));
    html += u"<table style='white-space:pre'>"_s;
    for (const auto& [label, value] : details.readings)
        html += u"<tr><td>%1   </td><td>%2</td></tr>"_s.arg(colored(theme.muted, label), value.toHtmlEscaped());
    return html + u"</table>"_s;
}

} // namespace

Heatmap::Heatmap(Selection& selection, const Clock& clock, QWidget* parent)
    : HeatmapCanvas(selection, parent)
    , m_clock(clock)
{
    setAccessibleName(tr("Fleet map"));
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setMouseTracking(true);
    connect(&selection, &Selection::changed, this, &Heatmap::announceCursor);
}

std::optional<Heatmap::Position> Heatmap::pick(QPointF viewportPoint) const
{
    const QPoint point = toLayout(viewportPoint);
    std::optional<Position> picked = cellLayout().positionAt(point);
    if (picked && picked->column >= 0 && !isShown(*picked))
        picked.reset();
    if (cellLayout().style().numberFont > 0)
        return picked;

    int nearest = qRound(7 * devicePixelRatio());
    const QRect reach(point - QPoint(nearest, nearest), point + QPoint(nearest, nearest));
    for (const HeatmapLayout::Block& block : cellLayout().blocks()) {
        const QRect span = cellLayout().spanIn(block, reach);
        for (int row = span.top(); row <= span.bottom(); ++row) {
            const auto cells = view().cellsOf(row);
            for (int column = span.left(); column <= std::min(span.right(), int(cells.size()) - 1); ++column) {
                const bool hasBadge =
                    isAlarm(cells[column].health) || (column == 0 && isAlarm(view().rows[row].ownHealth));
                const int distance = (cellLayout().rectIn(block, {row, column}).center() - point).manhattanLength();
                if (hasBadge && distance < nearest) {
                    nearest = distance;
                    picked = Position{row, column};
                }
            }
        }
    }
    return picked;
}

bool Heatmap::isShown(Position position) const
{
    const auto cells = view().cellsOf(position.row);
    return position.column < std::ssize(cells) && cells[position.column].state > CellState::FilteredOut;
}

Place Heatmap::placeAt(Position position) const
{
    return {view().rows[position.row].node->name, std::max(position.column, 0)};
}

void Heatmap::addSpan(Selection::Cells& cells, const QRect& span) const
{
    for (int row = span.top(); row <= span.bottom(); ++row) {
        const auto shown = view().cellsOf(row);
        Selection::SlotSet chosen;
        for (int column = span.left(); column <= std::min(span.right(), int(shown.size()) - 1); ++column)
            chosen[column] = isShown({row, column});
        if (chosen.any())
            cells[view().rows[row].node->name] |= chosen;
    }
}

void Heatmap::choose(Position position, Qt::KeyboardModifiers modifiers)
{
    const Place place = placeAt(position);
    const bool isNode = position.column < 0;
    const auto anchor = positionOf(selection().anchor());
    const bool extends = modifiers & Qt::ShiftModifier && anchor;
    const bool adds = modifiers & Qt::ControlModifier;
    if (extends || (adds && isNode)) {
        const Position from = extends ? *anchor : position;
        const int left = isNode ? 0 : std::min(from.column, position.column);
        const int right = isNode ? maxDevicesPerNode - 1 : std::max(from.column, position.column);
        Selection::Cells cells = adds ? selection().cells() : Selection::Cells();
        addSpan(cells,
                {QPoint(left, std::min(from.row, position.row)), QPoint(right, std::max(from.row, position.row))});
        selection().setRange(cells, place);
    } else if (adds) {
        selection().toggle(place);
    } else if (isNode) {
        selection().selectNode(place.node);
    } else {
        selection().select(place);
    }
}

bool Heatmap::viewportEvent(QEvent* event)
{
    // Once a tooltip is up, it follows the pointer from cell to cell.
    const bool follows = event->type() == QEvent::MouseMove && QToolTip::isVisible() && !m_drag;
    if (event->type() != QEvent::ToolTip && !follows)
        return HeatmapCanvas::viewportEvent(event);

    const QPoint point =
        follows ? static_cast<QMouseEvent*>(event)->position().toPoint() : static_cast<QHelpEvent*>(event)->pos();
    if (const auto position = pick(point)) {
        const auto slot = position->column < 0 ? std::nullopt : std::optional(position->column);
        const Details details =
            describePlace(*view().rows[position->row].node, slot, view().nowBy(m_clock), view().served);
        QToolTip::showText(viewport()->mapToGlobal(point), tooltipFor(details), viewport());
    } else {
        QToolTip::hideText();
    }
    return true;
}

void Heatmap::mousePressEvent(QMouseEvent* event)
{
    // The context menu is about what is under the pointer, or the selection that holds that.
    if (event->button() == Qt::RightButton) {
        if (const auto position = pick(event->position()); !position)
            selection().clear();
        else if (position->column < 0 || !selection().contains(placeAt(*position)))
            choose(*position, {});
    }
    if (event->button() != Qt::LeftButton)
        return;
    const bool adds = event->modifiers() & Qt::ControlModifier;
    m_drag = Drag{toLayout(event->position()), adds ? selection().cells() : Selection::Cells()};
    if (const auto position = pick(event->position()))
        choose(*position, event->modifiers());
    else if (!adds)
        selection().clear();
}

void Heatmap::mouseMoveEvent(QMouseEvent* event)
{
    const QPoint point = toLayout(event->position());
    if (!m_drag || (point - m_drag->start).manhattanLength() < QApplication::startDragDistance() * devicePixelRatio())
        return;
    const QRect band = QRect::span(m_drag->start, point);
    setRubberBand(band);

    Selection::Cells cells = m_drag->kept;
    std::optional<Position> last;
    for (const HeatmapLayout::Block& block : cellLayout().blocks()) {
        if (const QRect span = cellLayout().spanIn(block, band); !span.isEmpty()) {
            addSpan(cells, span);
            last = Position{span.bottom(), span.right()};
        }
    }
    if (last)
        selection().setRange(cells, placeAt(*last));
}

void Heatmap::mouseReleaseEvent(QMouseEvent* /*event*/)
{
    m_drag.reset();
    setRubberBand({});
}

void Heatmap::mouseDoubleClickEvent(QMouseEvent* event)
{
    mousePressEvent(event);
    m_drag.reset();
    if (cellLayout().style().nameFont > 0)
        Q_EMIT activated();
    zoomToNames();
}

void Heatmap::wheelEvent(QWheelEvent* event)
{
    if (!(event->modifiers() & Qt::ControlModifier)) {
        HeatmapCanvas::wheelEvent(event);
        return;
    }
    m_wheelRemainder += event->angleDelta().y();
    if (const int steps = m_wheelRemainder / QWheelEvent::DefaultDeltasPerStep)
        setZoom(zoom() + steps, event->position());
    m_wheelRemainder %= QWheelEvent::DefaultDeltasPerStep;
}

Heatmap::Position Heatmap::shownNear(Position position) const
{
    // Every row has a cell that is shown, or it would not be on the map.
    for (int distance = 0;; ++distance) {
        for (const int column : {position.column - distance, position.column + distance}) {
            if (column >= 0 && isShown({position.row, column}))
                return {position.row, column};
        }
    }
}

std::optional<Heatmap::Position> Heatmap::movedBy(const QKeyEvent& key, Position from) const
{
    const int lastRow = int(view().rows.size()) - 1;
    const auto inRow = [&](int row, int column) { return shownNear({std::clamp(row, 0, lastRow), column}); };
    const auto sideways = [&](int direction) {
        const int columns = view().rows[from.row].node->devices.empty() ? 0 : int(view().cellsOf(from.row).size());
        for (int column = from.column + direction; column >= 0 && column < columns; column += direction) {
            if (isShown({from.row, column}))
                return Position{from.row, column};
        }
        const auto row = cellLayout().rowBeside(from.row, direction);
        return row ? inRow(*row, direction > 0 ? 0 : maxDevicesPerNode) : from;
    };
    const bool far = key.modifiers() & Qt::ControlModifier;
    constexpr int page = 16;

    switch (key.key()) {
    case Qt::Key_Left: return sideways(-1);
    case Qt::Key_Right: return sideways(1);
    case Qt::Key_Up: return inRow(from.row - 1, from.column);
    case Qt::Key_Down: return inRow(from.row + 1, from.column);
    case Qt::Key_PageUp: return inRow(from.row - page, from.column);
    case Qt::Key_PageDown: return inRow(from.row + page, from.column);
    case Qt::Key_Home: return inRow(far ? 0 : from.row, 0);
    case Qt::Key_End: return inRow(far ? lastRow : from.row, maxDevicesPerNode);
    default: return std::nullopt;
    }
}

void Heatmap::keyPressEvent(QKeyEvent* event)
{
    if (view().rows.empty()) {
        event->ignore();
        return;
    }
    const auto cursor = positionOf(selection().cursor());
    const Position here = cursor.value_or(shownNear({}));
    const bool isHomeOrEnd = event->key() == Qt::Key_Home || event->key() == Qt::Key_End;

    if (const auto moved = movedBy(*event, here)) {
        // The first press only brings the cursor onto the map.
        const Position target = cursor || isHomeOrEnd ? *moved : here;
        if (event->modifiers() == Qt::ControlModifier && !isHomeOrEnd)
            selection().moveCursor(placeAt(target));
        else
            choose(target, event->modifiers() & Qt::ShiftModifier);
        revealCursor();
    } else if (event->key() == Qt::Key_Space && event->modifiers() & Qt::ShiftModifier) {
        selection().selectNode(placeAt(here).node);
    } else if (event->key() == Qt::Key_Space) {
        selection().toggle(placeAt(here));
    } else if (event->matches(QKeySequence::SelectAll)) {
        Selection::Cells cells;
        addSpan(cells, {0, 0, maxDevicesPerNode, int(view().rows.size())});
        selection().setRange(cells, placeAt(here));
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        zoomToNames();
        Q_EMIT activated();
    } else {
        event->ignore();
    }
}

void Heatmap::announceCursor()
{
    const auto cursor = positionOf(selection().cursor());
    setAccessibleDescription(
        cursor ? describePlace(*view().rows[cursor->row].node, cursor->column, view().nowBy(m_clock), view().served)
                     .toText()
               : QString());
}

} // namespace rackglass
