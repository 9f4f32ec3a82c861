#pragma once

#include "models/fleet/fleet_view.h"
#include "widgets/heatmap/heatmap_layout.h"
#include "widgets/theme/theme.h"

#include <QImage>

namespace rackglass {

/// What lies over a cell's colour: its number, its fault mark and its rounded corners. A map has few different ones,
/// and copying a picture is several times faster than drawing text, so each is drawn once.
class CellFaces
{
public:
    /// Forgets the faces if they no longer fit.
    void prepare(const HeatmapLayout::Style& style, const Theme& theme);
    const QImage& of(const Cell& cell, QRgb background);

private:
    QImage draw(const Cell& cell, QRgb ink) const;

    HeatmapLayout::Style m_style;
    const Theme* m_theme = nullptr;
    QHash<quint64, QImage> m_faces;
};

/// Paints over the corners of `rect` in `color`, which rounds what is already there.
void roundCorners(QPainter& painter, const QRect& rect, double radius, const QColor& color);
double cornerRadiusOf(const QRect& cell);

} // namespace rackglass
