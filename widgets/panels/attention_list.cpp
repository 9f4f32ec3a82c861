#include "widgets/panels/attention_list.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/details.h"
#include "widgets/panels/live_table_model.h"
#include "widgets/theme/marks.h"

#include <QCache>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPixmapCache>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

namespace rackglass {

class FindingModel : public LiveTableModel
{
public:
    using LiveTableModel::LiveTableModel;

    const Finding& at(int row) const { return view().findings[row]; }
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : 1; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const Finding& finding = at(index.row());
        const Fault& fault = *finding.fault;
        if (role == Qt::DisplayRole)
            return u"%1, %2: %3. %4"_s.arg(finding.place(), nameOf(fault.severity), finding.summary(),
                                           finding.action());
        if (role == Qt::ToolTipRole)
            return u"<p>%1</p><p>→ %2</p>"_s.arg(finding.summary().toHtmlEscaped(), finding.action().toHtmlEscaped());
        return {};
    }

protected:
    int rowsIn(const FleetView& fleet) const override { return int(fleet.findings.size()); }
};

namespace {

constexpr int findingHeight = 76;
constexpr int lineHeight = 16;
constexpr int mostLines = 3;
/// Measuring text is slow, so in a storm the rows beyond these keep to one line each for summary and action.
constexpr int wrappedRows = 60;

QString actionText(const Finding& finding)
{
    return u"→ "_s + finding.action();
}

/// Wrapped to a row of that width, and the last line elided.
QStringList linesOf(const QString& text, int rowWidth, int row)
{
    // Every view measures sixty rows again, and nearly all say what they said before.
    static QCache<std::pair<QString, int>, QStringList> known(1000);
    const std::pair key(text, row >= wrappedRows ? -rowWidth : rowWidth);
    if (const QStringList* lines = known.object(key))
        return *lines;

    const int width = rowWidth - 28;
    const QFontMetrics metrics(fontOfSize(12));
    QTextLayout layout(text, fontOfSize(12));
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        const bool isLast = row >= wrappedRows || lines.size() + 1 == mostLines;
        lines << (isLast ? metrics.elidedText(text.mid(line.textStart()), Qt::ElideRight, width)
                         : text.mid(line.textStart(), line.textLength()).trimmed());
        if (isLast)
            break;
    }
    layout.endLayout();
    known.insert(key, new QStringList(lines));
    return lines;
}

class FindingDelegate : public QStyledItemDelegate
{
public:
    FindingDelegate(FindingModel* model, const Clock& clock)
        : QStyledItemDelegate(model)
        , m_model(*model)
        , m_clock(clock)
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const auto* list = static_cast<const QTableView*>(option.widget);
        const bool hasRing = list->hasFocus() && index.row() == std::max(list->currentIndex().row(), 0);
        const QString age = ageOf(*m_model.at(index.row()).fault, m_model.view().nowBy(m_clock));
        const double ratio = list->devicePixelRatio();
        const size_t look =
            qHashMulti(0, option.rect.size(), ratio, hasRing, option.state.testFlag(QStyle::State_Selected),
                       index.row() >= wrappedRows, Theme::current().card.rgb());

        // Their text takes longer to draw than the whole map, and seldom changes.
        const QString key = index.data().toString() + age + QString::number(look);
        QPixmap picture;
        if (!QPixmapCache::find(key, &picture)) {
            picture = QPixmap(option.rect.size() * ratio);
            picture.setDevicePixelRatio(ratio);
            picture.fill(Qt::transparent);
            QStyleOptionViewItem atOrigin = option;
            atOrigin.rect.moveTo(0, 0);
            {
                QPainter onPicture(&picture);
                paintCard(&onPicture, atOrigin, index, age, hasRing);
            }
            QPixmapCache::insert(key, picture);
        }
        painter->drawPixmap(option.rect.topLeft(), picture);
    }

private:
    void paintCard(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index, const QString& age,
                   bool hasRing) const
    {
        const Theme& theme = Theme::current();
        const Finding& finding = m_model.at(index.row());
        const Health health = healthWith(finding.fault->severity);
        const QRectF card = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -6.5);

        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(hasRing ? theme.accent : theme.card);
        painter->setBrush(option.state & QStyle::State_Selected ? theme.raised : theme.card);
        painter->drawRoundedRect(card, 8, 8);
        if (isAlarm(health))
            painter->fillRect(QRectF(option.rect.left(), card.top() + 8, 3, card.height() - 16), theme.fillFor(health));

        QRectF line(card.left() + 14, card.top() + 7, card.width() - 26, 19);
        const auto write = [painter](const QRectF& area, const QFont& font, const QColor& color, const QString& text,
                                     Qt::Alignment alignment = Qt::AlignLeft,
                                     Qt::TextElideMode elide = Qt::ElideRight) {
            painter->setFont(font);
            painter->setPen(color);
            painter->drawText(area, int(alignment | Qt::AlignVCenter),
                              painter->fontMetrics().elidedText(text, elide, int(area.width())));
        };
        marks::drawBadge(*painter, QRectF(line.left(), line.top() + 2, 15, 15), health, theme);

        write(line, fontOfSize(11), theme.muted, age, Qt::AlignRight);
        write(line.adjusted(21, 0, -painter->fontMetrics().horizontalAdvance(age) - 8, 0), fontOfSize(13, true),
              theme.text, finding.place(), Qt::AlignLeft, Qt::ElideMiddle);
        line.translate(0, 3);
        for (const auto& [text, color] :
             {std::pair{finding.summary(), theme.text}, {actionText(finding), theme.muted}}) {
            for (const QString& each : linesOf(text, option.rect.width(), index.row())) {
                line.translate(0, lineHeight);
                write(line, fontOfSize(12), color, each, Qt::AlignLeft, Qt::ElideNone);
            }
            line.translate(0, 2);
        }
    }

    const FindingModel& m_model;
    const Clock& m_clock;
};

} // namespace

