#include "models/store/records.h"

#include "models/core/json.h"

namespace rackglass {

namespace {

/// Each type lists its fields once, for these two to walk.
struct RecordWriter
{
    Json json = Json::object();

    template <typename T>
    void operator()(const char* key, const T& value);
};

struct RecordReader
{
    const Json& json;

    template <typename T>
    void operator()(const char* key, T& value);
};

template <typename T, typename Bare>
concept Is = std::same_as<std::remove_const_t<T>, Bare>;

void fieldsOf(auto& field, Is<Fault> auto& fault)
{
    field("kind", fault.kind);
    field("severity", fault.severity);
    field("summary", fault.summary);
    field("action", fault.action);
    field("code", fault.code);
    field("slot", fault.slot);
    field("since", fault.since);
    field("age_unknown", fault.ageUnknown);
    field("last", fault.last);
    field("count", fault.count);
    field("family", fault.family);
    field("group", fault.group);
}

void fieldsOf(auto& field, Is<Check> auto& check)
{
    field("name", check.name);
    field("grade", check.grade);
    field("text", check.text);
    field("optional", check.isOptional);
}

void fieldsOf(auto& field, Is<Figure> auto& figure)
{
    field("name", figure.name);
    field("value", figure.value);
    field("peak", figure.peak);
    field("siblings", figure.siblings);
    field("earlier", figure.earlier);
}

void fieldsOf(auto& field, Is<PeerCopy> auto& copy)
{
    field("to", copy.to);
    field("gbps", copy.gbps);
    field("peak", copy.peak);
    field("way", copy.way);
    field("grade", copy.grade);
    field("text", copy.text);
}

void fieldsOf(auto& field, Is<LoadSample> auto& sample)
{
    field("time", sample.time);
    field("c", sample.celsius);
    field("w", sample.watts);
    field("mhz", sample.clockMhz);
    field("throttle", sample.throttle);
}

void fieldsOf(auto& field, Is<DeviceDiagnosis> auto& device)
{
    field("index", device.index);
    field("uuid", device.uuid);
    field("identity", device.identity);
    field("model", device.model);
    field("pci", device.pciAddress);
    field("taken", device.isTaken);
    field("shared", device.isShared);
    field("checks", device.checks);
    field("figures", device.figures);
    field("peers", device.peers);
    field("samples", device.samples);
    field("slowdown_c", device.slowdownCelsius);
    field("limit_w", device.limitWatts);
}

void fieldsOf(auto& field, Is<NodeDiagnosis> auto& diagnosis)
{
    field("run", diagnosis.run);
    field("node", diagnosis.node);
    field("level", diagnosis.level);
    field("tool", diagnosis.tool);
    field("load_s", diagnosis.loadSeconds);
    field("whole", diagnosis.isWhole);
    field("driver", diagnosis.driver);
    field("began", diagnosis.beganAt);
    field("ended", diagnosis.endedAt);
    field("checks", diagnosis.checks);
    field("devices", diagnosis.devices);
}

void fieldsOf(auto& field, Is<Retest> auto& retest)
{
    field("run", retest.run);
    field("tool", retest.tool);
    field("check", retest.check);
    field("load_s", retest.loadSeconds);
    field("partners", retest.partners);
}

void fieldsOf(auto& field, Is<Symptom> auto& symptom)
{
    fieldsOf(field, symptom.fault);
    field("seen", symptom.seen);
    field("ended", symptom.endedAt);
    field("worst", symptom.worst);
    field("worst_summary", symptom.worstSummary);
    field("logged", symptom.mergedAt);
    if (symptom.fault.kind == FaultKind::Diagnostic)
        field("retests", symptom.retests);
}

void fieldsOf(auto& field, Is<Event> auto& event)
{
    field("time", event.time);
    field("type", event.type);
    field("severity", event.severity);
    field("text", event.text);
    field("detail", event.detail);
}

void fieldsOf(auto& field, Is<Incident> auto& incident)
{
    field("id", incident.id);
    field("node", incident.node);
    field("labels", incident.labels);
    field("members", incident.members);
    field("slot", incident.slot);
    field("index", incident.index);
    field("card", incident.cardKey);
    field("uuid", incident.uuid);
    field("model", incident.model);
    field("first_node", incident.firstNode);
    field("first_index", incident.firstIndex);
    field("symptoms", incident.symptoms);
    field("events", incident.events);
    field("acknowledged", incident.isAcknowledged);
    field("silenced", incident.isSilenced);
    field("resolved", incident.resolvedAt);
    field("resolution", incident.resolution);
    field("folded_into", incident.foldedInto);
    field("times", incident.times);
    field("severities", incident.severities);
    field("opened_mark", incident.marks.opened);
    field("news_mark", incident.marks.news);
    field("changed_mark", incident.marks.changed);
}

void fieldsOf(auto& field, Is<Silence> auto& silence)
{
    field("key", silence.scope.key);
    field("value", silence.scope.value);
    field("until", silence.until);
    field("reason", silence.reason);
}

void fieldsOf(auto& field, Is<XidCount> auto& xid)
{
    field("code", xid.code);
    field("count", xid.count);
    field("window", xid.isWindow);
}

void fieldsOf(auto& field, Is<CardMemory> auto& memory)
{
    Card card = memory.card ? *memory.card : Card();
    field("vendor", card.vendor);
    field("exporter", card.exporter);
    field("index", card.index);
    field("uuid", card.uuid);
    field("serial", card.serial);
    field("identity", card.identity);
    field("model", card.model);
    field("pci", card.pciAddress);
    field("driver", card.driver);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(memory)>>)
        memory.card = std::make_shared<Card>(std::move(card));
    field("slot", memory.slot);
    field("key", memory.key);
    field("read", memory.readAt);
    field("reset", memory.resetAt);
    field("reset_after", memory.resetAfter);
    field("energy", memory.energy);
    field("xids", memory.xids);
    field("ecc_volatile", memory.eccVolatile);
    field("ecc_lifetime", memory.eccLifetime);
    field("repairs", memory.repairs);
    field("repair_times", memory.repairTimes);
    field("ports_ever_up", memory.portsEverUp);
    field("ports_down", memory.portsDown);
    field("fingerprint", memory.fingerprint);
    field("changed", memory.changedAt);
}

void fieldsOf(auto& field, Is<LinkMemory> auto& link)
{
    field("name", link.name);
    field("down", link.isDown);
    field("flapped", link.hasFlapped);
    field("times_downed", link.timesDowned);
}

void fieldsOf(auto& field, Is<NodeMemory> auto& memory)
{
    field("cards", memory.cards);
    field("links", memory.links);
    field("booted", memory.bootTime);
    field("cool_c", memory.coolTemperature);
    field("faults", memory.faults);
}

template <typename T>
concept HasFields = requires(RecordReader reader, T value) { fieldsOf(reader, value); };

template <typename T>
concept ListOfRecords = HasFields<typename T::value_type>;

template <typename T>
Json written(const T& value)
{
    if constexpr (ListOfRecords<T>) {
        Json list = Json::array();
        for (const auto& item : value)
            list.push_back(written(item));
        return list;
    } else if constexpr (HasFields<T>) {
        RecordWriter writer;
        fieldsOf(writer, value);
        return std::move(writer.json);
    } else {
        return Json(value);
    }
}

template <typename T>
T readFrom(const Json& json)
{
    T value{};
    if constexpr (ListOfRecords<T>) {
        for (const Json& item : json)
            value.push_back(readFrom<typename T::value_type>(item));
    } else if constexpr (HasFields<T>) {
        RecordReader reader{json};
        fieldsOf(reader, value);
    } else {
        json.get_to(value);
    }
    return value;
}

template <typename T>
void RecordWriter::operator()(const char* key, const T& value)
{
    if (Json item = written(value); !item.is_null())
        json[key] = std::move(item);
}

template <typename T>
void RecordReader::operator()(const char* key, T& value)
{
    if (const auto found = json.find(key); found != json.end())
        value = readFrom<T>(*found);
}

} // namespace

