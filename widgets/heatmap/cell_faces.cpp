#include "widgets/heatmap/cell_faces.h"

#include "models/core/text.h"
#include "widgets/heatmap/cell_colors.h"
#include "widgets/theme/marks.h"

#include <QPainterPath>

namespace rackglass {
namespace {

constexpr qsizetype mostFaces = 2000;
constexpr int largestNumber = 9999;

/// -1 for a cell that shows none.
int numberOf(const Cell& cell)
{
    const bool shows = (cell.state == CellState::Value || cell.state == CellState::Stale) && !std::isnan(cell.value);
    return shows ? qRound(std::min(cell.value, float(largestNumber + 1))) : -1;
}

QString textOf(const Cell& cell)
{
    if (const int number = numberOf(cell); number >= 0)
        return number > largestNumber ? u"10k+"_s : QString::number(number);
    return cell.state == CellState::NotExported && !isAlarm(cell.health) ? u"–"_s : QString();
}

} // namespace

void CellFaces::prepare(const HeatmapLayout::Style& style, const Theme& theme)
{
    if (style != m_style || &theme != m_theme || m_faces.size() > mostFaces)
        m_faces.clear();
    m_style = style;
    m_theme = &theme;
}

const QImage& CellFaces::of(const Cell& cell, QRgb background)
{
    const QRgb ink = cell.state == CellState::Value ? inkOn(background) : m_theme->muted.rgb();
    const quint64 key =
        quint64(ink) << 32 | quint64(numberOf(cell) + 1) << 16 | quint64(cell.state) << 8 | quint64(cell.health);
    QImage& face = m_faces[key];
    if (face.isNull())
        face = draw(cell, ink);
    return face;
}

QImage CellFaces::draw(const Cell& cell, QRgb ink) const
{
    QImage face(m_style.pitch - QSize(m_style.gap, m_style.gap), QImage::Format_ARGB32_Premultiplied);
    face.fill(Qt::transparent);
    QPainter painter(&face);
    painter.setRenderHint(QPainter::Antialiasing);
    const double radius = cornerRadiusOf(face.rect());
    const bool isMarked = isAlarm(cell.health);
    QString text = textOf(cell);
    QRectF textArea = face.rect();
    painter.setFont(fontOfSize(m_style.numberFont, isMarked));
    if (painter.fontMetrics().horizontalAdvance(text) > face.width() - 2)
        painter.setFont(
            fontOfSize(m_style.numberFont * (face.width() - 2) / painter.fontMetrics().horizontalAdvance(text)));

    const double side = m_style.numberFont * 0.72;
    if (isMarked && cell.state == CellState::Value) {
        ink = marks::ink;
        const double signWidth = side * 0.6;
        const double free = face.width() - painter.fontMetrics().horizontalAdvance(text) - signWidth;
        QPointF center = textArea.center();
        // A cross beside a number would read as "times", so it stands alone, or goes into the corner of a large cell.
        if (cell.health == Health::Critical && free >= 4 * side && numberOf(cell) > 0) {
            center = {side * 0.9, side * 0.9};
        } else if (cell.health == Health::Warning && free >= 2 && numberOf(cell) > 0) {
            center.setX(face.width() - ((free + signWidth) / 2) + 1);
            textArea.setWidth(face.width() - signWidth);
        } else {
            text.clear();
        }
        marks::drawSign(painter, marks::squareAt(center, side), cell.health, ink);
    } else if (isMarked) {
        // The pattern beneath still has to show why there is no reading.
        text.clear();
        QColor tint = m_theme->fillFor(cell.health);
        tint.setAlphaF(0.5F);
        painter.fillRect(face.rect(), tint);
        const double rim = std::max(face.height() / 12.0, 1.2);
        painter.setPen(QPen(m_theme->fillFor(cell.health), rim));
        painter.drawRoundedRect(textArea.adjusted(rim / 2, rim / 2, -rim / 2, -rim / 2), radius, radius);
        marks::drawSign(painter, marks::squareAt(textArea.center(), side), cell.health, m_theme->text);
    } else if (cell.health == Health::Notice) {
        marks::drawSign(painter, marks::squareAt({face.width() - (side * 0.45), side * 0.45}, side * 0.8), cell.health,
                        ink);
    }

    if (cell.state == CellState::Stale && !text.isEmpty())
        painter.fillRect(painter.boundingRect(textArea, Qt::AlignCenter, text).adjusted(0, 2, 0, -2), m_theme->absent);
    painter.setPen(ink);
    painter.drawText(textArea, Qt::AlignCenter, text);
    roundCorners(painter, face.rect(), radius, m_theme->card);
    return face;
}

void roundCorners(QPainter& painter, const QRect& rect, double radius, const QColor& color)
{
    QPainterPath corners;
    corners.addRect(rect);
    corners.addRoundedRect(rect, radius, radius);
    painter.fillPath(corners, color);
}

double cornerRadiusOf(const QRect& cell)
{
    return std::min(cell.height() / 6.0, 8.0);
}

} // namespace rackglass
