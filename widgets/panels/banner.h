#pragma once

#include "models/cluster/cluster.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace rackglass {

/// Says plainly when the picture cannot be taken at face value: we are or were not watching, or
/// something is not being saved or sent.
class Banner : public QFrame
{
    Q_OBJECT

public:
    explicit Banner(const Cluster& cluster, QWidget* parent = nullptr);

private:
    void refresh();

    const Cluster& m_cluster;
    std::optional<Vigil::Gap> m_dismissed;
    QLabel* m_text;
    QPushButton* m_dismiss;
};

} // namespace rackglass
