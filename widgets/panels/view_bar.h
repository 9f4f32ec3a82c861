#pragma once

#include "models/fleet/live_view.h"

#include <QWidget>

class QMenu;
class QPushButton;

namespace rackglass {

class ScaleLegend;

enum class ViewMode : quint8 { Map, Table, Timeline };

/// The choices above the map: what it shows, how it is grouped, and in what form.
class ViewBar : public QWidget
{
    Q_OBJECT

public:
    explicit ViewBar(LiveView& live, QWidget* parent = nullptr);

Q_SIGNALS:
    void modeChosen(rackglass::ViewMode mode);

private:
    void fillGroupMenu(QMenu& menu);
    void refresh();

    LiveView& m_live;
    QPushButton* m_group;
    ScaleLegend* m_legend;
};

} // namespace rackglass
