#pragma once

#include "models/faults/thresholds.h"

#include <QDialog>

class QListWidget;
class QPushButton;
class QLineEdit;

namespace rackglass {

/// Edits a cluster's thresholds: for everything, a model, or a group of nodes.
class ThresholdsDialog : public QDialog
{
    Q_OBJECT

public:
    ThresholdsDialog(Thresholds thresholds, QString path, const Snapshot& snapshot, QWidget* parent);

    void accept() override;

private:
    QLayout* makeRuleList(const Snapshot& snapshot);
    QLayout* makeForm();
    void addRule(const Scope& scope);
    void showRule(int row);

    Thresholds m_thresholds;
    QString m_path;
    QListWidget* m_rules;
    QPushButton* m_remove;
    std::vector<QLineEdit*> m_boxes;
};

} // namespace rackglass
