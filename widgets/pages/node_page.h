#pragma once

#include "widgets/pages/subject_page.h"

class QTableWidget;

namespace rackglass {

class RawReplyView;

/// One node: all its devices, its host's figures, how its exporters are doing, and what they really say.
class NodePage : public SubjectPage
{
    Q_OBJECT

public:
    explicit NodePage(Cluster& cluster);

protected:
    void present(const Snapshot& snapshot, ReportView& report, bool isNew) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    void listDevices(const Node& node);

    QTableWidget* m_devices;
    RawReplyView* m_raw;
    std::vector<int> m_slots;
};

} // namespace rackglass
