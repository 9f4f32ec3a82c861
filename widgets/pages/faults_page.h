#pragma once

#include "models/cluster/cluster.h"
#include "models/core/latest_job.h"
#include "models/fleet/dossier.h"
#include "models/fleet/incident_table.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QMenu;
class QPushButton;
class QTableView;

namespace rackglass {

class IncidentButtons;
class IncidentModel;
class ReportView;

/// Every incident, to be searched, sorted and acted on, many at once.
class FaultsPage : public QWidget
{
    Q_OBJECT

public:
    explicit FaultsPage(Cluster& cluster, QWidget* parent = nullptr);

    /// Selects it as soon as it is listed.
    void reveal(IncidentId id);

Q_SIGNALS:
    void subjectChosen(const rackglass::Subject& subject);

protected:
    void showEvent(QShowEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    QLayout* makeBar();
    void setUpTable();
    void fillSilenceMenu(QMenu& menu);
    void rebuild();
    void take(IncidentTable table);
    std::vector<IncidentPointer> selected() const;
    void showSelection();

    Cluster& m_cluster;
    IncidentTable::Query m_query;
    std::shared_ptr<const IncidentList> m_list;
    IncidentId m_wanted = 0;
    bool m_isTaking = false;
    IncidentModel* m_model;
    QTableView* m_table;
    QLineEdit* m_search;
    QPushButton* m_silences;
    QLabel* m_count;
    IncidentButtons* m_buttons;
    ReportView* m_report;
    LatestJob<IncidentTable> m_job;
};

} // namespace rackglass
