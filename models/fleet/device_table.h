#pragma once

#include "models/fleet/node.h"

/// The fleet as a table: a line for each device, and one for each node that has none.
namespace rackglass::table {

enum class Column : quint8 {
    Node,
    Index,
    Health,
    Temperature,
    MemoryTemperature,
    Power,
    Utilization,
    Memory,
    Errors,
    Status,
    Model,
};

inline constexpr int columnCount = int(Column::Model) + 1;

struct Line
{
    const rackglass::Node* node = nullptr;
    const Device* device = nullptr;

    int slot() const { return device ? device->slot : 0; }
    rackglass::Health health() const { return node->healthAt(device); }
};

struct Order
{
    Column column = Column::Node;
    bool descending = false;

    bool operator==(const Order&) const = default;
};

QString heading(Column column);
bool isNumeric(Column column);
QString text(const Line& line, Column column);

/// `lines` must come in natural order, which breaks ties. Absent readings go last either way.
void sort(std::vector<Line>& lines, Order order);

} // namespace rackglass::table
