#pragma once

#include "models/core/result.h"
#include "models/fleet/layer.h"
#include "models/fleet/node.h"

#include <atomic>
#include <functional>
#include <span>

namespace rackglass {

/// What is kept of a reading. Those that change most come first, which makes them cheapest to store.
enum class Channel : quint8 {
    Power,
    Utilization,
    Temperature,
    MemoryTemperature,
    CoreClock,
    MemoryUsed,
    PcieReplayRate,
    Errors,
    MemoryTotal,
    Status,
    Card
};

inline constexpr size_t channelCount = size_t(Channel::Card) + 1;
Channel channelOf(Layer layer);

/// The metric of each channel that has one.
inline constexpr std::array<std::pair<Channel, Metric>, 8> storedMetrics{{
    {Channel::Temperature, Metric::Temperature},
    {Channel::MemoryTemperature, Metric::MemoryTemperature},
    {Channel::Power, Metric::Power},
    {Channel::Utilization, Metric::Utilization},
    {Channel::MemoryUsed, Metric::MemoryUsed},
    {Channel::MemoryTotal, Metric::MemoryTotal},
    {Channel::CoreClock, Metric::CoreClock},
    {Channel::PcieReplayRate, Metric::PcieReplayRate},
}};

/// One slot at one moment, in the whole numbers that the window shows.
struct StoredDevice
{
    /// Each is one more than its value, and 0 where that is absent.
    std::array<qint32, channelCount> codes{};

    static StoredDevice of(const Device& device);

    std::optional<double> operator[](Channel channel) const
    {
        const qint32 code = codes[size_t(channel)];
        return code > 0 ? std::optional<double>(code - 1) : std::nullopt;
    }
    std::optional<double> valueOn(Layer layer) const;
    bool exists() const { return codes[size_t(Channel::Status)] > 0; }
    bool isCard(quint16 tag) const { return (*this)[Channel::Card] == tag; }
    Health health() const { return Health(std::min((codes[size_t(Channel::Status)] - 1) / 4, int(Health::Critical))); }
    DeviceState state() const { return DeviceState((codes[size_t(Channel::Status)] - 1) % 4); }
};

/// A node at one moment or, once thinned, over a few minutes.
struct Sample
{
    Time time;
    /// How long it stands if no other follows.
    Duration lasts{};
    NodeState state{};
    Health ownHealth{};
    bool isThinned = false;
    /// By slot; once thinned, each slot's minimum and then its maximum.
    std::span<const StoredDevice> cells;
    /// Only where its health was not recorded then, but is judged now from this sample alone.
    const std::vector<Fault>* faults = nullptr;

    int width() const { return int(cells.size()) / (isThinned ? 2 : 1); }
    const StoredDevice& low(int slot) const { return cells[size_t(isThinned ? 2 * slot : slot)]; }
    const StoredDevice& high(int slot) const { return cells[size_t(isThinned ? (2 * slot) + 1 : slot)]; }
};

/// Past readings. Safe to call from any thread, but it waits for the disk or the network.
class History
{
public:
    static constexpr Duration thinnedStep = 5min;

    enum class Detail : quint8 { Finest, Thinned };

    /// What the caller will use. A history that pays for each reading fetches no more.
    struct Need
    {
        Detail detail = Detail::Finest;
        /// Readings that are closer than this may be merged.
        Duration step{};
        /// Empty for all.
        std::vector<Channel> channels;
        /// For an overview: the step may be longer, so that a large fleet does not take minutes.
        bool isRough = false;
        const std::atomic<bool>* cancelled = nullptr;
    };

    /// `node` is a position in the list that was asked for. Returns whether to go on.
    using Visitor = std::function<bool(int node, const Sample& sample)>;

    virtual ~History() = default;
    /// Visits each node's samples in order of time, from a little before `from`: up to the one that stands then.
    virtual Result<> scan(const QStringList& nodes, Time from, Time to, const Need& need,
                          const Visitor& visit) const = 0;
    /// How long a view that follows the present should wait before it reads a span of that length again.
    virtual Duration restFor(Duration /*length*/) const { return 0s; }
    /// Those that it has readings of, if it can tell. Some may have left the fleet.
    virtual QStringList nodes() const { return {}; }
    /// Those that it has readings of, and cannot read.
    virtual QStringList unreadableNodes() const { return {}; }
    /// Why a recent scan may have left something out; empty if none has.
    virtual QString caveat() const { return {}; }
};

using HistoryPointer = std::shared_ptr<const History>;

} // namespace rackglass