// A table with one column, because a QListView lays out every row whenever one changes.
AttentionList::AttentionList(Selection& selection, const Clock& clock, QWidget* parent)
    : QTableView(parent)
    , m_selection(selection)
    , m_model(new FindingModel(this))
{
    setAccessibleName(tr("Needs attention"));
    setObjectName("attention");
    setModel(m_model);
    setItemDelegate(new FindingDelegate(m_model, clock));
    setSelectionMode(SingleSelection);
    setVerticalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setShowGrid(false);
    // A scroll bar that came and went would change how the rows wrap, and so whether it is needed.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    horizontalHeader()->hide();
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(findingHeight);

    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this](int, int maximum) { verticalScrollBar()->setEnabled(maximum > 0); });
    verticalScrollBar()->setEnabled(false);
    connect(this, &QTableView::clicked, this, &AttentionList::choose);
    connect(&selection, &Selection::changed, this, [this] {
        const auto& cursor = m_selection.cursor();
        if (currentIndex().isValid() && (!cursor || cursor->node != m_model->at(currentIndex().row()).node->name))
            follow(-1);
    });
}

void AttentionList::setView(ViewPointer view)
{
    const ViewPointer old = std::exchange(m_view, std::move(view));
    const Finding before = currentIndex().isValid() ? m_model->at(currentIndex().row()) : Finding();
    const QScopedValueRollback following(m_isFollowing, true);
    m_model->setView(m_view);
    if (before.node) {
        const auto same = std::ranges::find_if(m_view->findings, [&before](const Finding& finding) {
            return finding.fault->isSameAs(*before.fault) && finding.node->name == before.node->name;
        });
        follow(same == m_view->findings.end() ? -1 : int(same - m_view->findings.begin()));
    }
    fitRows();
    setAccessibleDescription(m_view->findings.empty() ? m_view->whyNoFindings() : QString());
    viewport()->update();
}

int AttentionList::contentHeight() const
{
    return std::min(std::max(verticalHeader()->length(), findingHeight), QWIDGETSIZE_MAX / 2);
}

void AttentionList::fitRows()
{
    for (int row = 0; row < std::min(m_model->rowCount(), wrappedRows); ++row) {
        const Finding& finding = m_model->at(row);
        const int width = viewport()->width();
        const qsizetype lines =
            linesOf(finding.summary(), width, row).size() + linesOf(actionText(finding), width, row).size();
        setRowHeight(row, findingHeight + (int(lines - 2) * lineHeight));
    }
}

void AttentionList::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    fitRows();
}

/// Moves the highlight, and nothing else.
void AttentionList::follow(int row)
{
    const QScopedValueRollback following(m_isFollowing, true);
    selectionModel()->setCurrentIndex(m_model->index(row, 0), QItemSelectionModel::ClearAndSelect);
    if (row < 0)
        clearSelection();
}

void AttentionList::step(int direction)
{
    const int rows = m_model->rowCount();
    if (rows == 0)
        return;
    const int from = currentIndex().isValid() ? currentIndex().row() : std::min(-direction, 0);
    setCurrentIndex(m_model->index((from + direction + rows) % rows, 0));
    choose(currentIndex());
}

void AttentionList::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    if (m_isFollowing)
        return;
    QTableView::currentChanged(current, previous);
    choose(current);
}

void AttentionList::focusInEvent(QFocusEvent* event)
{
    // QTableView would make the first row current. Tabbing past must not cost the user the selection.
    QAbstractScrollArea::focusInEvent(event); // NOLINT(bugprone-parent-virtual-call)
    viewport()->update();
}

void AttentionList::keyPressEvent(QKeyEvent* event)
{
    const bool opens = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (!currentIndex().isValid() && (opens || event->key() == Qt::Key_Space))
        step(1);
    QTableView::keyPressEvent(event);
}

void AttentionList::choose(const QModelIndex& index)
{
    if (!index.isValid())
        return;
    const Finding& finding = m_model->at(index.row());
    if (finding.fault->slot)
        m_selection.select({finding.node->name, *finding.fault->slot});
    else
        m_selection.selectNode(finding.node->name);
    Q_EMIT chosen();
}

void AttentionList::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF card(0.5, 0.5, viewport()->width() - 1, findingHeight - 7);
    painter.setPen(hasFocus() ? Theme::current().accent : Theme::current().card);
    painter.setBrush(Theme::current().card);
    painter.drawRoundedRect(card, 8, 8);
    painter.setPen(Theme::current().muted);
    painter.drawText(card.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     m_view ? m_view->whyNoFindings() : QString());
}

} // namespace rackglass
