#pragma once

#include <QRect>

#include <optional>
#include <span>
#include <vector>

namespace rackglass {

/// Where every cell of a heatmap goes, in device pixels. It is arithmetic only.
///
/// Each group is a card. A card's rows wrap into one or more blocks side by side, and cards flow like words.
class HeatmapLayout
{
public:
    struct GroupShape
    {
        int rows = 0;
        int columns = 0;

        bool operator==(const GroupShape&) const = default;
    };

    struct Input
    {
        std::vector<GroupShape> groups;
        QSize viewport;
        double pixelRatio = 1;
        /// The width of the longest node name, in font sizes.
        double nameWidth = 0;

        bool operator==(const Input&) const = default;
    };

    /// The sizes that go with one cell height. What there is no room for is 0.
    struct Style
    {
        /// From one cell to the next, gap included.
        QSize pitch;
        int gap = 0;
        /// Rows that share one line of pixels.
        int fold = 1;
        int numberFont = 0;
        int nameFont = 0;
        int nameWidth = 0;
        int titleFont = 0;
        int titleHeight = 0;
        int padding = 0;
        int spacing = 0;

        bool operator==(const Style&) const = default;
    };

    struct Block
    {
        int firstRow = 0;
        int rowCount = 0;
        /// Its cells; the names stand to the left.
        QRect rect;
    };

    struct Card
    {
        /// None where there are too many groups to keep apart.
        std::optional<int> group;
        QRect rect;
    };

    struct Position
    {
        int row = 0;
        /// -1 for the node's name.
        int column = 0;

        bool operator==(const Position&) const = default;
    };

    /// In logical pixels.
    static constexpr double shortestCellWithText = 12;

    HeatmapLayout() = default;
    /// With the largest cells at which everything fits the viewport.
    explicit HeatmapLayout(Input input);

    /// 0 fits the viewport. Cards keep their neighbours as the cells grow.
    void setZoom(int level);
    int zoom() const { return m_zoom; }
    /// The first level at which cells are at least that tall, or the last there is.
    int zoomFor(int cellHeight) const;

    const Input& input() const { return m_input; }
    const Style& style() const { return m_style; }
    const std::vector<Card>& cards() const { return m_cards; }
    const std::vector<Block>& blocks() const { return m_blocks; }
    QSize size() const { return m_size; }

    /// Without the gap.
    QRect rectOf(Position position, int columnCount = 1) const;
    QRect rectIn(const Block& block, Position position, int columnCount = 1) const;
    std::optional<Position> positionAt(QPoint point) const;
    /// The nearest cell. The layout must have one.
    Position positionNear(QPoint point) const;
    /// The rows (as y) and columns (as x) of a block that `area` touches; empty if none.
    QRect spanIn(const Block& block, const QRect& area) const;
    /// The row level with this one in the next block to the right (1) or left (-1).
    std::optional<int> rowBeside(int row, int direction) const;

private:
    struct Arrangement
    {
        Style style;
        int rowsPerBlock = 1;
        /// The first group of each line of cards.
        std::vector<size_t> lineStarts;
    };

    Style styleFor(int cellHeight, int fold = 1) const;
    /// One zoom level further in, if there is one.
    std::optional<Style> largerThan(const Style& style) const;
    std::optional<Arrangement> arrange(const Style& style, int rowsPerBlock) const;
    std::optional<Arrangement> bestArrangement(Style style) const;
    Arrangement fit();
    void place();
    const Block& blockOf(int row) const;

    Input m_input;
    /// The input's groups, or all of them as one.
    std::vector<GroupShape> m_shapes;
    Arrangement m_fitted;
    int m_zoom = 0;
    Style m_style;
    std::vector<Card> m_cards;
    std::vector<Block> m_blocks;
    QSize m_size;
};

} // namespace rackglass
