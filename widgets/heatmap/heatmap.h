#pragma once

#include "models/core/clock.h"
#include "widgets/heatmap/heatmap_canvas.h"

namespace rackglass {

/// The fleet's map, worked by mouse and keyboard.
class Heatmap : public HeatmapCanvas
{
    Q_OBJECT

public:
    Heatmap(Selection& selection, const Clock& clock, QWidget* parent = nullptr);

Q_SIGNALS:
    /// By Enter, or by a double click where the map already shows names.
    void activated();

protected:
    bool viewportEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag
    {
        QPoint start;
        /// What stays selected besides the band's cells.
        Selection::Cells kept;
    };

    /// Among small cells, a fault's badge stands for its cell.
    std::optional<Position> pick(QPointF viewportPoint) const;
    /// Neither an empty slot nor filtered out.
    bool isShown(Position position) const;
    /// In the same row.
    Position shownNear(Position position) const;
    Place placeAt(Position position) const;
    std::optional<Position> movedBy(const QKeyEvent& key, Position from) const;
    void choose(Position position, Qt::KeyboardModifiers modifiers);
    /// `span` has rows as y and columns as x.
    void addSpan(Selection::Cells& cells, const QRect& span) const;
    void announceCursor();

    const Clock& m_clock;
    std::optional<Drag> m_drag;
    int m_wheelRemainder = 0;
};

} // namespace rackglass
