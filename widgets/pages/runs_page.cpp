#include "widgets/pages/runs_page.h"

#include "models/cluster/job_desk.h"
#include "models/core/format.h"
#include "models/reports/run_report.h"
#include "models/store/run_store.h"
#include "widgets/panels/job_view.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QHeaderView>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QVBoxLayout>

namespace rackglass {
namespace {

/// `rackglass runs` lists all.
constexpr size_t mostListed = 1000;

} // namespace

RunsPage::RunsPage(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_caption(wrappingLabel({}, "muted"))
    , m_table(new QTableWidget(0, 6))
    , m_details(codeView())
    , m_jobView(new JobView(cluster))
    , m_empty(
          emptyState(tr("Each job, launch, diagnostic and drain is recorded here, with its commands and its outcome.")))
    , m_job([this](const Result<std::vector<Run>>& runs) { take(runs); })
{
    m_caption->setObjectName("runsCaption");
    m_table->setAccessibleName(tr("Runs"));
    m_table->setHorizontalHeaderLabels({tr("When"), tr("Who"), tr("Node"), tr("Action"), tr("Outcome"), tr("Details")});
    makeRowList(m_table);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->horizontalHeader()->setDefaultSectionSize(130);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->setColumnWidth(3, 270);
    m_table->setColumnWidth(4, 290);
    m_jobView->hide();
    m_table->hide();
    m_details->setAccessibleName(tr("The selected run"));
    m_details->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 12, 16, 10);
    layout->setSpacing(10);
    layout->addWidget(m_caption);
    layout->addWidget(m_table, 3);
    layout->addWidget(m_details, 1);
    layout->addWidget(m_jobView, 6);
    layout->addWidget(m_empty, 3);

    connect(m_table, &QTableWidget::currentCellChanged, this, &RunsPage::showRun);
    connect(m_table, &QTableWidget::cellActivated, this,
            [this](int row) { Q_EMIT subjectChosen({m_runs[size_t(row)].node}); });
    connect(&cluster.remote(), &RemoteDesk::runsChanged, this, &RunsPage::load);
    connect(&cluster.jobs(), &JobDesk::recorded, this, &RunsPage::load);
    connect(&cluster.jobs(), &JobDesk::changed, this, &RunsPage::showOutcomes);
    // The command line writes to the same store.
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, &RunsPage::load);
    ticker->start(3s);
}

void RunsPage::select(const QString& attempt)
{
    m_wanted = attempt;
    load();
}

void RunsPage::showEvent(QShowEvent* /*event*/)
{
    load();
}

void RunsPage::focusInEvent(QFocusEvent* /*event*/)
{
    m_table->setFocus();
}

void RunsPage::load()
{
    if (isVisible())
        m_job.run([folder = m_cluster.files().store](const auto&) { return storedRuns(folder); });
}

void RunsPage::take(const Result<std::vector<Run>>& runs)
{
    m_caption->setText(!runs           ? runs.error()
                       : runs->empty() ? tr("Nothing has been changed on a node yet")
                                       : tr("%1 that changed a node").arg(format::count(std::ssize(*runs), u"action")));
    setRole(m_caption, runs ? "muted" : "warning");
    if (runs && *runs != m_runs)
        list(*runs);
    m_empty->setVisible(runs && runs->empty());
    m_table->setVisible(m_empty->isHidden());
    const auto wanted =
        std::ranges::find_if(m_runs, [this](const Run& each) { return each.job && each.job->attempt == m_wanted; });
    if (wanted != m_runs.end()) {
        m_wanted.clear();
        m_table->selectRow(int(wanted - m_runs.begin()));
    }
    showOutcomes();
    showRun(m_table->currentRow());
}

void RunsPage::list(const std::vector<Run>& runs)
{
    const int row = m_table->currentRow();
    const int added = int(std::ssize(runs) - std::ssize(m_runs));
    m_runs = runs;
    m_table->setRowCount(int(std::min(m_runs.size(), mostListed)));
    for (int each = 0; each < m_table->rowCount(); ++each) {
        const Run& run = m_runs[size_t(each)];
        int column = 0;
        for (const QString& text : {QString(), run.user, run.node, run.title, QString(), QString()})
            m_table->setItem(each, column++, new QTableWidgetItem(text));
    }
    m_table->selectRow(row < 0 ? 0 : row + added);
}

void RunsPage::showOutcomes()
{
    for (int row = 0; row < m_table->rowCount() && isVisible(); ++row) {
        const Run& run = m_runs[size_t(row)];
        const auto [health, outcome, details] = m_cluster.jobs().standingOf(run);
        m_table->item(row, 0)->setText(format::moment(run.time, m_cluster.clock().now()));
        m_table->item(row, 4)->setText(outcome);
        m_table->item(row, 4)->setForeground(Theme::current().textFor(health));
        m_table->item(row, 5)->setText(details);
    }
}

void RunsPage::showRun(int row)
{
    const Run* run = row >= 0 && row < std::ssize(m_runs) ? &m_runs[size_t(row)] : nullptr;
    m_details->setVisible(run && !run->job);
    m_jobView->setVisible(run && run->job);
    if (run && run->job)
        m_jobView->setRun(*run);
    else if (run && runInWords(*run) != m_details->toPlainText())
        m_details->setPlainText(runInWords(*run));
}

} // namespace rackglass
