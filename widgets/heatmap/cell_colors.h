#pragma once

#include "models/fleet/fleet_view.h"
#include "widgets/theme/theme.h"

#include <QImage>

namespace rackglass {

/// The colour or pattern of a cell. The map and its legend both take theirs from here.
class CellColors
{
public:
    /// Where the steps of the errors map begin.
    static constexpr std::array errorSteps{0, 1, 2, 10};

    CellColors(const Theme& theme, Layer layer, Scale scale, double pixelRatio);

    QRgb ofValue(float value) const
    {
        return m_ramp[size_t(std::clamp((value - m_low) * m_perUnit, 0.0F, float(m_ramp.size() - 1)))];
    }

    /// One colour for the whole cell, for where a pattern has no room.
    QRgb flat(const Cell& cell) const
    {
        if (isAlarm(cell.health) && cell.state != CellState::NoAnswer)
            return cell.health == Health::Critical ? m_critical : m_warning;
        return cell.state == CellState::Value ? ofValue(cell.value) : m_flat[size_t(cell.state)];
    }

    /// A square tile; null for a state that has no pattern.
    const QImage& pattern(CellState state) const { return m_patterns[size_t(state)]; }

private:
    static constexpr size_t stateCount = size_t(CellState::Vanished) + 1;

    std::array<QRgb, 256> m_ramp;
    float m_low;
    float m_perUnit;
    QRgb m_critical;
    QRgb m_warning;
    std::array<QRgb, stateCount> m_flat{};
    std::array<QImage, stateCount> m_patterns;
};

/// Black or white, whichever reads better on `background`.
QRgb inkOn(QRgb background);

} // namespace rackglass
