#pragma once

#include "widgets/pages/subject_page.h"

class QButtonGroup;
class QLabel;
class QPushButton;

namespace rackglass {

class ChartGrid;

/// One card: what broke, when, what led up to it, whether it has happened before, and what to do.
class DevicePage : public SubjectPage
{
    Q_OBJECT

public:
    explicit DevicePage(Cluster& cluster);

    /// Up to now. It must be one that has a button.
    void setLength(Duration length);

protected:
    void present(const Snapshot& snapshot, ReportView& report, bool isNew) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    QLayout* makeChartBar();
    void zoomTo(std::optional<TimeSpan> span);
    void plot();

    QButtonGroup* m_lengths;
    QPushButton* m_unzoom;
    QPushButton* m_channelButton;
    QLabel* m_legend;
    ChartGrid* m_charts;
    std::optional<TimeSpan> m_zoom;
    std::optional<Channel> m_channel;
    Time m_plottedAt;
};

} // namespace rackglass
