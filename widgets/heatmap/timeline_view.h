#pragma once

#include "models/core/latest_job.h"
#include "models/fleet/timeline.h"

#include <QElapsedTimer>
#include <QImage>
#include <QWidget>

namespace rackglass {

/// The view's devices against time, so that one hot device is one bright line. A click selects a device.
class TimelineView : public QWidget
{
    Q_OBJECT

public:
    TimelineView(Selection& selection, const Clock& clock, QWidget* parent = nullptr);

    void setView(ViewPointer view);
    void setLength(Duration length);
    const Timeline& timeline() const { return m_timeline; }
    /// Where the lines are drawn.
    QRect area() const;

Q_SIGNALS:
    void activated();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void rebuild();
    void take(Result<Timeline> timeline);
    void render();
    void paintLabels(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;
    /// In a line a pixel or two high, the one that stands out nearby.
    const Timeline::Spot* spotAt(QPoint point) const;
    std::optional<int> cursorPlace() const;

    Selection& m_selection;
    const Clock& m_clock;
    ViewPointer m_view;
    /// Of what the view shows, but for its readings.
    size_t m_shape = 0;
    Duration m_length = 1h;
    std::pair<Layer, Duration> m_asked;
    QElapsedTimer m_sinceBuilt;
    Timeline m_timeline;
    QImage m_image;
    QString m_message;
    LatestJob<Result<Timeline>> m_job;
};

} // namespace rackglass
