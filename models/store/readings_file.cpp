#include "models/store/readings_file.h"

#include "models/core/text.h"

#include <QScopeGuard>

namespace rackglass {

/// A block's key is its period's number and then its node's, so that writing appends and ageing cuts off the front.
struct ReadingsFile::Tier
{
    static constexpr int nodeBits = 24;

    Duration period;
    bool isThinned;
    const char* select;
    const char* selectOldest;
    const char* deleteBefore;

    qint64 keyOf(Time time, qint64 node = 0) const { return ((time.time_since_epoch() / period) << nodeBits) | node; }
    Time timeOf(qint64 key) const { return Time((key >> nodeBits) * period); }
    static qint64 nodeOf(qint64 key) { return key & ((1 << nodeBits) - 1); }
};

const ReadingsFile::Tier ReadingsFile::full{1min, false, "SELECT key, block FROM minutes WHERE key BETWEEN ? AND ?",
                                            "SELECT min(key) FROM minutes WHERE key >= ?",
                                            "DELETE FROM minutes WHERE key < ?"};
const ReadingsFile::Tier ReadingsFile::thinned{1h, true, "SELECT key, block FROM hours WHERE key BETWEEN ? AND ?",
                                               "SELECT min(key) FROM hours WHERE key >= ?",
                                               "DELETE FROM hours WHERE key < ?"};

namespace {

constexpr Database::Schema readingsSchema{
    .application = 0x52474c52,
    .version = 1,
    .sql = "CREATE TABLE nodes(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);"
           "CREATE TABLE minutes(key INTEGER PRIMARY KEY, block BLOB NOT NULL);"
           "CREATE TABLE hours(key INTEGER PRIMARY KEY, block BLOB NOT NULL)",
};

Time stepOf(Time time)
{
    return time - (time.time_since_epoch() % History::thinnedStep);
}

/// Keeps the minimum and the maximum of every few minutes of one node.
class Thinner
{
public:
    void add(const Sample& sample)
    {
        if (m_step && stepOf(sample.time) > m_step->time)
            flush();
        // It covers only the time in which there were samples.
        if (!m_step)
            m_step = Sample{.time = sample.time, .state = sample.state, .isThinned = true};
        m_step->lasts = std::max(m_step->lasts, sample.time + sample.lasts - m_step->time);
        m_step->state = sample.state == NodeState::Up ? sample.state : m_step->state;
        m_step->ownHealth = std::max(m_step->ownHealth, sample.ownHealth);
        m_cells.resize(std::max(m_cells.size(), 2 * sample.cells.size()));
        for (size_t slot = 0; slot < sample.cells.size(); ++slot) {
            auto& low = m_cells[2 * slot].codes;
            auto& high = m_cells[(2 * slot) + 1].codes;
            for (size_t i = 0; i < channelCount; ++i) {
                const qint32 code = sample.cells[slot].codes[i];
                low[i] = low[i] == 0 || code == 0 ? std::max(low[i], code) : std::min(low[i], code);
                high[i] = std::max(high[i], code);
            }
        }
    }

    std::string take()
    {
        flush();
        return m_writer.take();
    }

private:
    void flush()
    {
        if (m_step) {
            m_step->cells = m_cells;
            m_writer.add(*m_step);
        }
        m_step.reset();
        m_cells.clear();
    }

