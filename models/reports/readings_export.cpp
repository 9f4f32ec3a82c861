#include "models/reports/readings_export.h"

#include "models/core/format.h"
#include "models/core/outside_pool.h"
#include "models/core/text.h"
#include "models/store/incident_store.h"
#include "models/store/stored_history.h"

#include <QRegularExpression>
#include <QSaveFile>
#include <QtConcurrentRun>

#include <charconv>

namespace rackglass {

namespace {

using Writer = std::function<bool(const QByteArray&)>;

/// The start of a row: who it is about.
struct RowHead
{
    quint16 tag = 0;
    QByteArray text;
};

class CsvWriter
{
public:
    CsvWriter(const QStringList& nodes, const Memories& memories)
        : m_latest(size_t(nodes.size()))
    {
        m_text = "time,node,device,device_uuid,statistic,state,health";
        for (const auto& [channel, metric] : storedMetrics)
            m_text += ',' + nameOf(metric).toUtf8();
        m_text += ",errors\r\n";
        for (const QString& name : nodes) {
            m_names.push_back(csvField(name));
            auto& heads = m_heads.emplace_back();
            const auto memory = memories.value(name);
            for (const CardMemory& known : memory ? std::span(memory->cards) : std::span<const CardMemory>())
                heads[known.slot] = {tagOf(known.key), QByteArray::number(known.card->index.value_or(known.slot)) + ','
                                                           + csvField(known.card->uuid)};
        }
    }

    void add(int node, const Sample& sample)
    {
        // Two processes write the same minute when one takes over from the other.
        if (sample.time <= m_latest[size_t(node)])
            return;
        m_latest[size_t(node)] = sample.time;
        const QByteArray start = format::iso(sample.time).toLatin1() + ',' + m_names[size_t(node)] + ',';
        for (int slot = 0; slot < sample.width(); ++slot) {
            if (sample.isThinned)
                addRow(start, node, slot, "min", sample.low(slot));
            addRow(start, node, slot, sample.isThinned ? "max" : "sample", sample.high(slot));
        }
    }

    qsizetype size() const { return m_text.size(); }
    QByteArray take() { return std::exchange(m_text, {}); }
    qint64 rows() const { return m_rows; }

private:
    void addRow(const QByteArray& start, int node, int slot, const char* statistic, const StoredDevice& stored)
    {
        if (!stored.exists())
            return;
        const auto head = m_heads[size_t(node)].find(slot);
        const bool isKnown = head != m_heads[size_t(node)].end() && stored.isCard(head->second.tag);
        m_text.append(start)
            .append(isKnown ? head->second.text : QByteArray::number(slot) + ',')
            .append(',')
            .append(statistic)
            .append(',')
            .append(Names<DeviceState>::values[size_t(stored.state())])
            .append(',')
            .append(Names<Health>::values[size_t(stored.health())]);
        const auto addValue = [&](Channel channel) {
            std::array<char, 16> digits{','};
            const auto value = stored[channel];
            const char* end = value ? std::to_chars(&digits[1], &digits.back(), int(*value)).ptr : &digits[1];
            m_text.append(digits.data(), end - digits.data());
        };
        for (const auto& [channel, metric] : storedMetrics)
            addValue(channel);
        addValue(Channel::Errors);
        m_text.append("\r\n");
        ++m_rows;
    }

