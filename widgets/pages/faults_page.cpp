#include "widgets/pages/faults_page.h"

#include "models/core/format.h"
#include "models/fleet/incident_text.h"
#include "widgets/panels/incident_buttons.h"
#include "widgets/panels/incident_model.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/splitters.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QShortcut>
#include <QTableView>
#include <QVBoxLayout>

namespace rackglass {

FaultsPage::FaultsPage(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_model(new IncidentModel(cluster.clock(), this))
    , m_table(new QTableView)
    , m_search(new QLineEdit)
    , m_silences(pushButton({}))
    , m_count(plainLabel({}, "muted"))
    , m_buttons(new IncidentButtons(cluster))
    , m_report(new ReportView)
    , m_job([this](IncidentTable table) { take(std::move(table)); })
{
    setUpTable();
    m_report->setAccessibleName(tr("The selected incident"));
    m_report->setMinimumWidth(240);
    auto* split = new QSplitter;
    split->addWidget(m_table);
    split->addWidget(m_report);
    divide(split, "faults", {7700, 2300}); // as proportions
    m_count->setObjectName("count");
    auto* actions = new QHBoxLayout;
    actions->addWidget(m_buttons, 1);
    actions->addWidget(m_count);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 12, 16, 10);
    layout->setSpacing(10);
    layout->addLayout(makeBar());
    layout->addWidget(split, 1);
    layout->addLayout(actions);

    connect(&cluster, &Cluster::changed, this, [this] {
        if (isVisible() && m_list != m_cluster.snapshot()->incidents)
            rebuild();
    });
    new QShortcut(Qt::Key_Slash, this, m_search, qOverload<>(&QWidget::setFocus));
    new QShortcut(QKeySequence::Find, this, m_search, qOverload<>(&QWidget::setFocus));
}

void FaultsPage::setUpTable()
{
    using Column = IncidentTable::Column;
    m_table->setAccessibleName(tr("Incidents"));
    m_table->setModel(m_model);
    makeRowList(m_table);
    QHeaderView* header = m_table->horizontalHeader();
    for (const auto& [column, width] : {std::pair{Column::Severity, 96},
                                        {Column::Place, 150},
                                        {Column::Count, 64},
                                        {Column::First, 100},
                                        {Column::Last, 98},
                                        {Column::Times, 62},
                                        {Column::State, 110}})
        header->resizeSection(int(column), width);
    header->setSectionResizeMode(int(Column::Summary), QHeaderView::Stretch);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(int(Column::Severity), Qt::DescendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
        m_query.order = Column(column);
        m_query.isDescending = order == Qt::DescendingOrder;
        rebuild();
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &FaultsPage::showSelection);
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        const IncidentPointer& incident = m_model->at(index.row()).incident;
        if (incident->isShared())
            Q_EMIT subjectChosen({incident->affected().value(0, incident->members.firstKey())});
        else if (!incident->node.isEmpty())
            Q_EMIT subjectChosen(Subject::of(incident));
    });
}

QLayout* FaultsPage::makeBar()
{
    auto* bar = new QHBoxLayout;
    bar->setSpacing(4);
    auto* states = new QButtonGroup(this);
    for (const QString& text : {tr("Open"), tr("Resolved"), tr("All")}) {
        const int id = int(states->buttons().size());
        QPushButton* button = pushButton(text);
        button->setCheckable(true);
        button->setChecked(id == 0);
        new QShortcut(Qt::Key_1 + id, button, button, &QPushButton::click);
        states->addButton(button, id);
        bar->addWidget(button);
    }
    connect(states, &QButtonGroup::idClicked, this, [this](int id) {
        m_query.show = IncidentTable::Query::Show(id);
        rebuild();
    });
    auto* severities = new QComboBox;
    severities->setAccessibleName(tr("Severity"));
    severities->addItems({tr("Any severity"), tr("Warning or worse"), tr("Critical")});
    connect(severities, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_query.least = Severity(index);
        rebuild();
    });
    m_search->setObjectName("search");
    m_search->setAccessibleName(tr("Search"));
    m_search->setPlaceholderText(tr("/  Search:  node, rack=r03, Xid 79, UUID, note"));
    m_search->setClearButtonEnabled(true);
    m_search->setFixedWidth(360);
    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_query.search = text;
        rebuild();
    });
    connect(m_search, &QLineEdit::returnPressed, m_table, qOverload<>(&QWidget::setFocus));
    auto* menu = new QMenu(this);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillSilenceMenu(*menu); });
    m_silences->setMenu(menu);

    for (QWidget* widget : std::initializer_list<QWidget*>{severities, m_search}) {
        bar->addSpacing(8);
        bar->addWidget(widget);
    }
    bar->addStretch();
    bar->addWidget(m_silences);
    return bar;
}

