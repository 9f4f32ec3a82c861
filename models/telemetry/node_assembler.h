#pragma once

#include "models/telemetry/slot_map.h"

namespace rackglass {

/// Makes one node out of what its exporters have said.
class NodeAssembler
{
public:
    NodeAssembler(QString name, Labels labels);

    const QString& name() const { return m_name; }
    void setName(const QString& name) { m_name = name; }
    void setLabels(const Labels& labels) { m_labels = labels; }
    const std::vector<const Exporter*>& exporters() const { return m_exporters; }
    /// They must outlive this.
    void setExporters(std::vector<const Exporter*> exporters) { m_exporters = std::move(exporters); }

    void recall(const NodeMemory& memory) { m_slots.recall(memory); }

    Node assemble(Time now);

private:
    NodeState stateWithoutDevices(Time now) const;
    Reach reach() const;
    /// Sets its error and outage.
    void explain(Node& node, Time now) const;

    QString m_name;
    Labels m_labels;
    std::vector<const Exporter*> m_exporters;
    SlotMap m_slots;
    NodeState m_state = NodeState::Pending;
    std::optional<Time> m_since;
};

} // namespace rackglass
