#include "widgets/heatmap/heatmap_painter.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/details.h"
#include "widgets/theme/marks.h"

namespace rackglass {
namespace {

using Block = HeatmapLayout::Block;

/// In font sizes; longer names lose their middle.
constexpr double widestName = 14;
/// In logical pixels.
constexpr double badgeSide = 14;

Cell worseOf(const Cell& a, const Cell& b)
{
    return b.outranks(a) ? b : a;
}

QString captionOf(const Summary& summary, Layer layer)
{
    QStringList parts;
    if (layer == Layer::Errors) {
        if (const int faults = summary.alarms())
            parts << format::count(faults, u"fault");
    } else if (const auto utilization = summary.utilization(); utilization && layer >= Layer::Utilization) {
        parts << format::percent(*utilization) + u" busy"_s;
    } else if (summary.hottest) {
        parts << u"max "_s + format::celsius(summary.hottest->temperature);
    }
    if (const auto power = summary.power(); power && layer != Layer::Errors)
        parts << format::watts(*power);
    return parts.join(u" · ");
}

/// One run of the painter over one image.
class Painting
{
public:
    Painting(QImage& image, QPoint origin, const FleetView& view, const HeatmapLayout& layout, const Theme& theme,
             CellFaces& faces, TextCache& texts)
        : m_pixels(reinterpret_cast<QRgb*>(image.bits()))
        , m_visible(origin, image.size())
        , m_view(view)
        , m_layout(layout)
        , m_style(layout.style())
        , m_theme(theme)
        , m_colors(theme, view.layer, view.scale, layout.input().pixelRatio)
        , m_faces(faces)
        , m_texts(texts)
        , m_painter(&image)
    {
        m_painter.translate(-origin);
    }

    /// From top to bottom, each card with its background and its cells, while those pixels are still in the cache.
    void run()
    {
        m_painter.setRenderHint(QPainter::Antialiasing);
        int cleared = m_visible.top();
        const auto clearTo = [&](int bottom) {
            if (bottom > cleared)
                fill({m_visible.left(), cleared, m_visible.width(), bottom - cleared}, m_theme.window.rgb());
            cleared = std::max(cleared, bottom);
        };
        auto block = m_layout.blocks().begin();
        for (const HeatmapLayout::Card& card : m_layout.cards()) {
            const bool isVisible = card.rect.intersects(m_visible);
            if (isVisible) {
                clearTo(card.rect.bottom() + 1);
                drawCard(card);
            }
            for (; block != m_layout.blocks().end() && card.rect.contains(block->rect.topLeft()); ++block) {
                if (isVisible)
                    drawBlock(*block);
            }
        }
        clearTo(m_visible.bottom() + 1);
        drawBadges();
    }

private:
    QRgb* pixelAt(int x, int y) const
    {
        return m_pixels + (qsizetype(y - m_visible.top()) * m_visible.width()) + (x - m_visible.left());
    }

    void fill(const QRect& rect, QRgb color) { m_painter.fillRect(rect, QColor(color)); }

    void fillPattern(const QRect& area, const QImage& tile) const
    {
        for (int y = area.top(); y <= area.bottom(); ++y) {
            const auto* source = reinterpret_cast<const QRgb*>(tile.constScanLine(y % tile.height()));
            for (int x = area.left(); x <= area.right(); ++x)
                *pixelAt(x, y) = source[x % tile.width()];
        }
    }

    void drawCard(const HeatmapLayout::Card& card)
    {
        if (m_style.titleHeight == 0)
            return;
        fill(card.rect & m_visible, m_theme.card.rgb());
        if (m_style.numberFont > 0)
            roundCorners(m_painter, card.rect, m_style.padding * 0.8, m_theme.window);
        if (!card.group)
            return;

        const FleetView::Group& group = m_view.groups[*card.group];
        const QRect line(card.rect.left() + m_style.padding, card.rect.top(), card.rect.width() - (2 * m_style.padding),
                         m_style.titleHeight);
        const QStaticText& title = m_texts.shaped(group.name, m_titleFont, line.width());
        const int free = line.width() - int(title.size().width()) - m_style.titleFont;
        write(title, m_titleFont, m_theme.text, line.left(), line);
        if (free < 5 * m_style.titleFont)
            return;
        const QStaticText& caption =
            m_texts.shaped(captionOf(group.summary, m_view.layer), m_captionFont, m_visible.width());
        if (const int width = int(caption.size().width()); width <= free)
            write(caption, m_captionFont, m_theme.muted, line.right() - width, line);
    }

    void write(const QStaticText& text, const QFont& font, const QColor& color, int left, const QRect& line)
    {
        m_painter.setFont(font);
        m_painter.setPen(color);
        drawShaped(m_painter, text, left, line);
    }

