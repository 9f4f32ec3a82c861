#include "widgets/heatmap/heatmap_canvas.h"

#include <QPaintEvent>
#include <QPainter>
#include <QScrollBar>

namespace rackglass {

HeatmapCanvas::HeatmapCanvas(Selection& selection, QWidget* parent)
    : QAbstractScrollArea(parent)
    , m_selection(selection)
    , m_view(FleetView::build(std::make_shared<Snapshot>(), {}))
{
    setFrameShape(NoFrame);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&selection, &Selection::changed, this, [this] {
        m_zoomAnchor.reset();
        viewport()->update();
    });
}

void HeatmapCanvas::setView(ViewPointer view)
{
    // Nodes come and go under a filter. The map holds still around the middle one that stays.
    std::optional<std::pair<Place, QPointF>> held;
    if (zoom() > 0) {
        const Position middle = m_layout.positionNear(toLayout(viewport()->rect().center()));
        for (int row = middle.row; !held && row < std::min(middle.row + 32, int(m_view->rows.size())); ++row) {
            if (const Place place{m_view->rows[row].node->name, middle.column}; view->rowOf(place.node))
                held = {place, rectOf(place).center()};
        }
    }
    m_view = std::move(view);
    updateLayout();
    if (held) {
        const QPoint drift = ((rectOf(held->first).center() - held->second) * devicePixelRatio()).toPoint();
        scrollTo(origin() + drift);
    }
    invalidate();
}

void HeatmapCanvas::scrollTo(QPoint target)
{
    horizontalScrollBar()->setValue(target.x());
    verticalScrollBar()->setValue(target.y());
}

QPoint HeatmapCanvas::origin() const
{
    return {horizontalScrollBar()->value(), verticalScrollBar()->value()};
}

QPoint HeatmapCanvas::toLayout(QPointF viewportPoint) const
{
    const QPointF scaled = viewportPoint * devicePixelRatio();
    return QPoint(qFloor(scaled.x()), qFloor(scaled.y())) + origin();
}

std::optional<HeatmapCanvas::Position> HeatmapCanvas::positionOf(const std::optional<Place>& place) const
{
    const auto row = place ? m_view->rowOf(place->node) : std::nullopt;
    if (!place || !row)
        return std::nullopt;
    return Position{*row, std::min(place->slot, int(m_view->cellsOf(*row).size()) - 1)};
}

QRectF HeatmapCanvas::rectOf(const Place& place) const
{
    const auto position = positionOf(place);
    if (!position)
        return {};
    const QRectF rect = m_layout.rectOf(*position).translated(-origin());
    return {rect.topLeft() / devicePixelRatio(), rect.size() / devicePixelRatio()};
}

void HeatmapCanvas::updateLayout()
{
    // The whole widget, not the viewport: scroll bars come with zooming and must not rearrange the cards.
    const double ratio = devicePixelRatio();
    auto input = HeatmapPainter::inputFor(*m_view, {int(width() * ratio), int(height() * ratio)}, ratio);
    if (input != m_layout.input()) {
        m_zoomAnchor.reset();
        const int zoomedHeight = zoom() > 0 ? m_layout.style().pitch.height() : 0;
        m_layout = HeatmapLayout(std::move(input));
        m_layout.setZoom(m_layout.zoomFor(zoomedHeight * 7 / 8));
    }
    updateScrollRanges();
}

void HeatmapCanvas::updateScrollRanges()
{
    const QSize room = viewport()->size() * devicePixelRatio();
    const QSize excess = m_layout.zoom() > 0 ? m_layout.size() - room : QSize(0, 0);
    const auto configure = [this](QScrollBar* bar, int maximum, int page) {
        bar->setRange(0, std::max(maximum, 0));
        bar->setPageStep(page);
        bar->setSingleStep(qRound(24 * devicePixelRatio()));
    };
    configure(horizontalScrollBar(), excess.width(), room.width());
    configure(verticalScrollBar(), excess.height(), room.height());
}

HeatmapCanvas::ZoomAnchor HeatmapCanvas::anchorAt(std::optional<QPointF> pointer) const
{
    QPointF point = pointer.value_or(viewport()->rect().center());
    if (const QRectF cursor = rectOf(m_selection.cursor().value_or(Place())); !pointer && cursor.intersects(rect()))
        point = cursor.center();
    const QPoint inLayout = toLayout(point);
    return {.pointer = pointer, .position = m_layout.positionNear(inLayout), .onScreen = inLayout - origin()};
}

void HeatmapCanvas::setZoom(int level, std::optional<QPointF> pointer)
{
    if (m_view->rows.empty())
        return;
    // The first steps leave little room to scroll, so the cell drifts. Later steps bring it back.
    const ZoomAnchor anchor = m_zoomAnchor && m_zoomAnchor->pointer == pointer ? *m_zoomAnchor : anchorAt(pointer);
    m_layout.setZoom(level);
    updateScrollRanges();
    scrollTo(m_layout.rectOf(anchor.position).center() - anchor.onScreen);
    m_zoomAnchor = anchor;
    invalidate();
}

void HeatmapCanvas::zoomToNames()
{
    if (m_layout.style().nameFont == 0)
        setZoom(m_layout.zoomFor(qCeil(HeatmapLayout::shortestCellWithText * devicePixelRatio())));
    revealCursor();
}

