#pragma once

#include "models/cluster/cluster.h"
#include "models/fleet/live_view.h"

#include <QFrame>

class QLabel;

namespace rackglass {

class LiveTableModel;

/// Tries a list of nodes and shows, as the replies come in, which of them answer.
class ReachResults : public QFrame
{
    Q_OBJECT

public:
    explicit ReachResults(QWidget* parent = nullptr);

    void probe(const ClusterConfig& config);
    /// Stops, and shows `message` in place of results.
    void stop(const QString& message);

private:
    void showView();

    std::unique_ptr<Cluster> m_cluster;
    LiveView m_live;
    QLabel* m_headline;
    LiveTableModel* m_model;
    /// Counts the requests, so that a late answer to an old one is dropped.
    int m_generation = 0;
};

} // namespace rackglass
