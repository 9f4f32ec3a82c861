#pragma once

#include "models/fleet/fleet_view.h"

#include <QWidget>

namespace rackglass {

/// The scale of the map's colours, in units.
class ScaleLegend : public QWidget
{
    Q_OBJECT

public:
    explicit ScaleLegend(QWidget* parent = nullptr);
    void setView(const FleetView& view);
    QSize sizeHint() const override { return {230, 32}; }
    QSize minimumSizeHint() const override { return {100, 32}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Layer m_layer{};
    Scale m_scale;
};

/// What the map's marks and patterns mean.
class MarkLegend : public QWidget
{
    Q_OBJECT

public:
    explicit MarkLegend(QWidget* parent = nullptr);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace rackglass
