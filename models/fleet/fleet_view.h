#pragma once

#include "models/fleet/device_table.h"
#include "models/fleet/filter.h"
#include "models/fleet/grouping.h"
#include "models/fleet/incident.h"
#include "models/fleet/layer.h"
#include "models/fleet/summary.h"

#include <span>

namespace rackglass {

/// By node and slot, the server that holds a device, in words.
using ServedDevices = QHash<QString, QMap<int, QString>>;

struct ViewOptions
{
    Layer layer = Layer::Temperature;
    Filter filter;
    /// None for the one that suits the fleet.
    std::optional<Grouping> grouping;
    /// None while the table is not shown.
    std::optional<table::Order> tableOrder;
    ServedDevices served;
};

/// From least to most in need of being seen, which decides between cells that share a pixel.
enum class CellState : quint8 { NoSlot, FilteredOut, NotExported, Waiting, Value, Stale, NoAnswer, Vanished };

CellState stateOfCell(DeviceState state, bool hasValue);

struct Cell
{
    /// Of cells that share a pixel, whether this is the one to show.
    bool outranks(const Cell& other) const
    {
        const auto rank = [](const Cell& each) {
            return std::tuple(std::max(each.health, Health::Unknown), each.state,
                              each.state == CellState::Value ? each.value : 0);
        };
        return rank(*this) > rank(other);
    }

    /// The last one for a stale cell; NaN where there is none.
    float value = std::numeric_limits<float>::quiet_NaN();
    CellState state = CellState::NoSlot;
    Health health = Health::Ok;
    bool isServed = false;
};

/// A fault and its node.
struct Finding
{
    const Node* node = nullptr;
    const Fault* fault = nullptr;
    /// Where incidents are kept, it stands for all the faults of this one.
    const Incident* incident = nullptr;

    QString place() const
    {
        return incident && incident->isShared() ? incident->place() : node->placeName(fault->slot);
    }
    QString summary() const;
    QString action() const { return incident && incident->isShared() ? adviceFor(*incident, 1) : fault->action; }
    /// The same from one snapshot, and one run, to the next.
    QString id() const;
};

/// A snapshot filtered, grouped and laid out flat, ready to draw. Everything points into `snapshot`.
struct FleetView
{
    struct Row
    {
        const Node* node = nullptr;
        int group = 0;
        int firstCell = 0;
        Health ownHealth = Health::Ok;
        /// Its cells all say the same about the node, and are drawn as one.
        bool isBand = false;
    };

    struct Group
    {
        QString name;
        int firstRow = 0;
        int rowCount = 0;
        /// Every row of the group has this many cells.
        int columns = 0;
        Summary summary;
    };

    static std::shared_ptr<const FleetView> build(SnapshotPointer snapshot, const ViewOptions& options);

    std::span<const Cell> cellsOf(int row) const
    {
        return std::span(cells).subspan(size_t(rows[row].firstCell), size_t(groups[rows[row].group].columns));
    }
    std::optional<int> rowOf(const QString& nodeName) const;
    /// What to say in place of an empty list of findings. It is an all-clear only if all has been heard of.
    QString whyNoFindings() const;
    /// What ages are counted up to.
    Time nowBy(const Clock& clock) const { return snapshot->isPast ? snapshot->time : clock.now(); }

    SnapshotPointer snapshot;
    Layer layer{};
    Scale scale;
    Grouping grouping;
    bool isFiltered = false;
    QString filterError;
    /// Empty in the past, of which that is not known.
    ServedDevices served;

    std::vector<Group> groups;
    std::vector<Row> rows;
    std::vector<Cell> cells;
    QString longestName;
    std::vector<table::Line> lines;
    /// Worst first, then newest.
    std::vector<Finding> findings;
    /// Of what the filter lets through.
    Summary summary;
    /// Of the whole fleet.
    Summary total;
};

using ViewPointer = std::shared_ptr<const FleetView>;

} // namespace rackglass
