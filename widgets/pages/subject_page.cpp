#include "widgets/pages/subject_page.h"

#include "models/cluster/card_record.h"
#include "models/core/when_ready.h"
#include "widgets/dialogs/job_dialog.h"
#include "widgets/panels/report_view.h"
#include "widgets/panels/subject_header.h"
#include "widgets/theme/splitters.h"

#include <QScrollBar>
#include <QVBoxLayout>
#include <QtConcurrentRun>

namespace rackglass {

SubjectPage::SubjectPage(Cluster& cluster)
    : m_cluster(cluster)
    , m_header(new SubjectHeader(cluster))
    , m_report(new ReportView)
{
    m_report->setAccessibleName(tr("What happened, and other facts"));
    m_report->setMinimumWidth(300);
    connect(m_report, &ReportView::remedyChosen, this,
            [this](const Remedy& remedy) { JobDialog::offer(m_cluster, {m_dossier.subject.node}, remedy, this); });
    connect(m_header, &SubjectHeader::backChosen, this, &SubjectPage::backChosen);
    connect(m_header, &SubjectHeader::subjectChosen, this, &SubjectPage::subjectChosen);
    connect(&cluster, &Cluster::changed, this, [this] {
        if (isVisible())
            refresh(false);
    });
}

void SubjectPage::setBody(QWidget* body)
{
    auto* split = new QSplitter;
    split->addWidget(body);
    split->addWidget(m_report);
    split->setStretchFactor(0, 1);
    divide(split, "subject", {1, 420});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 10, 16, 10);
    layout->setSpacing(10);
    layout->addWidget(m_header);
    layout->addWidget(split, 1);
}

void SubjectPage::setSubject(const Subject& subject)
{
    m_dossier = {.subject = subject};
    m_older.clear();
    m_report->moveCursor(QTextCursor::Start);
    refresh(true);
    whenReady(QtConcurrent::run(storedRecordOf, m_dossier.cardKey, m_cluster.files().store), this,
              [this, key = m_dossier.cardKey](std::vector<IncidentPointer> record) {
                  if (key == m_dossier.cardKey)
                      m_older = std::move(record);
              });
}

void SubjectPage::refresh(bool isNew)
{
    const SnapshotPointer snapshot = m_cluster.snapshot();
    m_dossier = Dossier::of(*snapshot, m_dossier.subject, m_cluster.clock().now(), m_older);
    present(*snapshot, *m_report, isNew);
    m_report->finish();
    m_header->present(m_dossier, *snapshot);
}

} // namespace rackglass