void HeatmapCanvas::revealCursor()
{
    const auto position = positionOf(m_selection.cursor());
    if (!position)
        return;
    const QRect cell = m_layout.rectOf(*position);
    const QRect wanted = cell.adjusted(-m_layout.style().nameWidth - cell.width(),
                                       -m_layout.style().titleHeight - cell.height(), cell.width(), cell.height());
    const auto reveal = [](QScrollBar* bar, int from, int to) {
        bar->setValue(std::min(std::max(bar->value(), to - bar->pageStep()), from));
    };
    reveal(horizontalScrollBar(), wanted.left(), wanted.right());
    reveal(verticalScrollBar(), wanted.top(), wanted.bottom());
}

void HeatmapCanvas::setRubberBand(const QRect& band)
{
    m_rubberBand = band;
    viewport()->update();
}

void HeatmapCanvas::invalidate()
{
    m_isImageCurrent = false;
    viewport()->update();
}

void HeatmapCanvas::resizeEvent(QResizeEvent* /*event*/)
{
    updateLayout();
    invalidate();
}

void HeatmapCanvas::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange)
        invalidate();
    QAbstractScrollArea::changeEvent(event);
}

void HeatmapCanvas::scrollContentsBy(int /*dx*/, int /*dy*/)
{
    m_zoomAnchor.reset();
    invalidate();
}

void HeatmapCanvas::paintEvent(QPaintEvent* /*event*/)
{
    const Theme& theme = Theme::current();
    const double ratio = devicePixelRatio();
    if (ratio != m_layout.input().pixelRatio) // the window has moved to another screen
        updateLayout();
    // A pixel more, for the fraction of one by which a scaled widget can be off.
    const QSize pixels(qCeil(viewport()->width() * ratio) + 1, qCeil(viewport()->height() * ratio) + 1);
    if (m_image.size() != pixels) {
        m_image = QImage(pixels, QImage::Format_RGB32);
        m_isImageCurrent = false;
    }
    if (!std::exchange(m_isImageCurrent, true))
        m_painter.paint(m_image, origin(), *m_view, m_layout, theme);

    // From here on a unit is a device pixel, so nothing is ever resampled.
    QPainter painter(viewport());
    painter.save();
    painter.scale(1 / ratio, 1 / ratio);
    painter.drawImage(0, 0, m_image);
    painter.translate(-origin());
    paintSelection(painter);
    paintCursor(painter);
    if (!m_rubberBand.isEmpty()) {
        QColor tint = theme.accent;
        painter.setPen(tint);
        tint.setAlphaF(0.15F);
        painter.setBrush(tint);
        painter.drawRect(m_rubberBand);
    }
    painter.restore();

    if (m_view->rows.empty() && m_view->isFiltered) {
        painter.setPen(theme.muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter, tr("Nothing matches the filter. Esc clears it."));
    }
}

void HeatmapCanvas::paintSelection(QPainter& painter) const
{
    if (m_selection.cells().isEmpty())
        return;
    const auto selectedIn = [this](int row) { return m_selection.cells().value(m_view->rows[row].node->name); };
    QList<QRect> outlines;
    for (const HeatmapLayout::Block& block : m_layout.blocks()) {
        const QRect span = m_layout.spanIn(block, {origin(), m_image.size()});
        // Rows with the same cells selected share one outline for each run of columns.
        for (int top = span.top(), end = 0; top <= span.bottom(); top = end) {
            Selection::SlotSet selected = selectedIn(top);
            const bool isBand = m_view->rows[top].node->devices.empty();
            for (end = top + 1; end <= span.bottom() && selectedIn(end) == selected && (!isBand || selected.all());)
                ++end;
            if (isBand && selected.any())
                selected.set();
            const int columns = int(m_view->cellsOf(top).size());
            for (int first = 0, past = 0; first < columns; first = past + 1) {
                for (past = first; past < columns && selected[past];)
                    ++past;
                if (past > first)
                    outlines << (m_layout.rectIn(block, {top, first}) | m_layout.rectIn(block, {end - 1, past - 1}));
            }
        }
    }

    const int thickness = qRound((m_layout.style().numberFont > 0 ? 2 : 1) * devicePixelRatio());
    for (const QRect& outline : std::as_const(outlines)) {
        const QRect outer = outline.adjusted(-thickness, -thickness, thickness, thickness);
        for (const QRect& edge : QRegion(outer).subtracted(outline))
            painter.fillRect(edge, Theme::current().text);
    }
}

void HeatmapCanvas::paintCursor(QPainter& painter) const
{
    const auto position = positionOf(m_selection.cursor());
    const double ratio = devicePixelRatio();
    painter.setRenderHint(QPainter::Antialiasing);
    if (!position) {
        painter.setPen(QPen(Theme::current().accent, ratio));
        if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
            painter.drawRect(QRectF(origin(), viewport()->size() * ratio).adjusted(1, 1, -1, -1));
        return;
    }
    // Large enough to find among cells of one pixel.
    const QRectF cell = m_layout.rectOf(*position);
    const double margin = std::max(3 * ratio, ((18 * ratio) - cell.height()) / 2);
    painter.setPen(QPen(hasFocus() ? Theme::current().accent : Theme::current().muted, (hasFocus() ? 2 : 1) * ratio));
    painter.drawRoundedRect(cell.adjusted(-margin, -margin, margin, margin), 4 * ratio, 4 * ratio);
}

} // namespace rackglass
