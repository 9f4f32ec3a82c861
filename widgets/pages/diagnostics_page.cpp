#include "widgets/pages/diagnostics_page.h"

#include "models/core/files.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/reports/diagnosis_report.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/panels/diagnosis_model.h"
#include "widgets/panels/diagnosis_view.h"
#include "widgets/theme/controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QTableView>

namespace rackglass {

DiagnosticsPage::DiagnosticsPage(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_chooser(new QComboBox)
    , m_verdict(plainLabel({}, "heading"))
    , m_tally(wrappingLabel({}, "muted"))
    , m_cancel(pushButton(tr("Cancel the run")))
    , m_save(pushButton(tr("Save report…")))
    , m_question(wrappingLabel())
    , m_model(new DiagnosisModel(this))
    , m_table(new QTableView)
    , m_view(new DiagnosisView(m_table))
    , m_empty(emptyState(tr("A diagnostic tests a device's memory, cores and links over SSH.\n\n"
                            "Select devices on the map and press D, or use Diagnose on the page of a device or node.")))
    , m_listing([this](const Result<std::vector<StoredDiagnosisRun>>& runs) {
        m_problem = runs ? m_problem : runs.error();
        const std::vector<StoredDiagnosisRun> before = std::exchange(m_runs, runs.value_or(m_runs));
        // Another process may still be adding to the run that is shown.
        if (before != m_runs || !runs)
            choose(m_run || m_runs.empty() ? m_run : m_runs.front().run);
    })
    , m_reading([this](std::pair<Time, Result<std::vector<NodeDiagnosis>>> read) {
        if (read.first != m_run)
            return;
        m_problem = read.second ? QString() : read.second.error();
        m_model->setRows({});
        m_stored = std::move(read.second).value_or(std::vector<NodeDiagnosis>());
        refresh();
    })
{
    m_table->setModel(m_model);
    m_table->setObjectName("diagnoses");
    m_table->setAccessibleName(tr("Devices of the run"));
    makeRowList(m_table);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->horizontalHeader()->setStretchLastSection(true);
    for (int column = 0; const int width : {140, 40, 124})
        m_table->setColumnWidth(column++, width);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 12, 16, 10);
    layout->setSpacing(10);
    layout->addLayout(makeBar());
    layout->addWidget(makeQuestion());
    layout->addWidget(m_view, 1);
    layout->addWidget(m_empty, 1);
    layout->addStretch();

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                m_followsWorst = m_followsWorst && !current.isValid();
                showRow();
            });
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) { openRow(index.row()); });
    connect(&cluster.remote(), &RemoteDesk::diagnosisChanged, this, &DiagnosticsPage::refresh);
    // The command line writes to the same store.
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, &DiagnosticsPage::loadRuns);
    ticker->start(3s);
}

QLayout* DiagnosticsPage::makeBar()
{
    m_chooser->setAccessibleName(tr("Run"));
    m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_verdict->setObjectName("diagnosisVerdict");
    m_tally->setObjectName("diagnosisTally");
    m_tally->setAlignment(Qt::AlignVCenter);
    auto* bar = new QHBoxLayout;
    bar->setSpacing(10);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_verdict, m_tally, m_chooser, m_cancel, m_save})
        bar->addWidget(widget, widget == m_tally ? 1 : 0);
    connect(m_chooser, &QComboBox::activated, this,
            [this] { choose(Time(Duration(m_chooser->currentData().toLongLong()))); });
    connect(m_cancel, &QPushButton::clicked, this, [this] {
        if (batch())
            batch()->cancel();
        refresh();
    });
    connect(m_save, &QPushButton::clicked, this, &DiagnosticsPage::saveReport);
    return bar;
}

QWidget* DiagnosticsPage::makeQuestion()
{
    auto* banner = new QFrame;
    banner->setObjectName("banner");
    m_question->setObjectName("burnQuestion");
    m_question->setAlignment(Qt::AlignVCenter);
    QPushButton* start = pushButton(tr("Start the burn"), "primary");
    auto* layout = new QHBoxLayout(banner);
    layout->setContentsMargins(16, 8, 8, 8);
    layout->addWidget(m_question, 1);
    layout->addWidget(start);
    connect(start, &QPushButton::clicked, this, [this] {
        if (batch())
            batch()->confirm();
        refresh();
    });
    return banner;
}

void DiagnosticsPage::showEvent(QShowEvent* /*event*/)
{
    loadRuns();
    refresh();
}

void DiagnosticsPage::focusInEvent(QFocusEvent* /*event*/)
{
    m_table->setFocus();
}

DiagnosisBatch* DiagnosticsPage::batch() const
{
    const auto& batches = m_cluster.remote().diagnoses();
    const auto found = std::ranges::find(batches, m_run, &DiagnosisBatch::run);
    return found == batches.end() ? nullptr : found->get();
}

std::vector<const NodeDiagnosis*> DiagnosticsPage::results() const
{
    return batch() ? batch()->results() : pointersTo(m_stored);
}

void DiagnosticsPage::showLatest()
{
    choose(m_cluster.remote().diagnoses().back()->run());
}

