#include "widgets/panels/job_view.h"

#include "models/cluster/cluster.h"
#include "models/cluster/job_desk.h"
#include "models/core/format.h"
#include "models/launch/job_report.h"
#include "widgets/dialogs/job_dialog.h"
#include "widgets/panels/log_view.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStackedWidget>

namespace rackglass {

JobView::JobView(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_steps(new ReportView)
    , m_cancel(pushButton(tr("Cancel the job…")))
    , m_again(pushButton({}))
    , m_log(new LogView)
    , m_commands(codeView())
{
    m_steps->setAccessibleName(tr("Steps"));
    m_steps->setFixedWidth(420);
    m_commands->setAccessibleName(tr("Its commands"));
    auto* stack = new QStackedWidget;
    auto* views = new QButtonGroup(this);
    auto* bar = new QHBoxLayout;
    bar->setSpacing(4);
    for (const auto& [title, view] : {std::pair<QString, QWidget*>{tr("Log"), m_log}, {tr("Commands"), m_commands}}) {
        QPushButton* button = pushButton(title);
        button->setCheckable(true);
        button->setChecked(stack->count() == 0);
        views->addButton(button, stack->addWidget(view));
        bar->addWidget(button);
    }
    bar->addStretch(1);
    bar->addWidget(m_cancel);
    bar->addWidget(m_again);
    auto* right = new QVBoxLayout;
    right->addLayout(bar);
    right->addWidget(stack, 1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(12);
    layout->addWidget(m_steps);
    layout->addLayout(right, 1);

    connect(views, &QButtonGroup::idClicked, stack, &QStackedWidget::setCurrentIndex);
    connect(m_cancel, &QPushButton::clicked, this, &JobView::cancel);
    connect(m_again, &QPushButton::clicked, this, [this] {
        JobDialog::offer(m_cluster, {m_run.node}, {m_run.job->recipe, m_run.job->values}, this, m_run.job->devices);
    });
    connect(&cluster.jobs(), &JobDesk::changed, this, &JobView::refresh);
    connect(&cluster, &Cluster::changed, this, &JobView::refresh);
}

void JobView::setRun(const Run& run)
{
    if (std::exchange(m_run, run) != run) {
        m_storedLog = {};
        m_storedLog.append(run.output.toUtf8() + '\n', {}, {});
    }
    if (run.commands != m_commands->toPlainText())
        m_commands->setPlainText(run.commands);
    refresh();
}

void JobView::refresh()
{
    if (!m_run.job || !isVisible())
        return;
    const JobWatch* watch = m_cluster.jobs().find(m_run.job->attempt);
    const Job& job = watch ? watch->job() : *m_run.job;
    const QString problem =
        watch && !watch->problem().isEmpty()
            ? (job.hasEnded() ? tr("But %1") : tr("This is the last that was heard. The node cannot be asked: %1"))
                  .arg(watch->problem())
            : QString();
    QStringList news{problem, job.result, job.advice.isEmpty() ? QString() : u"→ "_s + job.advice,
                     m_cluster.jobs().pollingOf(m_run.node, job)};
    news.removeAll({});
    m_steps->addText(format::dotted({m_run.node, job.state == Job::State::Running ? tr("Running") : stateInWords(job)}),
                     news);
    m_steps->addSteps(job);
    m_steps->finish();
    m_log->setLog(watch ? watch->log() : m_storedLog, job.attempt + (watch ? QString() : nameOf(m_run.outcome)),
                  tr("It has logged nothing"));

    const bool mayChange = m_cluster.gateway().whyNoChanges().isEmpty();
    m_cancel->setVisible(!job.hasEnded() && mayChange);
    m_cancel->setEnabled(watch && job.state == Job::State::Running);
    m_again->setVisible(job.hasEnded() && mayChange);
    m_again->setText(job.state == Job::State::Succeeded ? tr("Run it again…") : tr("Resume…"));
}

void JobView::cancel()
{
    auto* box =
        new QMessageBox(QMessageBox::NoIcon, tr("Cancel the job"),
                        tr("Cancel \"%1\" on %2? A step that runs as root is let finish. The job can be resumed later.")
                            .arg(m_run.title, m_run.node),
                        QMessageBox::NoButton, this);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setDefaultButton(box->addButton(tr("Let it run"), QMessageBox::RejectRole));
    connect(box->addButton(tr("Cancel it"), QMessageBox::DestructiveRole), &QPushButton::clicked, this,
            [this, attempt = m_run.job->attempt] { m_cluster.jobs().cancel(attempt); });
    box->open();
}

} // namespace rackglass
