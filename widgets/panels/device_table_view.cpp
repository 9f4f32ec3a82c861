#include "widgets/panels/device_table_view.h"

#include "models/core/text.h"
#include "widgets/heatmap/text_cache.h"
#include "widgets/panels/live_table_model.h"
#include "widgets/theme/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace rackglass {

class DeviceModel : public LiveTableModel
{
public:
    using LiveTableModel::LiveTableModel;

    const table::Line& at(int row) const { return view().lines[row]; }
    Place placeAt(int row) const { return {at(row).node->name, at(row).slot()}; }
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : table::columnCount; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const table::Line& line = at(index.row());
        const auto column = table::Column(index.column());
        switch (role) {
        case Qt::DisplayRole: return table::text(line, column);
        case Qt::TextAlignmentRole: return alignmentOf(column);
        case Qt::ToolTipRole:
            if (const QString text = table::text(line, column); !table::isNumeric(column) && !text.isEmpty())
                return QString("<p>" + text.toHtmlEscaped() + "</p>");
            return {};
        case Qt::ForegroundRole:
            if (column == table::Column::Health || column == table::Column::Status)
                return isAlarm(line.health()) ? Theme::current().textFor(line.health()) : Theme::current().muted;
            return Theme::current().text;
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
            return table::heading(table::Column(section))
                   + (section != int(m_order.column) ? QString()
                      : m_order.descending           ? u" ▾"_s
                                                     : u" ▴"_s);
        if (orientation == Qt::Horizontal && role == Qt::TextAlignmentRole)
            return alignmentOf(table::Column(section));
        if (orientation == Qt::Horizontal && role == Qt::InitialSortOrderRole)
            return firstOrderOf(section);
        return {};
    }

    void setOrder(table::Order order)
    {
        m_order = order;
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, table::columnCount - 1);
    }

    /// Whoever sorts by health or by a reading is looking for the worst.
    static Qt::SortOrder firstOrderOf(int section)
    {
        const auto column = table::Column(section);
        return column >= table::Column::Health && column <= table::Column::Errors ? Qt::DescendingOrder
                                                                                  : Qt::AscendingOrder;
    }

protected:
    int rowsIn(const FleetView& fleet) const override { return int(fleet.lines.size()); }

private:
    static int alignmentOf(table::Column column)
    {
        return int(Qt::AlignVCenter | (table::isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft));
    }

    table::Order m_order;
};

namespace {

/// The headings have the same in style.qss.
constexpr int textIndent = 9;
constexpr int textMargin = 3;

class LineDelegate : public QStyledItemDelegate
{
public:
    LineDelegate(DeviceModel* model, const Selection& selection)
        : QStyledItemDelegate(model)
        , m_model(*model)
        , m_selection(selection)
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Place place = m_model.placeAt(index.row());
        if (m_selection.contains(place))
            painter->fillRect(option.rect, Theme::current().raised);

        // The style would shape each text three times, which for a screen of them takes longer than a frame.
        const bool isNumeric = table::isNumeric(table::Column(index.column()));
        const QRect room = option.rect.adjusted(textMargin + (isNumeric ? 0 : textIndent), 0, -textMargin, 0);
        QFont font = option.font;
        font.setBold(m_selection.cursor() == place);
        font.setStyleStrategy(QFont::NoSubpixelAntialias); // which is slow to blend

        const QStaticText& text = m_texts.shaped(index.data().toString(), font, room.width(), Qt::ElideRight);
        painter->setFont(font);
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        drawShaped(*painter, text, isNumeric ? room.right() + 1 - qCeil(text.size().width()) : room.left(), room);
    }

private:
    const DeviceModel& m_model;
    const Selection& m_selection;
    mutable TextCache m_texts;
};

} // namespace

DeviceTableView::DeviceTableView(Selection& selection, QWidget* parent)
    : QTableView(parent)
    , m_selection(selection)
    , m_model(new DeviceModel(this))
{
    setAccessibleName(tr("Device table"));
    setModel(m_model);
    setItemDelegate(new LineDelegate(m_model, selection));
    setSelectionMode(NoSelection);
    setAutoScroll(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(24);

    QHeaderView* header = horizontalHeader();
    header->setStretchLastSection(true);
    header->setHighlightSections(false);
    // The heading carries the arrow: Fusion's own points the wrong way and stands far from it.
    header->setSortIndicatorShown(false);
    header->setSortIndicator(0, Qt::AscendingOrder);
    constexpr std::array<int, table::columnCount> widths{104, 34, 74, 74, 72, 78, 60, 68, 60, 270, 200};
    for (int column = 0; column < table::columnCount; ++column)
        header->resizeSection(column, widths[column]);

    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] {
        m_model->setOrder(order());
        scrollToTop();
        Q_EMIT orderChanged();
    });
    connect(&selection, &Selection::changed, this, &DeviceTableView::followCursor);
}