    void drawBlock(const Block& block)
    {
        // Names lie left of their block, and can be in sight when it is not.
        const QRect span = m_layout.spanIn(block, m_visible.adjusted(0, 0, m_style.nameWidth, 0));
        for (int row = span.top(); row <= span.bottom(); row += m_style.fold) {
            fillRow(block, row);
            if (m_style.numberFont > 0)
                decorateRow(block, row);
            if (!m_view.served.isEmpty())
                markServed(block, row);
        }
    }

    /// The cells of `row`, or the worst of those that are folded into its line.
    std::span<const Cell> cellsToShow(const Block& block, int row, Health& ownHealth)
    {
        ownHealth = m_view.rows[row].ownHealth;
        if (m_style.fold == 1)
            return m_view.cellsOf(row);
        m_folded.assign(size_t(block.rect.width() / m_style.pitch.width()), Cell());
        for (int each = row; each < std::min(row + m_style.fold, block.firstRow + block.rowCount); ++each) {
            std::ranges::transform(m_view.cellsOf(each), m_folded, m_folded.begin(), worseOf);
            ownHealth = std::max(ownHealth, m_view.rows[each].ownHealth);
        }
        return m_folded;
    }

    void fillRow(const Block& block, int row)
    {
        Health ownHealth{};
        const std::span<const Cell> cells = cellsToShow(block, row, ownHealth);
        const QRect first = m_layout.rectIn(block, {row, 0});
        const bool isSmall = m_style.numberFont == 0;
        if (isSmall && isAlarm(ownHealth))
            m_badges.emplace_back(ownHealth, first.center());

        const QRect area = QRect(first.topLeft(), QPoint(block.rect.right() - m_style.gap, first.bottom())) & m_visible;
        if (area.isEmpty())
            return;
        const int pitch = m_style.pitch.width();
        const int width = m_view.rows[row].isBand ? pitch : first.width();
        const bool showsPatterns = first.height() >= 4;
        bool needsPatterns = false;

        // One line of pixels, which is then copied down.
        QRgb* const line = pixelAt(area.left(), area.top());
        const int length = area.width();
        for (int x = first.left() - area.left(); const Cell& cell : cells) {
            QRgb color = m_colors.flat(cell);
            if (cell.state != CellState::Value && showsPatterns) [[unlikely]] {
                needsPatterns = true;
                color = m_colors.flat({.state = cell.state});
            }
            if (isAlarm(cell.health) && isSmall) [[unlikely]]
                m_badges.emplace_back(cell.health, QPoint(area.left() + x + (width / 2), first.center().y()));
            for (int i = std::max(x, 0), end = std::min(x + width, length); i < end; ++i)
                line[i] = color;
            x += pitch;
        }
        for (int y = area.top() + 1; y <= area.bottom(); ++y)
            std::copy_n(line, length, pixelAt(area.left(), y));

        for (int column = 0; needsPatterns && column < std::ssize(cells); ++column) {
            if (const QImage& pattern = m_colors.pattern(cells[column].state); !pattern.isNull())
                fillPattern(QRect(first.left() + (column * pitch), first.top(), width, first.height()) & area, pattern);
        }
    }

    void decorateRow(const Block& block, int row)
    {
        const FleetView::Row& data = m_view.rows[row];
        const std::span<const Cell> cells = m_view.cellsOf(row);
        Health worst = data.ownHealth;
        for (int column = 0; const Cell& cell : cells) {
            const QRect rect = m_layout.rectIn(block, {row, column++});
            worst = std::max(worst, cell.health);
            if (cell.state != CellState::NoSlot && (!data.isBand || isAlarm(cell.health)))
                m_painter.drawImage(rect.topLeft(), m_faces.of(cell, m_colors.flat(cell)));
        }
        if (data.isBand)
            labelBand(*data.node, m_layout.rectIn(block, {row, 0}, int(cells.size())));

        QRect name = m_layout.rectIn(block, {row, -1});
        const double side = std::min(m_style.nameFont * 1.1, name.height() + 1.0);
        if (isAlarm(data.ownHealth)) {
            const QPointF center(name.right() - (side * 0.6), name.top() + (name.height() / 2.0));
            marks::drawBadge(m_painter, marks::squareAt(center, side), data.ownHealth, m_theme);
        }
        write(m_texts.shaped(data.node->name, m_nameFont, name.width() - int(side)), m_nameFont,
              isAlarm(worst) ? m_theme.textFor(worst) : m_theme.muted, name.left(), name);
    }

    /// In a cell that is too small for the mark, it would pass for a reading.
    void markServed(const Block& block, int row)
    {
        for (int column = 0; const Cell& cell : m_view.cellsOf(row)) {
            const QRect rect = m_layout.rectIn(block, {row, column++});
            if (cell.isServed && m_style.fold == 1 && rect.height() >= 4)
                marks::drawServed(m_painter, rect,
                                  cell.state == CellState::Value ? inkOn(m_colors.flat(cell)) : m_theme.text.rgb());
        }
    }

