#pragma once

#include "models/fleet/run.h"
#include "models/launch/server_log.h"

#include <QWidget>

class QButtonGroup;
class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace rackglass {

class Cluster;
class LogView;
class ReportView;

/// The run of a job: how far each step has come, its log, its commands, and what can be done about it.
class JobView : public QWidget
{
    Q_OBJECT

public:
    explicit JobView(Cluster& cluster, QWidget* parent = nullptr);

    /// It must have a job.
    void setRun(const Run& run);

private:
    void refresh();
    void cancel();

    Cluster& m_cluster;
    Run m_run;
    ServerLog m_storedLog;
    ReportView* m_steps;
    QPushButton* m_cancel;
    QPushButton* m_again;
    LogView* m_log;
    QPlainTextEdit* m_commands;
};

} // namespace rackglass