std::string toRecord(const Incident& incident)
{
    return written(incident).dump();
}

std::string toRecord(const NodeMemory& memory)
{
    return written(memory).dump();
}

std::string toRecord(const std::vector<Silence>& silences)
{
    return written(silences).dump();
}

std::string toRecord(const NodeDiagnosis& diagnosis)
{
    return written(diagnosis).dump();
}

NodeDiagnosis diagnosisFrom(std::string_view record)
{
    return readFrom<NodeDiagnosis>(Json::parse(record));
}

Incident incidentFrom(std::string_view record)
{
    auto incident = readFrom<Incident>(Json::parse(record));
    if (incident.symptoms.empty())
        throw std::invalid_argument("an incident without a fault");
    return incident;
}

NodeMemory memoryFrom(std::string_view record)
{
    auto memory = readFrom<NodeMemory>(Json::parse(record));
    if (std::ranges::any_of(memory.cards,
                            [](const CardMemory& card) { return card.slot < 0 || card.slot >= maxDevicesPerNode; }))
        throw std::invalid_argument("a card without a slot");
    return memory;
}

std::vector<Silence> silencesFrom(std::string_view record)
{
    return readFrom<std::vector<Silence>>(Json::parse(record));
}

std::string toRecord(const QMap<QString, qint64>& logCursor)
{
    return Json(logCursor).dump();
}

QMap<QString, qint64> logCursorFrom(std::string_view record)
{
    const Json json = Json::parse(record, nullptr, false);
    return json.is_array() ? json.get<QMap<QString, qint64>>() : QMap<QString, qint64>();
}

} // namespace rackglass
