#include "widgets/heatmap/heatmap_layout.h"

#include <algorithm>
#include <cmath>

namespace rackglass {
namespace {

using Style = HeatmapLayout::Style;
using GroupShape = HeatmapLayout::GroupShape;

// In logical pixels.
constexpr double tallestFittedCell = 56;
constexpr double tallestZoomedCell = 72;

constexpr double widestAspect = 2.2;
constexpr double zoomFactor = 1.3;
/// Beyond this, the gaps between groups cost more than they tell.
constexpr int mostFoldWithGroups = 2;

int divideUp(int dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/// How a group's rows are shared out, evenly, among as few blocks as hold them.
struct Wrapping
{
    Wrapping(const GroupShape& shape, int rowsPerBlock)
        : blocks(divideUp(shape.rows, rowsPerBlock))
        , rows(divideUp(shape.rows, blocks))
    {
    }

    int blocks;
    int rows;
};

QSize blockSize(const Style& style, int rows, int columns)
{
    return {columns * style.pitch.width(), divideUp(rows, style.fold) * style.pitch.height()};
}

QSize cardSize(const Style& style, const GroupShape& shape, int rowsPerBlock)
{
    const Wrapping wrapping(shape, rowsPerBlock);
    const QSize block = blockSize(style, wrapping.rows, shape.columns);
    return {(wrapping.blocks * (style.nameWidth + block.width() + style.spacing)) - style.spacing + (2 * style.padding),
            std::max(style.titleHeight, style.padding) + block.height() + style.padding};
}

} // namespace

HeatmapLayout::HeatmapLayout(Input input)
    : m_input(std::move(input))
    , m_shapes(m_input.groups)
{
    if (!m_shapes.empty())
        m_fitted = fit();
    setZoom(0);
}

Style HeatmapLayout::styleFor(int cellHeight, int fold) const
{
    const double height = cellHeight / m_input.pixelRatio;
    const auto pixels = [this](double logical) { return std::max(qRound(logical * m_input.pixelRatio), 1); };
    Style style{.pitch = {cellHeight, cellHeight}, .fold = fold, .spacing = 1};
    if (height >= shortestCellWithText) {
        style.pitch.setWidth(qRound(std::max(cellHeight * 1.3, 18 * m_input.pixelRatio)));
        style.gap = pixels(height >= 16 ? 2 : 1);
        style.numberFont = pixels(std::clamp(height * 0.53, 9.0, 20.0));
        style.nameFont = pixels(std::clamp(height * 0.58, 10.0, 14.0));
        style.nameWidth = int(std::ceil((m_input.nameWidth + 1.5) * style.nameFont));
        style.titleFont = pixels(13);
        style.titleHeight = pixels(height >= 16 ? 32 : 26);
        style.padding = pixels(height >= 16 ? 10 : 7);
        style.spacing = pixels(height >= 16 ? 10 : 7);
    } else if (height >= 3) {
        style.gap = cellHeight >= 5 ? 1 : 0;
        style.titleFont = pixels(height >= 7 ? 11 : 9);
        style.titleHeight = pixels(height >= 7 ? 20 : 13);
        style.padding = pixels(height >= 7 ? 5 : 2);
        style.spacing = pixels(height >= 7 ? 6 : 3);
    } else if (cellHeight > 2) {
        style.spacing = pixels(1);
    }
    return style;
}

std::optional<HeatmapLayout::Arrangement> HeatmapLayout::arrange(const Style& style, int rowsPerBlock) const
{
    Arrangement arrangement{style, rowsPerBlock, {0}};
    QPoint next;
    int bottom = 0;
    for (size_t i = 0; i < m_shapes.size(); ++i) {
        const QSize card = cardSize(style, m_shapes[i], rowsPerBlock);
        if (next.x() > 0 && next.x() + card.width() > m_input.viewport.width()) {
            next = {0, bottom + style.spacing};
            arrangement.lineStarts.push_back(i);
        }
        bottom = std::max(bottom, next.y() + card.height());
        if (card.width() > m_input.viewport.width() || bottom > m_input.viewport.height())
            return std::nullopt;
        next.rx() += card.width() + style.spacing;
    }
    return arrangement;
}

/// The one with the widest cells, and of those the one with the fewest blocks.
std::optional<HeatmapLayout::Arrangement> HeatmapLayout::bestArrangement(Style style) const
{
    const int tallest = std::ranges::max(m_shapes, {}, &GroupShape::rows).rows;
    const int widest = qRound(style.pitch.height() * widestAspect);
    std::optional<Arrangement> best;
    // Each step is the next height that splits the tallest group evenly.
    for (int rows = tallest; rows > 0; rows = rows == 1 ? 0 : divideUp(tallest, divideUp(tallest, rows - 1))) {
        while (style.pitch.width() <= widest) {
            auto arrangement = arrange(style, rows);
            if (!arrangement)
                break;
            best = std::move(arrangement);
            ++style.pitch.rwidth();
        }
    }
    return best;
}

HeatmapLayout::Arrangement HeatmapLayout::fit()
{
    GroupShape all;
    qint64 cells = 0;
    for (const auto& [rows, columns] : m_shapes) {
        all = {all.rows + rows, std::max(all.columns, columns)};
        cells += qint64(rows) * columns;
    }
    const double areaPerCell = double(m_input.viewport.width()) * m_input.viewport.height() / double(cells);
    for (int height = int(std::min(tallestFittedCell * m_input.pixelRatio, std::sqrt(areaPerCell))); height > 0;
         --height) {
        if (auto arrangement = bestArrangement(styleFor(height)))
            return *arrangement;
    }
    if (auto arrangement = bestArrangement(styleFor(1, mostFoldWithGroups)))
        return *arrangement;

    m_shapes = {all};
    for (int fold = 1; fold < all.rows; fold += std::max(fold / 4, 1)) {
        if (auto arrangement = bestArrangement(styleFor(1, fold)))
            return *arrangement;
    }
    return {styleFor(1, all.rows), all.rows, {0}};
}

std::optional<Style> HeatmapLayout::largerThan(const Style& style) const
{
    const int height =
        style.fold > 1 ? 1 : std::max(qRound(style.pitch.height() * zoomFactor), style.pitch.height() + 1);
    if (m_shapes.empty() || height > tallestZoomedCell * m_input.pixelRatio)
        return std::nullopt;
    const double aspect = double(m_fitted.style.pitch.width()) / m_fitted.style.pitch.height();
    Style larger = styleFor(height);
    larger.pitch.setWidth(std::max(larger.pitch.width(), qRound(height * aspect)));
    return larger;
}

void HeatmapLayout::setZoom(int level)
{
    m_style = m_fitted.style;
    m_zoom = 0;
    for (auto next = largerThan(m_style); next && m_zoom < level; next = largerThan(m_style)) {
        m_style = *next;
        ++m_zoom;
    }
    place();
}

int HeatmapLayout::zoomFor(int cellHeight) const
{
    int level = 0;
    for (std::optional style = m_fitted.style; style && style->pitch.height() < cellHeight; style = largerThan(*style))
        ++level;
    return level;
}

void HeatmapLayout::place()
{
    m_cards.clear();
    m_blocks.clear();
    m_size = {0, 0};
    std::vector<std::span<const GroupShape>> lines;
    const std::vector<size_t>& starts = m_fitted.lineStarts;
    lines.reserve(starts.size());
    for (size_t i = 0; i < starts.size(); ++i)
        lines.emplace_back(&m_shapes[starts[i]], (i + 1 < starts.size() ? starts[i + 1] : m_shapes.size()) - starts[i]);

    // Cards widen alike, so that their edges stay in line, until the fullest line reaches across.
    int slack = m_input.viewport.width();
    for (const auto& line : lines) {
        int free = m_input.viewport.width() + m_style.spacing;
        for (const GroupShape& shape : line)
            free -= cardSize(m_style, shape, m_fitted.rowsPerBlock).width() + m_style.spacing;
        slack = std::clamp(free / int(line.size()), 0, slack);
    }

    int row = 0;
    for (const auto& line : lines) {
        QPoint next(0, m_cards.empty() ? 0 : m_size.height() + m_style.spacing);
        for (const GroupShape& shape : line) {
            const QRect card(next, cardSize(m_style, shape, m_fitted.rowsPerBlock) + QSize(slack, 0));
            const bool isGroup = m_shapes.size() == m_input.groups.size();
            m_cards.push_back({isGroup ? std::optional(int(m_cards.size())) : std::nullopt, card});

            const Wrapping wrapping(shape, m_fitted.rowsPerBlock);
            QPoint origin =
                next + QPoint(m_style.padding + m_style.nameWidth, std::max(m_style.titleHeight, m_style.padding));
            for (int done = 0; done < shape.rows; done += wrapping.rows) {
                const int rows = std::min(wrapping.rows, shape.rows - done);
                m_blocks.push_back({row + done, rows, {origin, blockSize(m_style, rows, shape.columns)}});
                origin.rx() +=
                    m_blocks.back().rect.width() + m_style.spacing + m_style.nameWidth + (slack / wrapping.blocks);
            }
            row += shape.rows;
            next.rx() += card.width() + m_style.spacing;
            m_size = m_size.expandedTo({card.right() + 1, card.bottom() + 1});
        }
    }
}

const HeatmapLayout::Block& HeatmapLayout::blockOf(int row) const
{
    return *std::prev(std::ranges::upper_bound(m_blocks, row, {}, &Block::firstRow));
}

QRect HeatmapLayout::rectOf(Position position, int columnCount) const
{
    return rectIn(blockOf(position.row), position, columnCount);
}

QRect HeatmapLayout::rectIn(const Block& block, Position position, int columnCount) const
{
    const QSize pitch = m_style.pitch;
    const int top = block.rect.top() + ((position.row - block.firstRow) / m_style.fold * pitch.height());
    if (position.column < 0)
        return {block.rect.left() - m_style.nameWidth, top, m_style.nameWidth, pitch.height() - m_style.gap};
    return {block.rect.left() + (position.column * pitch.width()), top, (columnCount * pitch.width()) - m_style.gap,
            pitch.height() - m_style.gap};
}

std::optional<HeatmapLayout::Position> HeatmapLayout::positionAt(QPoint point) const
{
    for (const Block& block : m_blocks) {
        if (!block.rect.adjusted(-m_style.nameWidth, 0, 0, 0).contains(point))
            continue;
        const QPoint inside = point - block.rect.topLeft();
        return Position{block.firstRow + (inside.y() / m_style.pitch.height() * m_style.fold),
                        inside.x() < 0 ? -1 : inside.x() / m_style.pitch.width()};
    }
    return std::nullopt;
}

HeatmapLayout::Position HeatmapLayout::positionNear(QPoint point) const
{
    const auto nearestIn = [point](const Block& block) {
        return QPoint(std::clamp(point.x(), block.rect.left(), block.rect.right()),
                      std::clamp(point.y(), block.rect.top(), block.rect.bottom()));
    };
    const Block block =
        std::ranges::min(m_blocks, {}, [&](const Block& each) { return (nearestIn(each) - point).manhattanLength(); });
    const QRect span = spanIn(block, {nearestIn(block), QSize(1, 1)});
    return {span.top(), span.left()};
}

QRect HeatmapLayout::spanIn(const Block& block, const QRect& area) const
{
    const QRect inside = (block.rect & area).translated(-block.rect.topLeft());
    if (inside.isEmpty())
        return {};
    const QSize pitch = m_style.pitch;
    const int lastRow = std::min(((inside.bottom() / pitch.height()) + 1) * m_style.fold, block.rowCount) - 1;
    return {QPoint(inside.left() / pitch.width(), block.firstRow + (inside.top() / pitch.height() * m_style.fold)),
            QPoint(inside.right() / pitch.width(), block.firstRow + lastRow)};
}

std::optional<int> HeatmapLayout::rowBeside(int row, int direction) const
{
    const Block& block = blockOf(row);
    const qsizetype next = &block - m_blocks.data() + direction;
    if (next < 0 || next >= std::ssize(m_blocks) || m_blocks[next].rect.top() != block.rect.top())
        return std::nullopt;
    return m_blocks[next].firstRow + std::min(row - block.firstRow, m_blocks[next].rowCount - 1);
}

} // namespace rackglass