    BlockWriter m_writer;
    std::optional<Sample> m_step;
    std::vector<StoredDevice> m_cells;
};

} // namespace

ReadingsFile::ReadingsFile(const QString& path, Database::Access access)
    : m_database(Database::open(path, readingsSchema, access))
{
    if (!m_database)
        m_database = Database::open(Database::pathInMemory(), readingsSchema, Database::Access::Write);
}

qint64 ReadingsFile::idOf(const QString& node)
{
    qint64& id = m_ids[node];
    if (id == 0) {
        m_database->run("INSERT OR IGNORE INTO nodes(name) VALUES (?)", node);
        id = m_database->integer("SELECT id FROM nodes WHERE name = ?", node).value_or(0);
    }
    return id;
}

QStringList ReadingsFile::nodes()
{
    QStringList names;
    for (auto rows = m_database->query("SELECT name FROM nodes"); rows.next();)
        names << QString::fromUtf8(QByteArrayView(rows.bytes(0)));
    std::ranges::sort(names, naturalLess);
    return names;
}

void ReadingsFile::append(Time start, const Minute& blocks)
{
    // Ids that a failed transaction gave out are void.
    auto forget = qScopeGuard([this] { m_ids.clear(); });
    Database::Transaction transaction(*m_database);
    std::vector<std::pair<qint64, const std::string*>> keyed;
    for (const auto& [node, block] : blocks)
        keyed.emplace_back(full.keyOf(start, idOf(node)), &block);
    std::ranges::sort(keyed); // in order, they leave the pages full

    const bool isResumed = oldestIn(full, start).has_value();
    for (const auto& [key, block] : keyed) {
        std::string frames;
        if (isResumed) {
            if (auto earlier = m_database->query(full.select, key, key); earlier.next())
                frames = earlier.bytes(1);
        }
        frames += m_codec.compress(*block);
        m_database->run("REPLACE INTO minutes VALUES (?, ?)", key, QByteArrayView(frames));
    }
    transaction.commit();
    forget.dismiss();
}

std::optional<Time> ReadingsFile::oldestIn(const Tier& tier, Time from)
{
    const auto key = m_database->integer(tier.selectOldest, tier.keyOf(from));
    return key ? std::optional(tier.timeOf(*key)) : std::nullopt;
}

Time ReadingsFile::thinnedUntil()
{
    const auto key = m_database->integer("SELECT max(key) FROM hours");
    return key ? thinned.timeOf(*key) + thinned.period : Time();
}

void ReadingsFile::thin(Time now, const std::atomic<bool>& stop)
{
    for (auto next = oldestIn(full, thinnedUntil()); next && !stop;) {
        const Time hour = std::chrono::floor<std::chrono::hours>(*next);
        if (hour + 1h > now)
            break;
        thinHour(hour, stop);
        next = oldestIn(full, hour + 1h);
    }
}

void ReadingsFile::thinHour(Time hour, const std::atomic<bool>& stop)
{
    // Some nodes at a time, so that a large fleet takes neither much memory nor a seek for each block.
    constexpr qint64 batch = 256;
    Database::Transaction transaction(*m_database);
    const qint64 highest = m_database->integer("SELECT max(id) FROM nodes").value_or(0);
    for (qint64 first = 0; first <= highest; first += batch) {
        if (stop)
            return;
        std::vector<Thinner> thinners(batch);
        for (Time minute = hour; minute < hour + 1h; minute += 1min) {
            for (auto rows =
                     m_database->query(full.select, full.keyOf(minute, first), full.keyOf(minute, first + batch - 1));
                 rows.next();) {
                Thinner& thinner = thinners[size_t(Tier::nodeOf(rows.integer(0)) - first)];
                if (!m_codec.readCompressed(rows.bytes(1), false,
                                            [&thinner](const Sample& sample) { thinner.add(sample); }))
                    throw m_database->damaged();
            }
        }
        for (qint64 i = 0; i < batch; ++i) {
            if (const std::string block = thinners[size_t(i)].take(); !block.empty())
                m_database->run("REPLACE INTO hours VALUES (?, ?)", thinned.keyOf(hour, first + i),
                                QByteArrayView(m_codec.compress(block)));
        }
    }
    transaction.commit();
}

qint64 ReadingsFile::usedBytes()
{
    return m_database
        ->integer("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
                  "pragma_page_size")
        .value_or(0);
}

void ReadingsFile::trim(Time now, qint64 maxBytes)
{
    Database::Transaction transaction(*m_database);
    m_database->run(full.deleteBefore, full.keyOf(std::min(stepOf(now - fullRetention), thinnedUntil())));
    m_database->run(thinned.deleteBefore, thinned.keyOf(now - thinnedRetention));
    while (usedBytes() > maxBytes) {
        const auto oldestFull = oldestIn(full);
        const auto oldestThinned = oldestIn(thinned);
        if (!oldestFull && !oldestThinned)
            break;
        // Both shrink in proportion to what they would keep, but minutes that are not yet thinned go last.
        const bool dropsFull = !oldestThinned
                               || (oldestFull && *oldestFull < thinnedUntil()
                                   && (now - *oldestFull) * (thinnedRetention / fullRetention) > now - *oldestThinned);
        // Whole steps, so that each is in one tier or the other.
        if (dropsFull)
            m_database->run(full.deleteBefore, full.keyOf(stepOf(*oldestFull) + History::thinnedStep));
        else
            m_database->run(thinned.deleteBefore, thinned.keyOf(*oldestThinned + thinned.period));
    }
    if (m_database->integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") > maxBytes)
        m_database->run("PRAGMA incremental_vacuum");
    transaction.commit();
}

bool ReadingsFile::scan(const QStringList& nodes, Time from, Time to, History::Detail detail,
                        const History::Visitor& visit)
{
    // One view of the file, or an hour could be thinned and dropped between the two tiers.
    m_database->run("BEGIN");
    QHash<qint64, int> positions;
    for (int i = 0; i < nodes.size(); ++i) {
        if (const auto id = nodes[i].isEmpty() ? std::nullopt
                                               : m_database->integer("SELECT id FROM nodes WHERE name = ?", nodes[i]))
            positions.insert(*id, i);
    }
    Time split = thinnedUntil();
    if (const auto oldest = oldestIn(full); oldest && detail == History::Detail::Finest)
        split = std::min(split, stepOf(*oldest));
    const auto visitThinned = [&](int node, const Sample& sample) {
        return sample.time >= split || visit(node, sample);
    };
    const bool isWhole = (from >= split || scanTier(thinned, positions, from, std::min(to, split), visitThinned))
                         && scanTier(full, positions, std::max(from, split), to, visit);
    m_database->run("COMMIT");
    return isWhole;
}

bool ReadingsFile::scanTier(const Tier& tier, const QHash<qint64, int>& positions, Time from, Time to,
                            const History::Visitor& visit)
{
    if (positions.isEmpty())
        return true;
    const auto [lowest, highest] = std::minmax_element(positions.keyBegin(), positions.keyEnd());
    bool goesOn = true;
    for (auto period = oldestIn(tier, from); goesOn && period && *period <= to;
         period = oldestIn(tier, *period + tier.period)) {
        for (auto rows = m_database->query(tier.select, tier.keyOf(*period, *lowest), tier.keyOf(*period, *highest));
             goesOn && rows.next();) {
            const int node = positions.value(Tier::nodeOf(rows.integer(0)), -1);
            if (node >= 0 && !m_codec.readCompressed(rows.bytes(1), tier.isThinned, [&](const Sample& sample) {
                    goesOn = goesOn && visit(node, sample);
                }))
                throw m_database->damaged();
        }
    }
    return goesOn;
}

} // namespace rackglass