void DiagnosticsPage::loadRuns()
{
    if (isVisible())
        m_listing.run([folder = m_cluster.files().store](const auto&) { return storedDiagnosisRuns(folder); });
}

void DiagnosticsPage::listRuns()
{
    const Time now = m_cluster.clock().now();
    const auto title = [now](const StoredDiagnosisRun& run, const QString& outcome) {
        return format::dotted({format::moment(run.run, now), nameOf(run.level),
                               run.nodes == 1 ? run.firstNode : format::count(run.nodes, u"node"), outcome});
    };
    std::map<Time, QString, std::greater<>> titles;
    for (const StoredDiagnosisRun& run : m_runs)
        titles[run.run] = title(run, inWords(run.grade));
    for (const auto& each : m_cluster.remote().diagnoses()) {
        const auto nodes = each->results();
        titles[each->run()] = title({each->run(), each->plan().level, int(nodes.size()), nodes.front()->node},
                                    each->isFinished() ? inWords(gradeOf(nodes)) : tr("Under way"));
    }
    // Its list holds still while it is open.
    if (m_chooser->view()->isVisible())
        return;
    m_chooser->clear();
    for (const auto& [run, text] : titles)
        m_chooser->addItem(text, qint64(run.time_since_epoch().count()));
    m_chooser->setCurrentIndex(m_run ? m_chooser->findData(qint64(m_run->time_since_epoch().count())) : 0);
    m_chooser->setVisible(!titles.empty());
}

void DiagnosticsPage::choose(std::optional<Time> run)
{
    if (std::exchange(m_run, run) != run) {
        m_model->setRows({});
        m_stored.clear();
        m_followsWorst = true;
    }
    if (run && !batch())
        m_reading.run([folder = m_cluster.files().store, run](const auto&) {
            return std::pair(*run, storedDiagnoses(folder, *run));
        });
    refresh();
}

void DiagnosticsPage::refresh()
{
    if (!isVisible())
        return;
    const auto nodes = results();
    const bool isLive = batch() && !batch()->isFinished();
    const Grade grade = isLive ? Grade::Pass : gradeOf(nodes);
    const Health health = healthWith(grade);
    listRuns();
    m_question->setText(batch() ? batch()->question() : QString());
    m_question->parentWidget()->setVisible(!m_question->text().isEmpty());
    m_verdict->setVisible(!nodes.empty());
    m_verdict->setText(!m_question->text().isEmpty() ? tr("Waiting for you")
                       : isLive                      ? tr("Under way")
                                                     : inWords(grade));
    setRole(m_verdict, headingRole(health));
    m_tally->setText(isLive                 ? progressOf(nodes)
                     : !nodes.empty()       ? tallyOf(nodes)
                     : !m_problem.isEmpty() ? m_problem
                     : m_run                ? tr("Reading the run…")
                                            : tr("Nothing has been diagnosed yet"));
    m_cancel->setVisible(isLive);
    m_save->setVisible(!isLive && !nodes.empty());
    m_view->setVisible(!nodes.empty());
    m_empty->setVisible(nodes.empty() && !m_run && m_problem.isEmpty());
    listDevices(nodes);
}

/// The same device stays selected, though a node's row becomes several once its devices are known.
void DiagnosticsPage::listDevices(const std::vector<const NodeDiagnosis*>& nodes)
{
    const int current = m_table->currentIndex().row();

    const bool followsWorst = m_followsWorst;
    const Chosen chosen = m_chosen;
    m_model->setRows(DiagnosisRow::of(nodes));
    const auto& rows = m_model->rows();
    const auto row = std::ranges::max_element(rows, {}, [&](const DiagnosisRow& each) {
        return followsWorst                          ? int(each.grade.value_or(Grade::Pass))
               : each.diagnosis->node != chosen.node ? 0
               : each.index == chosen.index          ? 2
                                                     : 1;
    });
    if (row - rows.begin() != current)
        m_table->selectRow(int(row - rows.begin()));
    m_followsWorst = followsWorst;
    showRow();
}

void DiagnosticsPage::showRow()
{
    if (const auto current = size_t(m_table->currentIndex().row()); current < m_model->rows().size()) {
        const DiagnosisRow& row = m_model->rows()[current];
        m_chosen = {row.diagnosis->node, row.index};
        m_view->present(*row.diagnosis, row.index);
    }
}

void DiagnosticsPage::openRow(int row)
{
    Q_EMIT subjectChosen(m_model->rows().at(size_t(row)).subjectIn(*m_cluster.snapshot()));
}

void DiagnosticsPage::saveReport()
{
    std::vector<NodeDiagnosis> copies;
    std::ranges::transform(results(), std::back_inserter(copies), [](const NodeDiagnosis* each) { return *each; });
    const auto save = [this, copies = std::move(copies)](const QString& path) {
        whenReady(QtConcurrent::run([copies, path] { return writeFile(path, acceptanceReport(pointersTo(copies))); }),
                  this, [this](const Result<>& saved) {
                      if (!saved)
                          showMessage(this, tr("The report was not saved"), saved.error());
                  });
    };
    askWhereToSave(this, tr("Save the report"),
                   u"acceptance-%1.html"_s.arg(format::localTime(*m_run, u"yyyyMMdd-HHmm")), save);
}

} // namespace rackglass
