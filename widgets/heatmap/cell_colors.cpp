#include "widgets/heatmap/cell_colors.h"

namespace rackglass {
namespace {

QRgb between(const QColor& from, const QColor& to, double fraction)
{
    const auto mix = [&](int (QColor::*channel)() const) {
        return qRound(std::lerp((from.*channel)(), (to.*channel)(), fraction));
    };
    return qRgb(mix(&QColor::red), mix(&QColor::green), mix(&QColor::blue));
}

/// `isInk` is asked in whole logical pixels, so that the pattern stays sharp.
QImage tile(const Theme& theme, double pixelRatio, bool (*isInk)(int x, int y))
{
    constexpr int side = 12;
    const int unit = std::max(int(pixelRatio), 1);
    QImage image(side * unit, side * unit, QImage::Format_RGB32);
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x)
            image.setPixel(x, y, (isInk(x / unit, y / unit) ? theme.absentPattern : theme.absent).rgb());
    }
    return image;
}

} // namespace

CellColors::CellColors(const Theme& theme, Layer layer, Scale scale, double pixelRatio)
    : m_ramp(theme.ramp)
    , m_low(float(scale.low))
    , m_perUnit(float(double(m_ramp.size() - 1) / (scale.high - scale.low)))
    , m_critical(theme.critical.rgb())
    , m_warning(theme.warning.rgb())
{
    if (layer == Layer::Errors) {
        constexpr std::array shades{0, 150, 200, 245};
        for (size_t step = 0; step < errorSteps.size(); ++step)
            std::fill(m_ramp.begin() + int(float(errorSteps[step]) * m_perUnit), m_ramp.end(),
                      theme.ramp[shades[step]]);
    }

    const auto set = [&](CellState state, double prominence) {
        m_flat[size_t(state)] = between(theme.absent, theme.text, prominence);
    };
    m_flat[size_t(CellState::NoSlot)] = theme.card.rgb();
    m_flat[size_t(CellState::FilteredOut)] = theme.window.rgb();
    m_flat[size_t(CellState::Waiting)] = theme.raised.rgb();
    set(CellState::NotExported, 0.06);
    set(CellState::Stale, 0.25);
    set(CellState::NoAnswer, 0.5);
    set(CellState::Vanished, 0.8);

    m_patterns[size_t(CellState::Stale)] =
        tile(theme, pixelRatio, [](int x, int y) { return x % 3 == 1 && y % 3 == 1; });
    m_patterns[size_t(CellState::NoAnswer)] = tile(theme, pixelRatio, [](int x, int y) { return (x + y) % 6 < 2; });
    m_patterns[size_t(CellState::Vanished)] =
        tile(theme, pixelRatio, [](int x, int y) { return ((x / 3) + (y / 3)) % 2 == 0; });
}

QRgb inkOn(QRgb background)
{
    const double luminance = (0.2126 * qRed(background)) + (0.7152 * qGreen(background)) + (0.0722 * qBlue(background));
    return luminance > 132 ? qRgb(0x10, 0x16, 0x20) : qRgb(0xf0, 0xf5, 0xfb);
}

} // namespace rackglass
