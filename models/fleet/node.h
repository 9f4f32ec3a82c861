#pragma once

#include "models/fleet/device.h"
#include "models/fleet/outage.h"

#include <QMap>

#include <span>

namespace rackglass {

using Labels = QMap<QString, QString>;

/// "rack=r03 hall=b".
QString labelsInWords(const Labels& labels);
Labels commonTo(Labels labels, const Labels& others);

/// The machine around the devices.
struct Host
{
    struct Disk
    {
        QString mountPoint;
        double usedPercent = 0;
        double availableMib = 0;
    };

    struct Link
    {
        /// "mlx5_0/1".
        QString name;
        bool isUp = false;
        std::optional<double> timesDowned;
    };

    int cpuCount = 0;
    /// Between the last two polls, so absent after the first.
    std::optional<double> cpuPercent;
    std::optional<double> load;
    std::optional<double> memoryUsedMib;
    std::optional<double> memoryTotalMib;
    std::optional<Disk> fullestDisk;
    std::vector<Link> infiniband;
    std::optional<Time> bootTime;

    int infinibandActive() const { return int(std::ranges::count(infiniband, true, &Link::isUp)); }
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
    /// It cannot be asked, for a reason that is not its own: a jump host or a login.
    Blocked,
};

template <>
struct Names<ExporterState>
{
    static constexpr std::array values{"waiting", "answering", "busy", "empty", "failed", "blocked"};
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
    Outage outage{};
    /// Empty unless the source knows what to do about that.
    QString advice;
    int badLines = 0;
    Duration interval{};
    /// Of its last good reply.
    std::optional<Time> readAt;
    /// Its number in the source, by which to ask for its raw reply.
    size_t id = 0;
    /// It is read through a metrics server.
    bool isRelayed = false;
};

/// What polling a node says about the way to it.
struct Reach
{
    /// When it last gave any sign of life, be it a refusal.
    std::optional<Time> contactAt;
    /// When its latest run of missed polls began.
    std::optional<Time> missingSince;
    /// The oldest of its exporters' latest polls that met only silence.
    std::optional<Time> silenceAt;
    /// This machine has no route to it.
    bool hasNoRoute = false;
    /// Why the jump host or the metrics server cannot be used; empty if it can, or there is none.
    QString cut;
};

enum class NodeState : quint8 {
    Pending,
    Up,
    Down,
    NoDevices,
    Stale,
    /// Only in the past.
    Unrecorded
};

template <>
struct Names<NodeState>
{
    static constexpr std::array values{"pending", "up", "down", "no_devices", "stale", "unrecorded"};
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
    Outage outage{};
    /// It stands for a target that could not be understood, and is never polled.
    bool isBadTarget = false;
    /// In order of slot.
    std::vector<Device> devices;
    std::shared_ptr<const Host> host;
    std::vector<ExporterStatus> exporters;
    Reach reach;
    /// Worst first.
    std::vector<Fault> faults;

    const Device* deviceAt(int slot) const;
    const Device* deviceAt(std::optional<int> slot) const { return slot ? deviceAt(*slot) : nullptr; }
    /// It is up and all its exporters answer, so a device that it does not list is not just yet to be heard of.
    bool showsAllItHas() const;
    /// No exporter has ever shown a device on it, so it may have none.
    bool mayLackExporter() const
    {
        return devices.empty() && !isBadTarget && (state == NodeState::Down || state == NodeState::NoDevices);
    }
    /// Going by its state and the faults of the node as a whole, not those of its devices.
    Health ownHealth() const;
    /// The worse of the node's own health and that of `device`, which may be null.
    Health healthAt(const Device* device) const { return std::max(ownHealth(), device ? device->health : Health::Ok); }
    /// Sets each device's health from its state and its faults, and puts the worst faults first.
    void settleHealth();

    /// "gpu-021 #3", or just the name without a slot.
    QString placeName(std::optional<int> slot) const;
};

using NodePointer = std::shared_ptr<const Node>;

/// None for a null pointer.
std::span<const Device> devicesOf(const auto& node)
{
    return node ? std::span(node->devices) : std::span<const Device>();
}

class History;
class IncidentList;

/// The fleet at one moment. Nodes that did not change are shared with the snapshot before.
struct Snapshot
{
    Time time;
    /// In natural order of name.
    std::vector<NodePointer> nodes;
    /// Both are null where it was polled just once.
    std::shared_ptr<const IncidentList> incidents;
    std::shared_ptr<const History> history;
    /// It was put together from history.
    bool isPast = false;
    /// Its readings are the highest of some minutes.
    bool isThinned = false;
    /// Why it may not be the whole picture; empty if it is.
    QString caveat;

    const Node* find(const QString& name) const { return share(name).get(); }
    NodePointer share(const QString& name) const;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

} // namespace rackglass
