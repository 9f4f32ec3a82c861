#pragma once

#include "models/cluster/cluster.h"
#include "models/fleet/live_view.h"

#include <QFrame>

class QLabel;

namespace rackglass {

/// Says how fresh and how complete the picture is, and hints at the keys.
class StatusBar : public QFrame
{
    Q_OBJECT

public:
    StatusBar(const Cluster& cluster, const LiveView& live, QWidget* parent = nullptr);

    void setKeys(const QString& hint);

private:
    void refresh();

    const Cluster& m_cluster;
    const LiveView& m_live;
    QLabel* m_status;
    QLabel* m_keys;
};

} // namespace rackglass