    std::vector<QByteArray> m_names;
    std::vector<std::map<int, RowHead>> m_heads;
    std::vector<Time> m_latest;
    QByteArray m_text;
    qint64 m_rows = 0;
};

Result<qint64> writeRows(const ExportRequest& request, const QStringList& known, const Memories& memories,
                         const Writer& write,
                         const std::function<Result<>(const QStringList&, const History::Visitor&)>& scan)
{
    for (const QString& node : request.nodes) {
        if (!known.contains(node)) {
            return failure(u"Nothing is recorded of a node \"%1\". %2"_s.arg(
                printable(node),
                known.isEmpty() ? u"Nothing is recorded at all."_s : u"There is "_s + format::someOf(known)));
        }
    }
    const QStringList nodes = request.nodes.isEmpty() ? known : request.nodes;
    CsvWriter csv(nodes, memories);
    bool isWritten = true;
    const auto addSample = [&](int node, const Sample& sample) {
        if (sample.time >= request.from && sample.time <= request.to)
            csv.add(node, sample);
        isWritten = isWritten && (csv.size() < 1 << 16 || write(csv.take()));
        return isWritten;
    };
    return scan(nodes, addSample).and_then([&] {
        return isWritten && write(csv.take()) ? Result<qint64>(csv.rows()) : failure(u"Cannot write the readings"_s);
    });
}

Result<qint64> writeStore(const ExportRequest& request, const QString& folder, const Writer& write)
{
    // Without it the rows only lack their UUIDs.
    Memories memories;
    std::ignore = attempt([&] { memories = IncidentStore(folder, Database::Access::Read).memories(); });

    Result<qint64> outcome;
    const auto read = attempt([&] {
        ReadingsFile file(StoredHistory::fileIn(folder), Database::Access::Read);
        outcome = writeRows(request, file.nodes(), memories, write,
                            [&](const QStringList& nodes, const History::Visitor& visit) {
                                file.scan(nodes, request.from, request.to, History::Detail::Finest, visit);
                                return Result<>();
                            });
    });
    return read ? outcome : failure(read.error());
}

Result<qint64> writeHistory(const ExportRequest& request, const Snapshot& fleet, const Writer& write)
{
    if (!fleet.history)
        return failure(u"No history is kept of this cluster"_s);
    QStringList known;
    Memories memories;
    for (const NodePointer& node : fleet.nodes) {
        NodeMemory memory;
        memory.cards.reserve(node->devices.size());
        for (const Device& device : node->devices)
            memory.cards.push_back({.slot = device.slot, .card = device.card, .key = device.cardKey});
        known << node->name;
        memories.insert(node->name, std::make_shared<NodeMemory>(std::move(memory)));
    }
    known += fleet.history->nodes();
    known.removeDuplicates();
    return writeRows(request, known, memories, write, [&](const QStringList& nodes, const History::Visitor& visit) {
        return fleet.history->scan(nodes, request.from, request.to, {}, visit);
    });
}

} // namespace

QByteArray csvField(const QString& text)
{
    // Some spreadsheets split at semicolons, whatever the file has, so what follows one can start a cell too.
    static const QRegularExpression formula(uR"((^|[;\t])(?=[\s"]*[=+\-@]))"_s);
    static const QRegularExpression special(uR"([",;\s])"_s);
    QString field = QString(text).replace(formula, u"\\1'"_s);
    return (field.contains(special) ? u'"' + field.replace(u'"', u"\"\""_s) + u'"' : field).toUtf8();
}

Result<Exported> exportReadings(const ExportRequest& request, const Writer& write)
{
    if (const auto* folder = std::get_if<QString>(&request.source))
        return writeStore(request, *folder, write).transform([](qint64 rows) { return Exported{rows, {}}; });
    const Snapshot& fleet = *std::get<SnapshotPointer>(request.source);
    QStringList omitted = fleet.history ? fleet.history->unreadableNodes() : QStringList();
    if (!request.nodes.isEmpty())
        omitted.removeIf([&request](const QString& name) { return !request.nodes.contains(name); });
    const QString omission = omitted.isEmpty()
                                 ? QString()
                                 : u"The server no longer scrapes %1, whose past cannot be read from here"_s.arg(
                                       format::someOf(omitted, 10));
    if (!omitted.isEmpty() && !request.nodes.isEmpty())
        return failure(omission);
    // A history forgets after a while that an answer was partial.
    QString caveat = fleet.caveat;
    const auto writeAndAsk = [&](const QByteArray& text) {
        caveat = caveat.isEmpty() ? fleet.history->caveat() : caveat;
        return write(text);
    };
    return writeHistory(request, fleet, writeAndAsk).transform([&](qint64 rows) {
        return Exported{rows, format::dotted({caveat, omission})};
    });
}

Result<Exported> saveReadings(const ExportRequest& request, const QString& path,
                              const std::function<bool(qint64)>& goesOn)
{
    QSaveFile file(path);
    Result<Exported> exported;
    if (file.open(QIODevice::WriteOnly)) {
        exported = exportReadings(request, [&](const QByteArray& text) {
            return file.write(text) == text.size() && (!goesOn || goesOn(file.pos()));
        });
    }
    if (file.error() != QSaveFile::NoError || (exported && !file.commit()))
        return failure(u"Cannot write %1: %2"_s.arg(path, file.errorString()));
    return exported;
}

QFuture<Result<Exported>> startSavingReadings(const ExportRequest& request, const QString& path)
{
    return QtConcurrent::run([request, path](QPromise<Result<Exported>>& promise) {
        const OutsidePool saving;
        promise.addResult(saveReadings(request, path, [&promise](qint64 bytes) {
            promise.setProgressValue(int(bytes >> 20));
            return !promise.isCanceled();
        }));
    });
}

} // namespace rackglass
