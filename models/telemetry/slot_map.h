#pragma once

#include "models/fleet/node_memory.h"
#include "models/telemetry/exporter.h"

#include <span>

namespace rackglass {

using Exporters = std::span<const Exporter* const>;

/// Whether two exporters that show these cards are looking at one board.
bool isSameBoard(const Card& a, const Card& b);

/// Gives each board of a node a slot and keeps it there: when indices shift, when it stops being reported, and when
/// two exporters both report it.
class SlotMap
{
public:
    /// The node's devices, in order of slot.
    std::vector<Device> update(Exporters exporters, Time now);
    /// Before the first report: these cards were here, so they keep their slots, and are missed if they are gone.
    void recall(const NodeMemory& memory);

private:
    struct Report
    {
        const Device* device = nullptr;
        const Exporter* exporter = nullptr;
    };
    struct Slot
    {
        Device device;
        /// Null for a recalled card until the exporter that showed it has answered.
        const Exporter* reporter = nullptr;
        /// When its reporter first answered without it.
        std::optional<Time> missingSince;
        /// When it was first listed without a reading.
        std::optional<Time> blankSince;
        bool hasBeenRead = false;
        /// Only during update().
        std::vector<Report> reports;
    };

    void claim(std::vector<Report>& reports, bool (*matches)(const Card& known, const Card& reported));
    void addSlots(std::vector<Report> reports);
    void findReporters(Exporters exporters);
    static void refresh(Slot& slot, Time now);

    std::vector<Slot> m_slots;
};

} // namespace rackglass
