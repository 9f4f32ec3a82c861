#pragma once

#include "models/store/database.h"
#include "models/store/sample_block.h"

#include <QHash>

#include <atomic>

namespace rackglass {

/// readings.db: a block for each node and minute, and a thinned one for each node and hour. It throws StoreError.
class ReadingsFile
{
public:
    static constexpr Duration fullRetention = 24h;
    static constexpr Duration thinnedRetention = 30 * 24h;

    /// Each node's block, not yet compressed.
    using Minute = std::vector<std::pair<QString, std::string>>;

    /// With Access::Read, a file that does not exist reads as empty.
    ReadingsFile(const QString& path, Database::Access access);

    void append(Time start, const Minute& blocks);
    /// Thins each hour that has ended, unless `stop` is set meanwhile.
    void thin(Time now, const std::atomic<bool>& stop);
    /// Drops what is too old, then the oldest of the rest until the file fits.
    void trim(Time now, qint64 maxBytes);

    /// Whole blocks, so from before `from` and beyond `to`. Passes over empty names. Returns false if `visit` did.
    bool scan(const QStringList& nodes, Time from, Time to, History::Detail detail, const History::Visitor& visit);
    QStringList nodes();

private:
    struct Tier;
    static const Tier full;
    static const Tier thinned;

    qint64 idOf(const QString& node);
    qint64 usedBytes();
    /// The end of the hours that have been thinned.
    Time thinnedUntil();
    std::optional<Time> oldestIn(const Tier& tier, Time from = {});
    void thinHour(Time hour, const std::atomic<bool>& stop);
    bool scanTier(const Tier& tier, const QHash<qint64, int>& positions, Time from, Time to,
                  const History::Visitor& visit);

    std::unique_ptr<Database> m_database;
    BlockCodec m_codec;
    QHash<QString, qint64> m_ids;
};

} // namespace rackglass
