#pragma once

#include "models/fleet/selection.h"
#include "widgets/heatmap/heatmap_painter.h"

#include <QAbstractScrollArea>

namespace rackglass {

/// Shows a view as a heatmap with its selection, and scrolls and zooms it. Heatmap adds the mouse and the keyboard.
class HeatmapCanvas : public QAbstractScrollArea
{
    Q_OBJECT

public:
    using Position = HeatmapLayout::Position;

    explicit HeatmapCanvas(Selection& selection, QWidget* parent = nullptr);

    void setView(ViewPointer view);
    /// Keeps the cell at `pointer` in place; without one, the cursor's if it is in sight, else the middle.
    void setZoom(int level, std::optional<QPointF> pointer = {});
    int zoom() const { return m_layout.zoom(); }
    /// Just far enough to show names and numbers.
    void zoomToNames();
    void revealCursor();

    /// In the viewport's coordinates. Empty for a place that is not on the map.
    QRectF rectOf(const Place& place) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

    const FleetView& view() const { return *m_view; }
    const HeatmapLayout& cellLayout() const { return m_layout; }
    Selection& selection() const { return m_selection; }
    QPoint toLayout(QPointF viewportPoint) const;
    std::optional<Position> positionOf(const std::optional<Place>& place) const;
    /// In the layout's coordinates; empty for none.
    void setRubberBand(const QRect& band);

private:
    /// The cell that a run of zoom steps holds in place.
    struct ZoomAnchor
    {
        std::optional<QPointF> pointer;
        Position position;
        QPoint onScreen;
    };

    ZoomAnchor anchorAt(std::optional<QPointF> pointer) const;
    QPoint origin() const;
    void scrollTo(QPoint target);
    void updateLayout();
    void updateScrollRanges();
    void invalidate();
    void paintSelection(QPainter& painter) const;
    void paintCursor(QPainter& painter) const;

    Selection& m_selection;
    ViewPointer m_view;
    HeatmapLayout m_layout;
    HeatmapPainter m_painter;
    QImage m_image;
    bool m_isImageCurrent = false;
    QRect m_rubberBand;
    std::optional<ZoomAnchor> m_zoomAnchor;
};

} // namespace rackglass
