#pragma once

#include "models/fleet/fault.h"
#include "models/fleet/metric.h"

#include <memory>
#include <vector>

namespace rackglass {

inline constexpr int maxDevicesPerNode = 128;

enum class Vendor : quint8 { Nvidia, Intel, Amd };

template <>
struct Names<Vendor>
{
    static constexpr std::array values{"nvidia", "intel", "amd"};
};

/// What an exporter's labels say about a board. It seldom changes, so readings share it.
struct Card
{
    Vendor vendor{};
    /// The name of the dialect that it was read in.
    QString exporter;
    std::optional<int> index;
    QString uuid;
    QString serial;
    /// The UUID, else the serial number; empty where both are missing or masked.
    QString identity;
    QString model;
    QString pciAddress;
    QString driver;
    QStringList pods;
    QStringList jobs;
};

/// Whether a slot now holds another card. One that only failed to read its UUID is known by its serial number.
inline bool isReplacement(const Card& now, const Card& before)
{
    return &now != &before && !now.identity.isEmpty() && !before.identity.isEmpty() && now.identity != before.identity
           && now.identity != before.serial && before.identity != now.serial;
}

/// Marks stored readings, so that those of a card are not taken for those of the one before it in the slot.
inline quint16 tagOf(const QString& cardKey)
{
    return qChecksum(cardKey.toUtf8());
}

/// By which a card is marked as being under a diagnostic's load.
inline QString loadKeyOf(const QString& node, int index, const QString& identity)
{
    return identity.isEmpty() ? node + u'#' + QString::number(index) : identity;
}

/// By which the store knows a card. Without an identity it goes by its place.
inline QString cardKeyOf(const QString& node, int slot, const QString& identity = {})
{
    return identity.isEmpty() ? node + u'/' + QString::number(slot) : identity;
}

/// The first PCI address in the text, less its function: "0000:3b:00", however it was spelt. Empty if there is none.
QString pciDevice(const QString& text);

/// A MIG instance or a compute partition.
struct Slice
{
    QString id;
    QString profile;
    std::optional<double> utilization;
    std::optional<double> memoryUsed;
};

/// What a device is judged against: its own limits where it reports them, else its model's.
struct Limits
{
    double operating = 0;
    double slowdown = 0;
    std::optional<double> memory;
    std::optional<double> power;
    /// In a minute.
    double pcieReplays = 0;
};

struct XidCount
{
    int code = 0;
    /// 0 where only a gauge shows the code.
    qint64 count = 0;
    /// It counts only the last minutes, so it falls without having been reset.
    bool isWindow = false;

    bool isTotal() const { return count > 0 && !isWindow; }
    bool operator==(const XidCount&) const = default;
};

enum class DeviceState : quint8 { Reporting, Stale, NoAnswer, Vanished };

template <>
struct Names<DeviceState>
{
    static constexpr std::array values{"reporting", "stale", "no_answer", "vanished"};
};

/// One physical board.
struct Device
{
    std::shared_ptr<const Card> card;
    /// Its column in the node's row, which stays put when indices shift.
    int slot = 0;
    DeviceState state = DeviceState::Reporting;
    Health health = Health::Unknown;
    /// Whether the exporter has an Xid series for it, even one that reads 0.
    bool exportsXids = false;
    /// It has one, but that holds a sentinel or garbage.
    bool isXidUnreadable = false;
    /// The same for its temperature or power.
    bool isSensorUnreadable = false;
    /// It is listed without any reading, and not for just one reply.
    bool isBlank = false;
    /// The driver says that it has lost it.
    bool isLost = false;
    Time readAt;
    /// Its last reset was seen at the first of these, and was no earlier than the second.
    Time resetAt;
    Time resetAfter;
    /// How long a reading from its exporter stays present.
    Duration freshFor{};
    /// As of readAt, however long ago that is.
    Readings lastReadings;
    std::vector<XidCount> xids;
    /// A bit for each of its network ports.
    quint64 portsListed = 0;
    quint64 portsUp = 0;
    std::vector<Slice> slices;
    /// It was put together from history, which keeps only the sum of its errors.
    bool isPast = false;
    std::optional<float> pastErrors;
    Limits limits;
    /// What its incidents are filed under: its identity, or failing that its place.
    QString cardKey;
    /// tagOf(cardKey).
    quint16 cardTag = 0;

    void addXid(XidCount xid)
    {
        constexpr size_t mostCodes = 32;
        if (const auto known = std::ranges::find(xids, xid.code, &XidCount::code); known != xids.end())
            *known = std::max(*known, xid, [](XidCount a, XidCount b) {
                return std::pair(a.isTotal(), a.count) < std::pair(b.isTotal(), b.count);
            });
        else if (xids.size() < mostCodes)
            xids.push_back(xid);
    }

    int index() const { return card->index.value_or(slot); }

    /// A virtual GPU has no sensors, and its memory is all there is to read. Sensors that give garbage are another
    /// matter.
    bool hasAnyReading() const
    {
        return lastReadings[Metric::Temperature] || lastReadings[Metric::Power]
               || (lastReadings[Metric::MemoryUsed] && !isSensorUnreadable);
    }

    /// It is known only from the store, which says nothing of what its exporter had.
    bool isUnread() const { return state != DeviceState::Reporting && !hasAnyReading(); }

    /// The present value. An old one is not passed off as that.
    std::optional<double> reading(Metric metric) const
    {
        return state == DeviceState::Reporting ? lastReadings[metric] : std::nullopt;
    }
};

} // namespace rackglass
