#pragma once

#include "models/fleet/fleet_view.h"
#include "models/fleet/selection.h"

namespace rackglass {

/// What the side panel and tooltips say about a device, a node or a selection. All of it is plain text.
struct Details
{
    struct Fact
    {
        QString label;
        QString value;
    };

    QString title;
    QString subtitle;
    std::vector<Fault> faults;
    /// What a tooltip has room for.
    std::vector<Fact> readings;
    std::vector<Fact> background;
    /// Set where it is about one node, or one of its devices.
    QString node;
    /// Set where it is about one device.
    std::optional<Place> device;

    /// For the clipboard and for screen readers.
    QString toText() const;
};

QString inWords(NodeState state);
QString inWords(DeviceState state);
/// "3 min", or "≥ 3 min" for a fault that was there before we were; after what has been done about it.
QString ageOf(const Fault& fault, Time now);

/// The device in that slot, or the node if there is none.
Details describePlace(const Node& node, std::optional<int> slot, Time now, const ServedDevices& served = {});
/// Adds which servers hold its device, or those of its node.
void addServers(Details& details, const ServedDevices& served);
/// None if nothing that is selected exists.
std::optional<Details> describeSelection(const Selection::Cells& cells, const Snapshot& snapshot, Time now,
                                         const ServedDevices& served = {});

} // namespace rackglass