void DeviceTableView::setView(ViewPointer view)
{
    m_model->setView(std::move(view));
    followCursor();
}

table::Order DeviceTableView::order() const
{
    return {table::Column(horizontalHeader()->sortIndicatorSection()),
            horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder};
}

std::optional<int> DeviceTableView::rowOf(const std::optional<Place>& place) const
{
    const Node* node = place && m_model->rowCount() > 0 ? m_model->view().snapshot->find(place->node) : nullptr;
    if (!place || !node)
        return std::nullopt;
    const Device* device = node->deviceAt(place->slot);
    const auto& lines = m_model->view().lines;
    const auto found = std::ranges::find_if(
        lines, [=](const table::Line& line) { return line.node == node && (!device || line.device == device); });
    return found == lines.end() ? std::nullopt : std::optional(int(found - lines.begin()));
}

void DeviceTableView::followCursor()
{
    const QModelIndex current = m_model->index(rowOf(m_selection.cursor()).value_or(-1), 0);
    selectionModel()->setCurrentIndex(current, QItemSelectionModel::NoUpdate);
    viewport()->update();
}

void DeviceTableView::revealCursor()
{
    scrollTo(currentIndex());
}

void DeviceTableView::selectRows(int from, int to, int cursor)
{
    Selection::Cells cells;
    for (int row = std::min(from, to); row <= std::max(from, to); ++row)
        cells[m_model->at(row).node->name].set(m_model->at(row).slot());
    m_selection.setRange(cells, m_model->placeAt(cursor));
}

void DeviceTableView::choose(int row, Qt::KeyboardModifiers modifiers)
{
    if (row < 0)
        return;
    if (const auto anchor = rowOf(m_selection.anchor()); anchor && modifiers & Qt::ShiftModifier)
        selectRows(*anchor, row, row);
    else if (modifiers & Qt::ControlModifier)
        m_selection.toggle(m_model->placeAt(row));
    else
        m_selection.select(m_model->placeAt(row));
}

void DeviceTableView::mousePressEvent(QMouseEvent* event)
{
    const int row = rowAt(int(event->position().y()));
    if (event->button() == Qt::LeftButton)
        choose(row, event->modifiers());
    // The context menu is about what is under the pointer, or the selection that holds that.
    else if (event->button() == Qt::RightButton && row < 0)
        m_selection.clear();
    else if (event->button() == Qt::RightButton && !m_selection.contains(m_model->placeAt(row)))
        choose(row, {});
}

void DeviceTableView::mouseMoveEvent(QMouseEvent* event)
{
    const int row = rowAt(int(event->position().y()));
    if (event->buttons() & Qt::LeftButton && row != currentIndex().row())
        choose(row, Qt::ShiftModifier);
}

void DeviceTableView::keyPressEvent(QKeyEvent* event)
{
    const int last = m_model->rowCount() - 1;
    const int row = rowOf(m_selection.cursor()).value_or(-1);
    const int page = viewport()->height() / verticalHeader()->defaultSectionSize();
    const QHash<int, int> targets{{Qt::Key_Up, row - 1},          {Qt::Key_Down, row + 1}, {Qt::Key_PageUp, row - page},
                                  {Qt::Key_PageDown, row + page}, {Qt::Key_Home, 0},       {Qt::Key_End, last}};
    const int column = int(order().column);

    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        const int next = std::clamp(column + (event->key() == Qt::Key_Left ? -1 : 1), 0, table::columnCount - 1);
        horizontalHeader()->setSortIndicator(next, DeviceModel::firstOrderOf(next));
    } else if (event->key() == Qt::Key_R) {
        horizontalHeader()->setSortIndicator(column, order().descending ? Qt::AscendingOrder : Qt::DescendingOrder);
    } else if (last >= 0 && targets.contains(event->key())) {
        const int target = std::clamp(targets.value(event->key()), 0, last);
        if (event->modifiers() == Qt::ControlModifier)
            m_selection.moveCursor(m_model->placeAt(target));
        else
            choose(target, event->modifiers() & Qt::ShiftModifier);
        revealCursor();
    } else if (event->key() == Qt::Key_Space) {
        choose(row, Qt::ControlModifier);
    } else if (last >= 0 && event->matches(QKeySequence::SelectAll)) {
        selectRows(0, last, std::max(row, 0));
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        Q_EMIT activated(currentIndex());
    } else {
        event->ignore();
    }
}

} // namespace rackglass
