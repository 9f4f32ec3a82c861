#pragma once

#include "models/cluster/cluster_config.h"

#include <QTimer>
#include <QWidget>

class QButtonGroup;
class QLabel;
class QLineEdit;
class QMenu;
class QPlainTextEdit;
class QPushButton;
class QStackedWidget;

namespace rackglass {

class AccessForm;
class ReachResults;
class PrometheusForm;
class SshForm;

/// Where a cluster is set up: paste nodes, see which answer, and save them under a name.
class WelcomePage : public QWidget
{
    Q_OBJECT

public:
    /// Starts from `draft`. If that has a name, saving under it replaces that cluster.
    WelcomePage(ClusterConfig draft, bool canCancel, QMenu* mainMenu, QWidget* parent = nullptr);

    void showError(const QString& message);
    void setNodesFile(const QString& path);

Q_SIGNALS:
    /// It has been saved if it has a name.
    void clusterChosen(const rackglass::ClusterConfig& config);
    void demoChosen();
    void cancelled();

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    QWidget* makeForm();
    QWidget* makeSources();
    void chooseFile();
    bool isPrometheus() const;
    ClusterConfig config() const;
    void noteEdit();
    void probe();
    void open();

    ClusterConfig m_draft;
    QPlainTextEdit* m_targets;
    QLineEdit* m_nodesFile;
    PrometheusForm* m_prometheus;
    QStackedWidget* m_sources;
    QButtonGroup* m_choices = nullptr;
    AccessForm* m_access;
    SshForm* m_ssh;
    QLineEdit* m_name;
    QPushButton* m_check;
    QPushButton* m_open;
    QLabel* m_error;
    ReachResults* m_results;
    QTimer m_pause;
    qsizetype m_lastLength = 0;
};

} // namespace rackglass
