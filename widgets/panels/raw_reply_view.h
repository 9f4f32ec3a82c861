#pragma once

#include "models/cluster/cluster.h"
#include "models/core/latest_job.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace rackglass {

/// An exporter's reply as it came, to be searched.
class RawReplyView : public QFrame
{
    Q_OBJECT

public:
    explicit RawReplyView(Cluster& cluster, QWidget* parent = nullptr);

    /// `isNew` if they are another node's.
    void setExporters(const std::vector<ExporterStatus>& exporters, bool isNew);

private:
    void fetch();
    void search();

    Cluster& m_cluster;
    QComboBox* m_exporters;
    QLineEdit* m_search;
    QPushButton* m_fetch;
    QLabel* m_status;
    QPlainTextEdit* m_text;
    QByteArray m_reply;
    /// Counts the requests, so that a late answer to an old one is dropped.
    int m_generation = 0;
    LatestJob<QString> m_job;
};

} // namespace rackglass
