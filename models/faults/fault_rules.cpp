#include "models/faults/fault_rules.h"

#include "models/core/text.h"
#include "models/faults/device_rules.h"

namespace rackglass {
namespace {

constexpr size_t maxRememberedModels = 1000;

std::vector<Fault> faultsOfExporters(const Node& node)
{
    const bool losesDevices =
        std::ranges::find(node.devices, DeviceState::NoAnswer, &Device::state) != node.devices.end();
    std::vector<Fault> faults;
    for (const ExporterStatus& exporter : node.exporters) {
        const auto name = [&exporter] {
            return u"%1 on port %2"_s.arg(exporter.name.isEmpty() ? u"The exporter"_s : exporter.name,
                                          QString::number(exporter.port));
        };
        if (exporter.state == ExporterState::Busy) {
            faults.push_back({.kind = FaultKind::ExporterBusy,
                              .severity = Severity::Warning,
                              .summary = name() + u" is alive, but turns every request away (HTTP 429)"_s,
                              .action = u"Find what else polls it, and make that poll less often"_s,
                              .code = exporter.port});
        } else if (exporter.state >= ExporterState::Empty && node.state == NodeState::Up) {
            faults.push_back({.kind = FaultKind::ExporterDown,
                              .severity = losesDevices ? Severity::Critical : Severity::Warning,
                              .summary = u"%1: %2"_s.arg(name(), exporter.error),
                              .action = u"Check that exporter's service; the node's other exporters still answer"_s,
                              .code = exporter.port});
        }
    }
    return faults;
}

bool isBadReply(const QString& error)
{
    return error.startsWith(u"HTTP") || error.startsWith(u"the reply");
}

QString adviceForOutage(const QString& error)
{
    if (error.contains(u"HTTP 401") || error.contains(u"HTTP 403"))
        return u"Check the credentials given for this cluster"_s;
    if (error.contains(u"certificate") || error.contains(u"TLS") || error.contains(u"CA file"))
        return u"Check the exporter's certificate, and the CA and client certificate given for this cluster"_s;
    if (error.contains(u"host name") || error.contains(u"name lookup"))
        return u"Check the node's name and this machine's name service"_s;
    if (error.startsWith(u"HTTP 5"))
        return u"Read the exporter's log on the node"_s;
    if (isBadReply(error))
        return u"Check that the target is the exporter's port and path"_s;
    return u"Check that the node is up and its exporter is running"_s;
}

std::vector<Fault> faultsOfNode(const Node& node)
{
    const auto only = [](FaultKind kind, Severity severity, const QString& summary, const QString& action) {
        return std::vector<Fault>{{.kind = kind, .severity = severity, .summary = summary, .action = action}};
    };
    if (node.isBadTarget) {
        return only(FaultKind::BadTarget, Severity::Warning, u"Not a valid target: "_s + node.error,
                    u"Correct it in the list of nodes; until then it is not watched"_s);
    }
    if (node.state == NodeState::Down)
        return only(FaultKind::NodeDown, Severity::Critical,
                    (isBadReply(node.error) ? u"Bad reply: "_s : u"No answer: "_s) + node.error,
                    adviceForOutage(node.error));
    if (node.state == NodeState::NoDevices && node.devices.empty()) {
        return only(FaultKind::NoDevices, Severity::Warning, u"No devices found: "_s + node.error,
                    u"Check that the node's GPU or Gaudi exporter is running and can reach the driver"_s);
    }
    if (node.state == NodeState::NoDevices) {
        return only(FaultKind::NoDevices, Severity::Critical, u"All its devices have vanished: "_s + node.error,
                    u"Check the driver in the kernel log, then restart the exporter"_s);
    }
    std::vector<Fault> faults = faultsOfExporters(node);
    // A card that was lost before we started leaves only this trace, but so does an exporter told to skip one.
    if (!node.devices.empty() && node.devices.back().slot >= std::ssize(node.devices)) {
        int gap = 0;
        while (node.deviceAt(gap))
            ++gap;
        faults.push_back({.kind = FaultKind::DeviceMissing,
                          .severity = Severity::Notice,
                          .summary = u"Its devices' numbers skip #%1"_s.arg(gap),
                          .action = u"If it should have that device, look for the cause in the kernel log"_s});
    }
    return faults;
}

void setStart(Fault& fault, std::span<const Fault> before, bool isFirstContact, Time now)
{
    const auto same = std::ranges::find_if(before, [&fault](const Fault& other) { return fault.isSameAs(other); });
    fault.since = same == before.end() ? now : same->since;
    fault.ageUnknown = same == before.end() ? isFirstContact : same->ageUnknown;
}

} // namespace

FaultRules::FaultRules(const LimitTable& limits, const XidCatalog& xids)
    : m_limits(limits)
    , m_xids(xids)
{
}

void FaultRules::judge(Node& node, const Node* before, Time now)
{
    node.faults = faultsOfNode(node);
    for (Fault& fault : node.faults) {
        setStart(fault, before ? std::span(before->faults) : std::span<const Fault>(),
                 !before || before->state == NodeState::Pending, now);
    }
    for (Device& device : node.devices)
        judgeDevice(node, device, before, now);
    std::ranges::stable_sort(node.faults, std::greater(), &Fault::severity);
}

void FaultRules::judgeDevice(Node& node, Device& device, const Node* before, Time now)
{
    const Device* previous = before ? before->deviceAt(device.slot) : nullptr;
    if (previous && isReplacement(*device.card, *previous->card))
        previous = nullptr;
    std::vector<Fault> earlier;
    if (previous) {
        std::ranges::copy_if(before->faults, std::back_inserter(earlier),
                             [&device](const Fault& fault) { return fault.slot == device.slot; });
    }

    device.limits = withOwnLimits(limitsOfModel(*device.card), device.lastReadings);
    const bool isRead = device.state == DeviceState::Reporting && device.hasAnyReading();
    device.health = isRead ? Health::Ok : Health::Unknown;
    for (Fault& fault : faultsOf(device, earlier, m_xids)) {
        // When they all go at once, the node's fault says so once.
        if (fault.kind == FaultKind::DeviceMissing && node.state == NodeState::NoDevices)
            continue;
        fault.slot = device.slot;
        setStart(fault, earlier, !previous, now);
        device.health = std::max(device.health, healthWith(fault.severity));
        node.faults.push_back(std::move(fault));
    }
}

const Limits& FaultRules::limitsOfModel(const Card& card)
{
    if (m_limitsByModel.size() > maxRememberedModels)
        m_limitsByModel.clear();
    const auto [entry, isNew] = m_limitsByModel.try_emplace({card.vendor, card.model});
    if (isNew)
        entry->second = m_limits.ofModel(card.vendor, card.model);
    return entry->second;
}

} // namespace rackglass
