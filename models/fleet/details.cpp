#include "models/fleet/details.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <span>

namespace rackglass {
namespace {

using Facts = std::vector<Details::Fact>;

void add(Facts& facts, QStringView label, const QString& value)
{
    if (!value.isEmpty())
        facts.push_back({label.toString(), value});
}

using format::dotted;

/// `text` with %1 replaced by the formatted value, or nothing where that is absent.
QString given(std::optional<double> value, QString (*formatted)(double), QStringView text = u"%1")
{
    return value ? text.arg(formatted(*value)) : QString();
}

QString whole(double value)
{
    return format::number(value);
}

QString memoryText(std::optional<double> used, std::optional<double> total)
{
    return used && total ? format::mebibytesOf(*used, *total) : given(used, format::mebibytes, u"%1 used");
}

void addReadings(Facts& facts, const Device& device)
{
    const Readings& last = device.lastReadings;
    const auto reading = [&facts](QStringView label, const QString& value, const QString& remark = {}) {
        add(facts, label, value.isEmpty() ? u"not exported"_s : dotted({value, remark}));
    };
    const auto margin = last[Metric::TemperatureMargin];
    reading(u"Temperature", given(last[Metric::Temperature], format::celsius),
            margin > 0 ? given(margin, format::celsius, u"%1 to its limit")
                       : given(device.limits.operating, format::celsius, u"limit %1"));
    add(facts, u"Memory temp.", given(last[Metric::MemoryTemperature], format::celsius));
    reading(u"Power", given(last[Metric::Power], format::watts),
            given(device.limits.power, format::watts, u"limit %1"));

    const auto bySlices = [&device](auto member) {
        const bool any =
            std::ranges::any_of(device.slices, [member](const Slice& s) { return (s.*member).has_value(); });
        return any ? u"over its slices"_s : QString();
    };
    reading(u"Utilisation", given(last[Metric::Utilization], format::percent), bySlices(&Slice::utilization));
    reading(u"Memory", memoryText(last[Metric::MemoryUsed], last[Metric::MemoryTotal]), bySlices(&Slice::memoryUsed));
    reading(u"Errors", given(lastValue(device, Layer::Errors), whole));
}

void addCard(Facts& facts, const Device& device)
{
    const Card& card = *device.card;
    const Readings& last = device.lastReadings;
    QStringList slices;
    for (const Slice& slice : device.slices) {
        slices << dotted({u"%1: %2"_s.arg(slice.id, slice.profile), given(slice.utilization, format::percent),
                          given(slice.memoryUsed, format::mebibytes)});
    }
    add(facts, u"Slices", slices.join(u'\n'));
    add(facts, u"Pods", card.pods.join(u'\n'));
    add(facts, u"Jobs", card.jobs.join(u'\n'));
    add(facts, u"Clock", given(last[Metric::CoreClock], whole, u"%1 MHz"));
    add(facts, u"Remapped rows",
        dotted({given(last[Metric::RemappedCorrectable], whole, u"%1 correctable"),
                given(last[Metric::RemappedUncorrectable], whole, u"%1 uncorrectable")}));
    add(facts, u"Driver", card.driver);
    add(facts, u"PCI address", card.pciAddress);
    add(facts, u"UUID", card.uuid);
    add(facts, u"Serial", card.serial);

    if (device.isPast || device.isUnread())
        return;
    QStringList missing;
    if (card.vendor == Vendor::Nvidia && !device.exportsXids)
        missing << u"Xids (or none yet)"_s;
    if (!last[Metric::EccUncorrected])
        missing << u"ECC errors"_s;
    if (card.vendor != Vendor::Amd && !last[Metric::RemapPending])
        missing << (last[Metric::RemappedUncorrectable] ? u"pending remaps"_s : u"remapped rows"_s);
    add(facts, u"Not exported", missing.join(u", "));
}

void addHost(Facts& facts, const Host& host, Time now)
{
    add(facts, u"CPU",
        dotted({given(host.cpuPercent, format::percent),
                host.load ? u"load "_s + format::number(*host.load, 1) : QString(),
                host.cpuCount > 0 ? format::count(host.cpuCount, u"thread") : QString()}));
    add(facts, u"Host memory",
        host.memoryUsedMib ? memoryText(host.memoryUsedMib, host.memoryTotalMib)
                           : given(host.memoryTotalMib, format::mebibytes, u"%1 in all"));
    if (const auto& disk = host.fullestDisk) {
        add(facts, u"Fullest disk",
            dotted({disk->mountPoint, format::percent(disk->usedPercent),
                    given(disk->availableMib, format::mebibytes, u"%1 free")}));
    }
    if (!host.infiniband.empty()) {
        add(facts, u"InfiniBand",
            u"%1 of %2 active"_s.arg(host.infinibandActive()).arg(format::count(std::ssize(host.infiniband), u"port")));
    }
    if (host.bootTime)
        add(facts, u"Booted", format::age(now - *host.bootTime) + u" ago"_s);
}

void addNode(Facts& facts, const Node& node, Time now)
{
    if (node.host)
        addHost(facts, *node.host, now);
    add(facts, u"Labels", labelsInWords(node.labels));
    for (const ExporterStatus& exporter : node.exporters) {
        const QString state = exporter.error.isEmpty() ? u"every "_s + format::age(exporter.interval) : exporter.error;
        const QString skipped =
            exporter.badLines > 0 ? format::count(exporter.badLines, u"bad line") + u" skipped"_s : QString();
        add(facts, u"Exporter",
            dotted({exporter.name, state,
                    exporter.readAt ? u"read %1 ago"_s.arg(format::age(now - *exporter.readAt)) : QString(), skipped})
                + u'\n' + exporter.address);
    }
}

void addTotals(Facts& facts, const Summary& summary)
{
    if (summary.devices > 0)
        add(facts, u"Reporting",
            u"%1 of %2"_s.arg(whole(summary.reporting), format::count(summary.devices, u"device")));
    if (const auto& hottest = summary.hottest)
        add(facts, u"Hottest",
            dotted({format::celsius(hottest->temperature), hottest->node->placeName(hottest->slot)}));
    add(facts, u"Power", given(summary.power(), format::watts));
    if (const auto utilization = summary.utilization())
        add(facts, u"Utilisation", dotted({format::percent(*utilization), whole(summary.idle) + u" idle"_s}));
}

Details describeDevice(const Node& node, const Device& device, Time now)
{
    Details details{.title = node.placeName(device.slot),
                    .subtitle = device.card->model,
                    .node = node.name,
                    .device = Place{node.name, device.slot}};
    std::ranges::copy_if(node.faults, std::back_inserter(details.faults),
                         [&device](const Fault& fault) { return !fault.slot || fault.slot == device.slot; });
    if (device.isUnread()) {
        add(details.readings, u"State", inWords(device.state));
    } else {
        if (device.state != DeviceState::Reporting)
            add(details.readings, u"State",
                u"%1: these readings are %2 old"_s.arg(inWords(device.state), format::age(now - device.readAt)));
        addReadings(details.readings, device);
    }
    addCard(details.background, device);
    addNode(details.background, node, now);
    return details;
}

Details describeNode(const Node& node, Time now, const ServedDevices& served)
{
    Summary summary;
    QMap<QString, int> models;
    for (const Device& device : node.devices) {
        summary.addDevice(node, device, served.value(node.name).contains(device.slot));
        ++models[device.card->model];
    }
    QStringList makeUp;
    for (const auto [model, count] : models.asKeyValueRange())
        makeUp << u"%1 × %2"_s.arg(QString::number(count), model);

    Details details{.title = node.name, .subtitle = makeUp.join(u", "), .faults = node.faults, .node = node.name};
    for (Fault& fault : details.faults) {
        if (const Device* device = node.deviceAt(fault.slot))
            fault.summary = u"#%1: %2"_s.arg(QString::number(device->index()), fault.summary);
    }
    if (node.state != NodeState::Up) {
        add(details.readings, u"State",
            dotted({inWords(node.state), node.devices.empty() ? QString() : format::age(now - node.since),
                    node.faults.empty() ? node.error : QString()}));
    }
    addTotals(details.readings, summary);
    add(details.background, u"Driver", node.devices.empty() ? QString() : node.devices.front().card->driver);
    addNode(details.background, node, now);
    return details;
}

} // namespace

QString Details::toText() const
{
    QStringList lines{dotted({title, subtitle})};
    for (const Fault& fault : faults)
        lines << u"%1: %2. %3"_s.arg(nameOf(fault.severity), fault.summary, fault.action);
    for (const auto* facts : {&readings, &background}) {
        for (const auto& [label, value] : *facts)
            lines << label + u": "_s + value;
    }
    return lines.join(u'\n');
}

QString inWords(NodeState state)
{
    static const std::array words{u"waiting"_s,    u"answering"_s, u"no answer"_s,
                                  u"no devices"_s, u"stale"_s,     u"not recorded"_s};
    return words[size_t(state)];
}

QString inWords(DeviceState state)
{
    return nameOf(state).replace(u'_', u' ');
}

QString ageOf(const Fault& fault, Time now)
{
    const QString age = fault.ageUnknown && now - fault.since < 1min
                            ? u"age unknown"_s
                            : (fault.ageUnknown ? u"≥ "_s : QString()) + format::age(now - fault.since);
    return dotted({fault.handling == Handling::None ? QString() : nameOf(fault.handling), age});
}

Details describePlace(const Node& node, std::optional<int> slot, Time now, const ServedDevices& served)
{
    const Device* device = node.deviceAt(slot);
    return device ? describeDevice(node, *device, now) : describeNode(node, now, served);
}

void addServers(Details& details, const ServedDevices& served)
{
    const QMap<int, QString> ofNode = served.value(details.node);
    QStringList servers = details.device ? QStringList(ofNode.value(details.device->slot)) : ofNode.values();
    servers.removeDuplicates();
    if (const QString text = servers.join(u", "); !text.isEmpty())
        details.readings.push_back({u"Serves"_s, text});
}

std::optional<Details> describeSelection(const Selection::Cells& cells, const Snapshot& snapshot, Time now,
                                         const ServedDevices& served)
{
    if (cells.isEmpty())
        return std::nullopt;
    Summary summary;
    table::Line last;
    const NodePointer only = cells.size() == 1 ? snapshot.share(cells.begin().key()) : nullptr;
    for (const NodePointer& node : only ? std::span(&only, 1) : std::span(snapshot.nodes)) {
        const auto selected = cells.constFind(node->name);
        if (selected == cells.constEnd())
            continue;
        summary.addNode(*node);
        last.node = node.get();
        for (const Device& device : node->devices) {
            if ((*selected)[device.slot]) {
                summary.addDevice(*node, device, served.value(node->name).contains(device.slot));
                last.device = &device;
            }
        }
        for (const Fault& fault : node->faults) {
            if (!fault.slot || (*selected)[*fault.slot])
                summary.addFault(fault);
        }
    }

    if (!last.node)
        return std::nullopt;
    if (summary.nodes == 1 && summary.devices == 1 && last.device)
        return describeDevice(*last.node, *last.device, now);
    if (summary.nodes == 1 && (summary.devices == 0 || size_t(summary.devices) == last.node->devices.size()))
        return describeNode(*last.node, now, served);

    Details details{.title = format::count(summary.devices, u"device"),
                    .subtitle =
                        u"on "_s + (summary.nodes == 1 ? last.node->name : format::count(summary.nodes, u"node"))};
    addTotals(details.readings, summary);
    add(details.readings, u"Faults",
        dotted({whole(summary.count(Severity::Critical)) + u" critical"_s,
                format::count(summary.count(Severity::Warning), u"warning"),
                format::count(summary.count(Severity::Notice), u"notice")}));
    return details;
}

} // namespace rackglass
