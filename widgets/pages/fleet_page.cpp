#include "widgets/pages/fleet_page.h"

#include "widgets/heatmap/heatmap.h"
#include "widgets/heatmap/legend.h"
#include "widgets/panels/device_table_view.h"
#include "widgets/panels/filter_box.h"
#include "widgets/panels/side_panel.h"
#include "widgets/panels/status_bar.h"
#include "widgets/panels/summary_strip.h"
#include "widgets/panels/top_bar.h"
#include "widgets/panels/view_bar.h"

#include <QBoxLayout>
#include <QShortcut>
#include <QStackedWidget>

namespace rackglass {

FleetPage::FleetPage(std::unique_ptr<Cluster> cluster, QMenu* mainMenu, QWidget* parent)
    : QWidget(parent)
    , m_cluster(std::move(cluster))
    , m_filter(new FilterBox(m_live))
    , m_summary(new SummaryStrip)
    , m_map(new Heatmap(m_selection, m_cluster->clock()))
    , m_table(new DeviceTableView(m_selection))
    , m_views(new QStackedWidget)
    , m_side(new SidePanel(*m_cluster, m_selection))
{
    auto* body = new QSplitter;
    body->addWidget(makeMainArea());
    body->addWidget(m_side);
    body->setContentsMargins(16, 12, 6, 8);
    body->setChildrenCollapsible(false);
    body->setHandleWidth(16);
    body->setStretchFactor(0, 1);
    body->setSizes({1, 340});
    m_side->setMinimumWidth(240);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new TopBar(m_cluster->config().title(), m_cluster->config().isSimulated, mainMenu, m_filter));
    layout->addWidget(body, 1);
    layout->addWidget(new StatusBar(*m_cluster, m_live));
    addShortcuts();

    const auto takeSnapshot = [this] { m_live.setSnapshot(m_cluster->snapshot()); };
    const auto focusDetails = [this] { m_side->details().setFocus(Qt::TabFocusReason); };
    connect(m_cluster.get(), &Cluster::changed, this, takeSnapshot);
    connect(&m_live, &LiveView::changed, this, &FleetPage::showView);
    connect(m_filter, &FilterBox::finished, this, &FleetPage::focusView);
    connect(m_map, &Heatmap::activated, this, focusDetails);
    connect(m_table, &DeviceTableView::activated, this, focusDetails);
    connect(m_table, &DeviceTableView::orderChanged, this, [this] { m_live.setTableOrder(m_table->order()); });
    connect(&m_side->attention(), &AttentionList::activated, this, focusDetails);
    connect(&m_side->attention(), &AttentionList::chosen, m_map, &Heatmap::revealCursor);
    connect(&m_side->attention(), &AttentionList::chosen, m_table, &DeviceTableView::revealCursor);
    takeSnapshot();
}

FleetPage::~FleetPage()
{
    // The widgets refer to our members, which would otherwise go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* FleetPage::makeMainArea()
{
    auto* mapArea = new QWidget;
    auto* mapLayout = new QVBoxLayout(mapArea);
    mapLayout->setContentsMargins({});
    mapLayout->addWidget(m_map, 1);
    mapLayout->addWidget(new MarkLegend);
    m_views->addWidget(mapArea);
    m_views->addWidget(m_table);

    auto* bar = new ViewBar(m_live);
    connect(bar, &ViewBar::tableChosen, this, &FleetPage::showTable);

    auto* area = new QWidget;
    auto* layout = new QVBoxLayout(area);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    layout->addWidget(m_summary);
    layout->addWidget(bar);
    layout->addWidget(m_views, 1);
    return area;
}

void FleetPage::addShortcuts()
{
    const auto on = [this](const QList<QKeySequence>& keys, auto action) {
        auto* shortcut = new QShortcut(this);
        shortcut->setKeys(keys);
        connect(shortcut, &QShortcut::activated, this, action);
    };
    on({Qt::Key_Slash, Qt::CTRL | Qt::Key_F}, [this] { m_filter->startEditing(); });
    on({Qt::Key_Escape}, [this] { goBack(); });
    on({Qt::Key_Plus, Qt::Key_Equal, Qt::CTRL | Qt::Key_Plus}, [this] { m_map->setZoom(m_map->zoom() + 1); });
    on({Qt::Key_Minus, Qt::CTRL | Qt::Key_Minus}, [this] { m_map->setZoom(m_map->zoom() - 1); });
    on({Qt::Key_0}, [this] { m_map->setZoom(0); });
    on({Qt::Key_N}, [this] { m_side->attention().step(1); });
    on({Qt::Key_P}, [this] { m_side->attention().step(-1); });
}

void FleetPage::showView()
{
    m_summary->setView(*view());
    m_map->setView(view());
    m_table->setView(view());
    m_side->setView(view());
    if (!view()->lines.empty() && std::exchange(m_revealsCursor, false))
        m_table->revealCursor();
}

void FleetPage::showTable(bool isTable)
{
    m_views->setCurrentIndex(isTable ? 1 : 0);
    m_live.setTableOrder(isTable ? std::optional(m_table->order()) : std::nullopt);
    m_revealsCursor = isTable;
    m_map->revealCursor();
    focusView();
}

// A focus proxy would do the same, but traps the Tab key inside the page.
void FleetPage::focusInEvent(QFocusEvent* /*event*/)
{
    focusView();
}

void FleetPage::focusView()
{
    (m_views->currentWidget() == m_table ? static_cast<QWidget*>(m_table) : m_map)->setFocus();
}

/// Undoes one thing at a time.
void FleetPage::goBack()
{
    const bool isInView = m_map->hasFocus() || m_table->hasFocus();
    const bool isInFilter = m_filter->isAncestorOf(focusWidget());
    if (isInView && m_selection.cursor())
        m_selection.clear();
    else if (isInFilter || (isInView && !m_filter->text().isEmpty()))
        m_filter->setText({});
    else if (isInView)
        m_map->setZoom(0);
    focusView();
}

} // namespace rackglass
