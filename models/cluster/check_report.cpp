#include "models/cluster/check_report.h"

#include "models/core/format.h"
#include "models/core/json.h"
#include "models/fleet/device_json.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

Json hostJson(const Host& host)
{
    Json json{{"cpu_count", host.cpuCount > 0 ? Json(host.cpuCount) : Json()},
              {"load", numberOrNull(host.load)},
              {"memory_used_mib", numberOrNull(host.memoryUsedMib)},
              {"memory_total_mib", numberOrNull(host.memoryTotalMib)},
              {"fullest_disk", nullptr},
              {"infiniband_ports", host.infiniband.size()},
              {"infiniband_active", host.infinibandActive()},
              {"boot_time", host.bootTime ? Json(host.bootTime->time_since_epoch() / 1s) : Json()}};
    if (const auto& disk = host.fullestDisk) {
        json["fullest_disk"] = {{"mount_point", disk->mountPoint},
                                {"used_pct", numberOrNull(disk->usedPercent)},
                                {"available_mib", numberOrNull(disk->availableMib)}};
    }
    return json;
}

Json nodeJson(const Node& node)
{
    Json devices = Json::array();
    for (const Device& device : node.devices)
        devices.push_back(deviceJson(device));
    Json exporters = Json::array();
    for (const ExporterStatus& exporter : node.exporters) {
        exporters.push_back({{"name", textOrNull(exporter.name)},
                             {"url", exporter.address},
                             {"state", exporter.state},
                             {"error", textOrNull(exporter.error)},
                             {"bad_lines", exporter.badLines}});
    }
    return {{"name", node.name},
            {"state", node.state},
            {"error", textOrNull(node.error)},
            {"labels", labelsJson(node.labels)},
            {"devices", std::move(devices)},
            {"host", node.host ? hostJson(*node.host) : Json()},
            {"exporters", std::move(exporters)}};
}

Json faultJson(const Finding& finding)
{
    const Fault& fault = *finding.fault;
    const Device* device = finding.node->deviceAt(fault.slot);
    return {{"id", finding.id()},
            {"node", finding.node->name},
            {"device", device ? Json(device->index()) : Json()},
            {"device_uuid", device ? textOrNull(device->card->uuid) : Json()},
            {"kind", fault.kind},
            {"code", fault.code},
            {"severity", fault.severity},
            {"summary", fault.summary},
            {"action", fault.action},
            {"state", fault.handling},
            {"incident", fault.incident ? Json(std::to_string(fault.incident)) : Json()}};
}

QString standingOf(const Fault& fault)
{
    const QString text = format::dotted({fault.incident ? u"incident %1"_s.arg(fault.incident) : QString(),
                                         fault.handling == Handling::None ? QString() : nameOf(fault.handling)});
    return text.isEmpty() ? text : u" (%1)"_s.arg(text);
}

QString headline(const FleetView& view)
{
    static const std::array words{u"OK"_s, u"WARNING"_s, u"CRITICAL"_s, u"UNKNOWN"_s};
    const Summary& total = view.total;
    QStringList parts;
    if (const int count = total.count(Severity::Critical))
        parts << format::number(count) + u" critical"_s;
    for (const Severity severity : {Severity::Warning, Severity::Notice}) {
        if (const int count = total.count(severity))
            parts << format::count(count, nameOf(severity));
    }
    return u"%1: %2; %3 on %4 of %5"_s.arg(
        words[size_t(verdictOn(view))], parts.isEmpty() ? u"no faults"_s : parts.join(u", "),
        format::count(total.reporting, u"device"), format::number(total.nodesUp), format::count(total.nodes, u"node"));
}

} // namespace

Verdict verdictOn(const FleetView& view)
{
    const auto answered = [](const NodePointer& node) {
        const auto isFrozen = [](const Fault& fault) { return fault.kind == FaultKind::ExporterFrozen; };
        return node->state == NodeState::Up || node->state == NodeState::NoDevices
               || (node->state == NodeState::Stale && std::ranges::any_of(node->faults, isFrozen));
    };
    if (std::ranges::none_of(view.snapshot->nodes, answered))
        return Verdict::CouldNotCheck;
    if (view.total.count(Severity::Critical) > 0)
        return Verdict::Critical;
    return view.total.count(Severity::Warning) > 0 || !view.snapshot->caveat.isEmpty() ? Verdict::Warning
                                                                                       : Verdict::Fine;
}

QString whyNotChecked(const FleetView& view, const ClusterConfig& config)
{
    const Node& first = *view.snapshot->nodes.front();
    const QString others =
        view.total.nodes > 1 ? u" (and %1 more)"_s.arg(format::number(view.total.nodes - 1)) : QString();
    if (!first.reach.cut.isEmpty())
        return u"No node could be read, because of the "_s + first.reach.cut;
    const QString hint = mayNeedSsh(config, *view.snapshot)
                             ? u". Behind a jump host, add --via HOST; without exporters, --ssh"_s
                             : QString();
    return u"No node could be read. %1: %2%3%4"_s.arg(first.name, first.error, others, hint);
}

bool mayNeedSsh(const ClusterConfig& config, const Snapshot& snapshot)
{
    const auto isUnheard = [](const NodePointer& node) {
        return node->state == NodeState::Down && node->devices.empty() && node->outage <= Outage::NameUnknown;
    };
    return !config.isSimulated && !config.prometheus.isUsed() && !config.ssh.isAgentless && config.ssh.via.isEmpty()
           && !snapshot.nodes.empty() && std::ranges::all_of(snapshot.nodes, isUnheard);
}

QString reportAsText(const FleetView& view, bool isSimulated)
{
    constexpr qsizetype widestPlace = 32;
    qsizetype width = 0;
    for (const Finding& finding : view.findings)
        width = std::max(width, std::min(finding.place().size(), widestPlace));

    QString text = headline(view) + (isSimulated ? u" (simulated)\n"_s : u"\n"_s);
    if (!view.snapshot->caveat.isEmpty())
        text += u"Nodes or readings may be missing. %1\n"_s.arg(view.snapshot->caveat);
    for (const Finding& finding : view.findings) {
        const QString start = nameOf(finding.fault->severity).leftJustified(10) + finding.place().leftJustified(width);
        text += u"%1  %2\n%3  Next: %4\n"_s.arg(start, finding.fault->summary + standingOf(*finding.fault),
                                                QString(start.size(), u' '), finding.fault->action);
    }
    for (const NodePointer& node : view.snapshot->nodes) {
        for (const ExporterStatus& exporter : node->exporters) {
            if (exporter.badLines > 0)
                text += u"%1: %2 skipped from %3\n"_s.arg(node->name, format::count(exporter.badLines, u"bad line"),
                                                          exporter.address);
        }
    }
    return text;
}

std::string reportAsJson(const FleetView& view, bool isSimulated)
{
    // A line for each node and fault: grep works on it, and only one of them is in memory as a tree.
    std::string text = std::string("{\"simulated\": ") + (isSimulated ? "true" : "false");
    text += ", \"partial\": " + textOrNull(view.snapshot->caveat).dump();
    const auto addList = [&text](const char* key, const auto& items, auto toJson) {
        text += std::string(",\n \"") + key + "\": [";
        for (const auto& item : items)
            text += (&item == items.data() ? "\n  " : ",\n  ") + toJson(item).dump();
        text += "\n ]";
    };
    addList("nodes", view.snapshot->nodes, [](const NodePointer& node) { return nodeJson(*node); });
    addList("faults", view.findings, faultJson);
    return text + "}\n";
}

} // namespace rackglass
