#include "widgets/pages/cluster_view.h"

#include "models/cluster/job_desk.h"
#include "models/core/format.h"
#include "widgets/dialogs/diagnose_dialog.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/dialogs/launch_dialog.h"
#include "widgets/pages/device_page.h"
#include "widgets/pages/diagnostics_page.h"
#include "widgets/pages/faults_page.h"
#include "widgets/pages/fleet_page.h"
#include "widgets/pages/node_page.h"
#include "widgets/pages/runs_page.h"
#include "widgets/pages/servers_page.h"
#include "widgets/panels/banner.h"
#include "widgets/panels/filter_box.h"
#include "widgets/panels/sign_in_banner.h"
#include "widgets/panels/status_bar.h"
#include "widgets/panels/top_bar.h"
#include "widgets/theme/controls.h"

#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>
#include <QShortcut>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace rackglass {

ClusterView::ClusterView(std::unique_ptr<Cluster> cluster, QMenu* mainMenu, QWidget* parent)
    : QWidget(parent)
    , m_cluster(std::move(cluster))
    , m_tabs(new QButtonGroup(this))
    , m_filter(new FilterBox(m_live))
    , m_pages(new QStackedWidget)
    , m_status(new StatusBar(*m_cluster, m_live))
    , m_fleet(new FleetPage(*m_cluster, m_live, *m_filter))
{
    m_pages->addWidget(m_fleet);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new TopBar(m_cluster->config().title(), m_cluster->config().isSimulated, mainMenu, makeTools()));
    layout->addWidget(new Banner(*m_cluster));
    auto* signIn = new SignInBanner(*m_cluster);
    connect(signIn, &SignInBanner::editChosen, this, &ClusterView::editChosen);
    layout->addWidget(signIn);
    layout->addWidget(m_pages, 1);
    layout->addWidget(m_status);

    connect(m_cluster.get(), &Cluster::changed, this, [this] {
        if (!m_isHidden)
            m_live.setSnapshot(m_cluster->snapshot());
    });
    connect(m_cluster.get(), &Cluster::incidentsChanged, this, &ClusterView::showCount);
    connect(m_fleet, &FleetPage::subjectChosen, this, &ClusterView::open);
    connect(m_fleet, &FleetPage::diagnosisChosen, this,
            [this](const Selection::Cells& cells) { DiagnoseDialog::offer(*m_cluster, cells, this); });
    connect(&m_cluster->remote(), &RemoteDesk::diagnosisStarted, this, [this] {
        made(m_diagnostics).showLatest();
        showTab(DiagnosticsTab);
    });
    followServers();
    followJobs();
    m_live.setSnapshot(m_cluster->snapshot());
    showTab(FleetTab);
    // Once the map is up, so that the first fault opens as fast as the next.
    QTimer::singleShot(700ms, this, [this] { made(m_device).ensurePolished(); });
}

ClusterView::~ClusterView()
{
    // The widgets refer to our members, which would otherwise go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void ClusterView::followServers()
{
    ServerDesk& desk = m_cluster->servers();
    connect(&desk, &ServerDesk::changed, this, [this, &desk] {
        m_live.setServed(desk.servedDevices());
        const auto troubled =
            std::ranges::count_if(desk.rows(), [](const ServerDesk::Row& row) { return isAlarm(row.health()); });
        m_tabs->button(ServersTab)->setText(troubled > 0 ? tr("Servers  %1").arg(troubled) : tr("Servers"));
    });
    connect(&desk, &ServerDesk::searchStarted, this, [this] { showTab(ServersTab); });
    connect(&desk, &ServerDesk::launched, this, [this](const QString& node, const QString& id) {
        showTab(ServersTab);
        m_servers->select(node, id);
    });
    connect(&desk, &ServerDesk::refused, this, [this](const QString& node, const LaunchRequest& request) {
        LaunchDialog::offer(*m_cluster, node, request, this);
    });
    connect(&desk, &ServerDesk::failed, this,
            [this](const QString& message) { showMessage(this, tr("Servers"), message); });
}

void ClusterView::followJobs()
{
    const JobDesk& desk = m_cluster->jobs();
    connect(&desk, &JobDesk::changed, this, [this, &desk] {
        const qsizetype running = desk.runningCount();
        m_tabs->button(RunsTab)->setText(running > 0 ? tr("Runs  ▸%1").arg(running) : tr("Runs"));
    });
    connect(&desk, &JobDesk::started, this, [this](const QString& attempt) {
        showTab(RunsTab);
        m_runs->select(attempt);
    });
    connect(&desk, &JobDesk::failed, this, [this](const QString& message) { showMessage(this, tr("Jobs"), message); });
}

QWidget* ClusterView::makeTools()
{
    auto* tools = new QWidget;
    auto* layout = new QHBoxLayout(tools);
    layout->setContentsMargins(24, 0, 0, 0);
    layout->setSpacing(4);
    for (const auto& [title, key] : {std::pair{tr("Fleet"), Qt::Key_unknown},
                                     {tr("Faults"), Qt::Key_F},
                                     {tr("Diagnostics"), Qt::Key_I},
                                     {tr("Servers"), Qt::Key_S},
                                     {tr("Runs"), Qt::Key_U}}) {
        const int id = int(m_tabs->buttons().size());
        QPushButton* tab = pushButton(title, "tab");
        tab->setCheckable(true);
        if (id != FleetTab) {
            tab->setToolTip(tr("Key: %1").arg(QKeySequence(key).toString()));
            new QShortcut(key, this, this, [this, id] { showTab(m_tabs->checkedId() == id ? FleetTab : id); });
        }
        tab->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Expanding);
        m_tabs->addButton(tab, id);
        layout->addWidget(tab);
    }
    connect(m_tabs, &QButtonGroup::idClicked, this, &ClusterView::showTab);
    if (m_cluster->config().ssh.isReadOnly)
        layout->addWidget(plainLabel(tr("READ-ONLY"), "badge"), 0, Qt::AlignVCenter);
    QLabel* rewound = plainLabel({}, "alert");
    rewound->hide();
    connect(&m_live, &LiveView::changed, rewound, [this, rewound] {
        const Snapshot& shown = *m_live.view()->snapshot;
        rewound->setText(shown.isPast
                             ? tr("MAP REWOUND TO %1").arg(format::moment(shown.time, m_cluster->clock().now()))
                             : QString());
        rewound->setVisible(shown.isPast);
    });
    layout->addWidget(rewound, 0, Qt::AlignVCenter);
    QSizePolicy policy = m_filter->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    m_filter->setSizePolicy(policy);
    layout->addWidget(m_filter, 1);
    return tools;
}

