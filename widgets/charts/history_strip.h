#pragma once

#include "models/cluster/cluster.h"
#include "models/fleet/live_view.h"
#include "models/fleet/plot.h"

#include <QWidget>

class QPushButton;

namespace rackglass {

/// The recent past as a strip, with a tick for each incident. Dragging along it rewinds the view.
class HistoryStrip : public QWidget
{
    Q_OBJECT

public:
    HistoryStrip(const Cluster& cluster, LiveView& live, QWidget* parent = nullptr);

    Duration length() const { return m_length; }
    void rewindTo(std::optional<Time> moment);
    /// The part that can be dragged along.
    QRect track() const;

Q_SIGNALS:
    void lengthChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    TimeSpan span() const;
    void step(int direction);
    void setLength(Duration length);

    const Cluster& m_cluster;
    LiveView& m_live;
    Duration m_length{};
    QPushButton* m_lengthButton;
    QPushButton* m_liveButton;
};

} // namespace rackglass
