#include "widgets/panels/inspection_view.h"

#include "models/cluster/server_desk.h"
#include "models/core/format.h"
#include "models/inspection/inspection_report.h"
#include "widgets/dialogs/job_dialog.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QVBoxLayout>

namespace rackglass {

InspectionView::InspectionView(Cluster& cluster, QWidget* parent)
    : QFrame(parent)
    , m_cluster(cluster)
    , m_status(wrappingLabel({}, "muted"))
    , m_cancel(pushButton(tr("Cancel"), "crumb"))
    , m_jobs(new QHBoxLayout)
    , m_report(new ReportView)
{
    setRole(this, "card");
    setRole(m_report, "inset");
    setFocusProxy(m_report);
    m_status->setObjectName("inspectionStatus");
    m_report->setObjectName("inspection");
    m_report->setAccessibleName(tr("Inspection"));
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(16, 10, 16, 0);
    bar->addWidget(m_status, 1);
    m_jobs->setSpacing(6);
    bar->addLayout(m_jobs);
    bar->addWidget(m_cancel);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_report, 1);
    connect(m_cancel, &QPushButton::clicked, this, [this] { m_cluster.remote().cancel(m_node); });
    connect(&cluster.remote(), &RemoteDesk::inspected, this, &InspectionView::refresh);
}

void InspectionView::setNode(const QString& node)
{
    m_node = node;
    refresh();
}

void InspectionView::refresh()
{
    const Inspection* found = m_cluster.remote().inspectionOf(m_node);
    const Time now = m_cluster.clock().now();
    m_cancel->setVisible(found && !found->isFinished);
    setRole(m_status, found && !found->error.isEmpty() ? "warning" : "muted");
    m_status->setText(!found ? tr("Inspect logs in over SSH, and reads the devices, their users, the software and the "
                                  "kernel log. It changes nothing.")
                      : !found->isFinished
                          ? progressOf(*found)
                          : format::dotted({tr("As of %1").arg(format::moment(found->time, now)), found->error}));
    offerJobs(found && found->readiness ? found->readiness->jobs : QStringList());

    const InspectionReport report = found ? InspectionReport::of(*found) : InspectionReport();
    for (const auto& [title, facts] : report.sections)
        m_report->addFacts(title, facts);
    if (!report.log.empty())
        m_report->addStory(report.logTitle, report.log, now);
    else if (!report.logTitle.isEmpty())
        m_report->addText(report.logTitle, {});
    m_report->finish();
}

void InspectionView::offerJobs(const QStringList& jobs)
{
    if (std::exchange(m_offered, jobs) == jobs)
        return;
    while (m_jobs->count() > 0)
        delete m_jobs->itemAt(0)->widget();
    for (const QString& job : jobs) {
        QPushButton* button =
            pushButton(withLiteralAmpersands(m_cluster.servers().catalog().recipeOf(job)->title) + u'…');
        button->setEnabled(m_cluster.gateway().whyNoChanges().isEmpty());
        connect(button, &QPushButton::clicked, this,
                [this, job] { JobDialog::offer(m_cluster, {m_node}, {job}, this); });
        m_jobs->addWidget(button);
    }
}

} // namespace rackglass