void ClusterView::showCount()
{
    const auto count =
        std::ranges::count_if(m_cluster->snapshot()->incidents->incidents, [](const IncidentPointer& each) {
            return each->handling() < Handling::Silenced && each->severity() > Severity::Notice;
        });
    m_tabs->button(FaultsTab)->setText(count > 0 ? tr("Faults  %1").arg(format::number(double(count))) : tr("Faults"));
}

QWidget* ClusterView::currentPage() const
{
    return m_pages->currentWidget();
}

template <typename Page>
Page& ClusterView::made(Page*& page)
{
    if (page)
        return *page;
    page = new Page(*m_cluster);
    m_pages->addWidget(page);
    connect(page, &Page::subjectChosen, this, &ClusterView::open);
    const auto goBack = [this] { showTab(std::derived_from<Page, SubjectPage> ? m_tabs->checkedId() : FleetTab); };
    new QShortcut(Qt::Key_Escape, page, this, goBack);
    if constexpr (std::derived_from<Page, SubjectPage>)
        connect(page, &Page::backChosen, this, goBack);
    return *page;
}

void ClusterView::showTab(int tab)
{
    m_tabs->button(tab)->setChecked(true);
    if (tab == FleetTab)
        showPage(
            m_fleet,
            tr("1–5 metric     Enter open     N next fault     D diagnose     E launch     [ ] rewind     ? keys"));
    else if (tab == DiagnosticsTab)
        showPage(&made(m_diagnostics), tr("Enter open the device     Esc back     ? keys"));
    else if (tab == ServersTab)
        showPage(&made(m_servers), tr("E launch     / search the log     Enter open the node     Esc back     ? keys"));
    else if (tab == RunsTab)
        showPage(&made(m_runs), tr("Enter open the node     Esc back     ? keys"));
    else
        showPage(&made(m_faults), tr("Enter open     / search     Esc back     ? keys"));
}

void ClusterView::open(const Subject& subject)
{
    if (subject.node.isEmpty()) {
        showTab(FaultsTab);
        m_faults->reveal(subject.incident->id);
        return;
    }
    SubjectPage& page = subject.slot ? static_cast<SubjectPage&>(made(m_device)) : made(m_node);
    page.setSubject(subject);
    showPage(&page, subject.slot ? tr("1–6 time     ← → cursor     + − zoom     Esc back     ? keys")
                                 : tr("Enter open     Esc back     ? keys"));
}

void ClusterView::showPage(QWidget* page, const QString& keys)
{
    m_pages->setCurrentWidget(page);
    m_filter->setVisible(page == m_fleet);
    m_status->setKeys(keys);
    page->setFocus();
}

/// These come for a window that is minimised too, whose widgets still count as visible.
void ClusterView::hideEvent(QHideEvent* /*event*/)
{
    m_isHidden = true;
}

void ClusterView::showEvent(QShowEvent* /*event*/)
{
    if (std::exchange(m_isHidden, false))
        m_live.setSnapshot(m_cluster->snapshot());
}

void ClusterView::focusInEvent(QFocusEvent* /*event*/)
{
    currentPage()->setFocus();
}

} // namespace rackglass
