#pragma once

#include "widgets/heatmap/cell_colors.h"
#include "widgets/heatmap/cell_faces.h"
#include "widgets/heatmap/text_cache.h"

namespace rackglass {

/// Draws the part of a heatmap that an image has room for. Cells go straight into its pixels, because a painter call
/// for each takes 18 ms at 100,000 devices.
class HeatmapPainter
{
public:
    static HeatmapLayout::Input inputFor(const FleetView& view, QSize viewport, double pixelRatio);

    /// `image` is RGB32 with a pixel ratio of 1, and shows the layout from `origin` on.
    void paint(QImage& image, QPoint origin, const FleetView& view, const HeatmapLayout& layout, const Theme& theme);

private:
    CellFaces m_faces;
    TextCache m_texts;
};

} // namespace rackglass
