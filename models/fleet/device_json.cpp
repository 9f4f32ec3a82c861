#include "models/fleet/device_json.h"

namespace rackglass {

Json numberOrNull(std::optional<double> value)
{
    if (!value)
        return nullptr;
    const double rounded = std::round(*value * 1e6) / 1e6;
    return rounded == std::floor(rounded) ? Json(qint64(rounded)) : Json(rounded);
}

Json deviceJson(const Device& device)
{
    const Card& card = *device.card;
    Json json{{"index", device.index()},
              {"uuid", textOrNull(card.uuid)},
              {"vendor", card.vendor},
              {"model", textOrNull(card.model)},
              {"health", device.health}};
    for (const Metric metric : {Metric::Temperature, Metric::MemoryTemperature, Metric::Power, Metric::Utilization,
                                Metric::MemoryUsed, Metric::MemoryTotal, Metric::CoreClock, Metric::RemappedCorrectable,
                                Metric::RemappedUncorrectable, Metric::EccUncorrected}) {
        json[Names<Metric>::values[size_t(metric)]] = numberOrNull(device.reading(metric));
    }
    json["serial"] = textOrNull(card.serial);
    json["pci_address"] = textOrNull(card.pciAddress);
    json["driver_version"] = textOrNull(card.driver);
    json["pods"] = listOf(card.pods);
    json["jobs"] = listOf(card.jobs);
    Json& slices = json["slices"] = Json::array();
    for (const Slice& slice : device.slices) {
        slices.push_back({{"id", slice.id},
                          {"profile", textOrNull(slice.profile)},
                          {"utilization_pct", numberOrNull(slice.utilization)},
                          {"memory_used_mib", numberOrNull(slice.memoryUsed)}});
    }
    return json;
}

Json labelsJson(const Labels& labels)
{
    Json json = Json::object();
    for (const auto [key, value] : labels.asKeyValueRange())
        json[key.toStdString()] = value;
    return json;
}

} // namespace rackglass
