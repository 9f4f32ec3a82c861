#pragma once

#include "models/cluster/cluster.h"
#include "models/fleet/dossier.h"

#include <QWidget>

namespace rackglass {

class ReportView;
class SubjectHeader;

/// What the pages of a device and of a node have in common: a header, a body, and a report beside it.
class SubjectPage : public QWidget
{
    Q_OBJECT

public:
    void setSubject(const Subject& subject);
    const Dossier& dossier() const { return m_dossier; }

Q_SIGNALS:
    void backChosen();
    void subjectChosen(const rackglass::Subject& subject);

protected:
    explicit SubjectPage(Cluster& cluster);

    Cluster& cluster() const { return m_cluster; }
    void setBody(QWidget* body);
    /// `isNew` the first time for a subject.
    virtual void present(const Snapshot& snapshot, ReportView& report, bool isNew) = 0;

private:
    void refresh(bool isNew);

    Cluster& m_cluster;
    Dossier m_dossier;
    std::vector<IncidentPointer> m_older;
    SubjectHeader* m_header;
    ReportView* m_report;
};

} // namespace rackglass
