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

private:
    void refresh();

    const Cluster& m_cluster;
    const LiveView& m_live;
    QLabel* m_status;
};

} // namespace rackglass
