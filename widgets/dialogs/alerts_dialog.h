#pragma once

#include "models/alerts/sender.h"
#include "models/core/worker.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QVBoxLayout;

namespace rackglass {

/// Edits where a cluster's alerts go, and tries each receiver.
class AlertsDialog : public QDialog
{
    Q_OBJECT

public:
    AlertsDialog(const AlertSettings& settings, QString path, QString cluster, QWidget* parent);

    void accept() override;

private:
    struct Row
    {
        QWidget* widget = nullptr;
        QComboBox* type = nullptr;
        QLineEdit* url = nullptr;
        QComboBox* least = nullptr;
        /// Its token is set in the file only.
        Receiver saved;

        Receiver receiver() const;
    };

    void addRow(const Receiver& receiver);
    void sendTest(const Receiver& receiver);

    QString m_path;
    QString m_cluster;
    QCheckBox* m_desktop;
    QVBoxLayout* m_list;
    std::vector<Row> m_rows;
    QLineEdit* m_heartbeat;
    QLabel* m_outcome;
    Worker<Sender> m_sender;
};

} // namespace rackglass