    void labelBand(const Node& node, const QRect& band)
    {
        roundCorners(m_painter, band, cornerRadiusOf(band), m_theme.card);
        QString text = node.isBadTarget ? u"bad target"_s : inWords(node.state);
        if (const Duration age = m_view.snapshot->time - node.since; age >= 1min && !node.devices.empty())
            text += u" · "_s + format::age(age);
        m_painter.setFont(fontOfSize(std::min(m_style.numberFont, m_style.nameFont)));
        QRect plate(0, band.top(), m_painter.fontMetrics().horizontalAdvance(text) + m_style.numberFont, band.height());
        plate.moveLeft(band.center().x() - (plate.width() / 2));
        const bool hidesMarks = std::ranges::any_of(node.devices, [&](const Device& device) {
            const int left = band.left() + (device.slot * m_style.pitch.width());
            return isAlarm(device.health) && left <= plate.right() && left + m_style.pitch.width() >= plate.left();
        });
        if (plate.width() > band.width() || hidesMarks)
            return;
        if (node.state == NodeState::Down || node.state == NodeState::Stale)
            fill(plate, m_theme.absent.rgb());
        m_painter.setPen(node.state == NodeState::Pending ? m_theme.muted : m_theme.text);
        m_painter.drawText(plate, Qt::AlignCenter, text);
    }

    /// Small cells get a badge that is larger than they are. Where badges would pile up, the worst stands for all.
    void drawBadges()
    {
        const int side = qRound(badgeSide * m_layout.input().pixelRatio);
        const int perLine = (m_visible.width() / side) + 1;
        std::vector<bool> taken(size_t(perLine) * size_t((m_visible.height() / side) + 1));
        std::vector<std::pair<Health, QPoint>> shown;
        for (const Health health : {Health::Critical, Health::Warning}) {
            for (const auto& [badge, center] : m_badges) {
                if (badge != health || !m_visible.contains(center))
                    continue;
                const QPoint inside = center - m_visible.topLeft();
                if (auto spot = taken[(size_t(inside.y() / side) * size_t(perLine)) + size_t(inside.x() / side)];
                    !spot) {
                    spot = true;
                    shown.emplace_back(badge, center);
                }
            }
        }

        std::map<Health, QImage> pictures;
        std::ranges::reverse(shown); // the critical ones on top
        for (const auto& [health, center] : shown) {
            QImage& picture = pictures[health];
            if (picture.isNull()) {
                picture = QImage(side, side, QImage::Format_ARGB32_Premultiplied);
                picture.fill(Qt::transparent);
                QPainter painter(&picture);
                marks::drawBadge(painter, picture.rect(), health, m_theme);
            }
            const QPoint corner = center - QPoint(side / 2, side / 2);
            m_painter.drawImage(std::max(corner.x(), 0), std::max(corner.y(), 0), picture);
        }
    }

    QRgb* m_pixels;
    QRect m_visible;
    const FleetView& m_view;
    const HeatmapLayout& m_layout;
    const HeatmapLayout::Style& m_style;
    const Theme& m_theme;
    CellColors m_colors;
    CellFaces& m_faces;
    TextCache& m_texts;
    QPainter m_painter;
    QFont m_titleFont = fontOfSize(m_style.titleFont, m_style.numberFont > 0);
    QFont m_captionFont = fontOfSize(m_style.titleFont * 7 / 8);
    QFont m_nameFont = fontOfSize(m_style.nameFont);
    std::vector<Cell> m_folded;
    std::vector<std::pair<Health, QPoint>> m_badges;
};

} // namespace

HeatmapLayout::Input HeatmapPainter::inputFor(const FleetView& view, QSize viewport, double pixelRatio)
{
    // Digits differ in width, so measure with a wide one.
    QString name = view.longestName;
    std::ranges::replace_if(name, [](QChar c) { return c.isDigit(); }, u'0');
    constexpr int size = 13;
    const double nameWidth = QFontMetricsF(fontOfSize(size)).horizontalAdvance(name) / size;

    HeatmapLayout::Input input{
        .viewport = viewport, .pixelRatio = pixelRatio, .nameWidth = std::min(nameWidth, widestName)};
    for (const FleetView::Group& group : view.groups)
        input.groups.push_back({group.rowCount, group.columns});
    return input;
}

void HeatmapPainter::paint(QImage& image, QPoint origin, const FleetView& view, const HeatmapLayout& layout,
                           const Theme& theme)
{
    m_faces.prepare(layout.style(), theme);
    Painting(image, origin, view, layout, theme, m_faces, m_texts).run();
}

} // namespace rackglass