void FaultsPage::fillSilenceMenu(QMenu& menu)
{
    menu.clear();
    std::vector<Scope> all;
    const auto addEnd = [&](const QString& text, const std::vector<Scope>& scopes) {
        menu.addAction(withLiteralAmpersands(text), this, [this, scopes] {
            m_cluster.apply({.type = IncidentAction::Type::Unsilence, .scopes = scopes});
        });
    };
    for (const auto& [scope, until, reason] : m_list->silences) {
        if (all.push_back(scope); all.size() <= 20)
            addEnd(tr("End: %1").arg(printable(
                       format::dotted({scope.toText(),
                                       tr("until %1").arg(format::moment(until, m_cluster.clock().now())), reason}),
                       100)),
                   {scope});
    }
    if (all.size() > 1)
        addEnd(tr("End them all"), all);
}

void FaultsPage::showEvent(QShowEvent* /*event*/)
{
    rebuild();
}

void FaultsPage::focusInEvent(QFocusEvent* /*event*/)
{
    m_table->setFocus();
}

void FaultsPage::reveal(IncidentId id)
{
    m_wanted = id;
    m_search->clear();
    rebuild();
}

void FaultsPage::rebuild()
{
    m_list = m_cluster.snapshot()->incidents;
    m_silences->setVisible(m_list && !m_list->silences.empty());
    if (!m_list)
        return;
    m_silences->setText(format::count(std::ssize(m_list->silences), u"silence") + u" ▾"_s);
    m_job.run([list = m_list, query = m_query](const auto&) { return IncidentTable::of(*list, query); });
}

/// The selection goes with the incidents, wherever their rows are now.
void FaultsPage::take(IncidentTable table)
{
    QSet<IncidentId> ids;
    for (const IncidentPointer& incident : selected())
        ids.insert(incident->id);
    IncidentId current =
        m_table->currentIndex().isValid() ? m_model->at(m_table->currentIndex().row()).incident->id : 0;
    if (m_wanted != 0)
        ids = {current = std::exchange(m_wanted, 0)};

    m_isTaking = true;
    m_model->setTable(std::move(table));
    QItemSelection selection;
    QModelIndex currentIndex;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        const IncidentId id = m_model->at(row).incident->id;
        currentIndex = id == current ? m_model->index(row, 0) : currentIndex;
        if (!ids.contains(id))
            continue;
        const bool extends = !selection.isEmpty() && selection.back().bottom() == row - 1;
        const int top = extends ? selection.takeLast().top() : row;
        selection.select(m_model->index(top, 0), m_model->index(row, IncidentTable::columnCount - 1));
    }
    m_table->setAutoScroll(false);
    m_table->selectionModel()->setCurrentIndex(currentIndex, QItemSelectionModel::NoUpdate);
    m_table->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    m_table->setAutoScroll(true);
    m_isTaking = false;
    showSelection();
}

std::vector<IncidentPointer> FaultsPage::selected() const
{
    std::vector<IncidentPointer> incidents;
    for (const QItemSelectionRange& range : m_table->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row)
            incidents.push_back(m_model->at(row).incident);
    }
    return incidents;
}

void FaultsPage::showSelection()
{
    if (m_isTaking)
        return;
    const Time now = m_cluster.clock().now();
    const auto incidents = selected();
    const int rows = m_model->rowCount();
    m_count->setText(format::dotted(
        {incidents.size() > 1 ? tr("%1 selected").arg(format::number(double(incidents.size()))) : QString(),
         format::count(rows, u"incident")}));
    m_buttons->setTarget(incidents,
                         incidents.size() == 1 ? std::optional(Subject::of(incidents.front())) : std::nullopt);
    if (incidents.size() == 1) {
        const Incident& incident = *incidents.front();
        m_report->addText(incident.place(), linesOn(incident, m_list->timesOf(incident), now));
        m_report->addStory(tr("What happened"), storyOf(incident), now);
    } else if (incidents.empty()) {
        m_report->addText(rows > 0 ? tr("Nothing is selected") : tr("No incident is listed"),
                          {rows > 0 ? tr("Select incidents to act on them. Enter opens the page of a device or node.")
                                    : tr("There is none that fits the choices above.")});
    } else {
        m_report->addText(tr("%1 selected").arg(format::count(std::ssize(incidents), u"incident")),
                          {tr("The buttons below act on them all.")});
    }
    m_report->finish();
}

} // namespace rackglass
