#pragma once

#include "models/cluster/cluster.h"
#include "widgets/panels/attention_list.h"
#include "widgets/panels/details_panel.h"

#include <QSplitter>

namespace rackglass {

/// "Needs attention", and beneath it the details of the selection.
class SidePanel : public QSplitter
{
    Q_OBJECT

public:
    SidePanel(const Cluster& cluster, Selection& selection, QWidget* parent = nullptr);

    void setView(ViewPointer view);
    AttentionList& attention() const { return *m_attention; }
    DetailsPanel& details() const { return *m_details; }

private:
    std::optional<Details> currentDetails() const;
    void refreshDetails();

    const Clock& m_clock;
    const Selection& m_selection;
    ViewPointer m_view;
    QLabel* m_heading;
    QLabel* m_count;
    AttentionList* m_attention;
    DetailsPanel* m_details;
};

} // namespace rackglass
