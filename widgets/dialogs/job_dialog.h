#pragma once

#include "models/cluster/job_batch.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace rackglass {

class Cluster;
class ParameterForm;
class ReportView;

/// Fills in a job for some nodes, with its preflight and its exact commands beside it.
class JobDialog : public QDialog
{
    Q_OBJECT

public:
    /// Says why not, where nothing can be run.
    static void offer(Cluster& cluster, const QStringList& nodes, const Remedy& wish, QWidget* parent,
                      const QList<int>& devices = {});

    void accept() override;
    void reject() override;

private:
    JobDialog(Cluster& cluster, const QStringList& nodes, const Remedy& wish, QList<int> devices, QWidget* parent);

    QWidget* makeForm(const QStringList& nodes);
    QLayout* makePreview();
    void choose(const Remedy& wish);
    void readInput();
    void showChecks(const std::vector<JobBatch::Group>& groups);
    void showBatch();

    Cluster& m_cluster;
    std::vector<Site> m_sites;
    QList<int> m_devices;
    /// As it was when the dialog opened.
    Catalog m_catalog;
    QString m_inputProblem;
    std::unique_ptr<JobBatch> m_batch;
    bool m_isStarting = false;
    QTimer m_showing;

    QComboBox* m_recipe;
    QLabel* m_summary;
    QWidget* m_inputs = nullptr;
    ParameterForm* m_form;
    QCheckBox* m_startsOver;
    ReportView* m_checks;
    QPlainTextEdit* m_commands;
    QCheckBox* m_overrides;
    QLineEdit* m_password;
    QPushButton* m_again;
    QPushButton* m_accept = nullptr;
};

} // namespace rackglass
