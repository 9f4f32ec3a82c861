#pragma once

#include "models/fleet/device.h"

#include <QMap>

namespace rackglass {

using Labels = QMap<QString, QString>;

/// The machine around the devices.
struct Host
{
    struct Disk
    {
        QString mountPoint;
        double usedPercent = 0;
        double availableMib = 0;
    };

    int cpuCount = 0;
    /// Between the last two polls, so absent after the first.
    std::optional<double> cpuPercent;
    std::optional<double> load;
    std::optional<double> memoryUsedMib;
    std::optional<double> memoryTotalMib;
    std::optional<Disk> fullestDisk;
    int infinibandPorts = 0;
    int infinibandActive = 0;
    std::optional<Time> bootTime;
};

enum class ExporterState : quint8 {
    /// No verdict yet.
    Waiting,
    Answering,
    /// It has turned us away with 429 for so long that its readings are out of date.
    Busy,
    /// It answers, but with nothing that we read.
    Empty,
    Failed,
};

template <>
struct Names<ExporterState>
{
    static constexpr std::array values{"waiting", "answering", "busy", "empty", "failed"};
};

struct ExporterStatus
{
    /// The dialect's name, if it is known.
    QString name;
    /// Without secrets.
    QString address;
    int port = 0;
    ExporterState state{};
    QString error;
    int badLines = 0;
    Duration interval{};
};

enum class NodeState : quint8 { Pending, Up, Down, NoDevices, Stale };

template <>
struct Names<NodeState>
{
    static constexpr std::array values{"pending", "up", "down", "no_devices", "stale"};
};

struct Node
{
    QString name;
    Labels labels;
    NodeState state = NodeState::Pending;
    /// When it entered that state.
    Time since;
    /// Why it is not up.
    QString error;
    /// It stands for a target that could not be understood, and is never polled.
    bool isBadTarget = false;
    /// In order of slot.
    std::vector<Device> devices;
    std::shared_ptr<const Host> host;
    std::vector<ExporterStatus> exporters;
    /// Worst first.
    std::vector<Fault> faults;

    const Device* deviceAt(int slot) const;
    /// Going by its state and the faults of the node as a whole, not those of its devices.
    Health ownHealth() const;
    /// The worse of the node's own health and that of `device`, which may be null.
    Health healthAt(const Device* device) const { return std::max(ownHealth(), device ? device->health : Health::Ok); }
    /// "gpu-021 #3", or just the name without a slot.
    QString placeName(std::optional<int> slot) const;
};

using NodePointer = std::shared_ptr<const Node>;

/// The fleet at one moment. Nodes that did not change are shared with the snapshot before.
struct Snapshot
{
    Time time;
    /// In natural order of name.
    std::vector<NodePointer> nodes;

    const Node* find(const QString& name) const;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace rackglass
