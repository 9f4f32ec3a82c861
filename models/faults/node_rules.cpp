#include "models/faults/node_rules.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <bit>

namespace rackglass {

namespace {

void judgeExporters(const Node& node, FaultSheet& sheet)
{
    const bool losesDevices = std::ranges::contains(node.devices, DeviceState::NoAnswer, &Device::state);
    for (const ExporterStatus& exporter : node.exporters) {
        const auto name = [&exporter] {
            const QString known = exporter.name.isEmpty() ? u"The exporter"_s : exporter.name;
            return exporter.port == 0 ? known : u"%1 on port %2"_s.arg(known, QString::number(exporter.port));
        };
        if (exporter.state == ExporterState::Blocked) {
            sheet.keepIf([&exporter](const Fault& fault) {
                return fault.kind == FaultKind::ExporterDown && fault.code == exporter.port;
            });
        } else if (exporter.state == ExporterState::Busy) {
            sheet.raise({.kind = FaultKind::ExporterBusy,
                         .severity = Severity::Warning,
                         .summary = name() + u" is alive, but turns every request away (HTTP 429)"_s,
                         .action = u"Find what else polls it, and make that poll less often"_s,
                         .code = exporter.port});
        } else if (exporter.state >= ExporterState::Empty && node.state == NodeState::Up) {
            sheet.raise({.kind = FaultKind::ExporterDown,
                         .severity = losesDevices ? Severity::Critical : Severity::Warning,
                         .summary = u"%1: %2"_s.arg(name(), exporter.error),
                         .action = u"Check that exporter's service; the node's other exporters still answer"_s,
                         .code = exporter.port});
        } else if (exporter.state != ExporterState::Answering) {
            sheet.keepIf([&exporter](const Fault& fault) {
                return (fault.kind == FaultKind::ExporterDown || fault.kind == FaultKind::ExporterBusy)
                       && fault.code == exporter.port;
            });
        }
    }
}

bool isBadReply(Outage outage)
{
    return outage == Outage::BadReply || outage == Outage::ServerError || outage == Outage::Credentials;
}

QString adviceForOutage(Outage outage)
{
    switch (outage) {
    case Outage::Credentials: return u"Check the credentials given for this cluster"_s;
    case Outage::Tls:
        return u"Check the exporter's certificate, and the CA and client certificate given for this cluster"_s;
    case Outage::NameUnknown: return u"Check the node's name and this machine's name service"_s;
    case Outage::ServerError: return u"Read the exporter's log on the node"_s;
    case Outage::BadReply: return u"Check that the target is the exporter's port and path"_s;
    case Outage::NoAnswer: break;
    }
    return u"Check that the node is up and its exporter is running"_s;
}

void judgeDeviceCount(const Node& node, const ThresholdValues& thresholds, FaultSheet& sheet)
{
    const auto isWaiting = [](const ExporterStatus& exporter) { return exporter.state == ExporterState::Waiting; };
    if (node.devices.empty() || std::ranges::any_of(node.exporters, isWaiting)) {
        sheet.keep(FaultKind::DeviceMissing);
    } else if (const auto expected = thresholds[Threshold::ExpectedDevices]) {
        // Those that were seen to go have faults of their own.
        if (const qsizetype known = std::ssize(node.devices); known < *expected) {
            const qsizetype present = known - std::ranges::count(node.devices, DeviceState::Vanished, &Device::state);
            sheet.raise(FaultKind::DeviceMissing, Severity::Critical,
                        u"It has %1, and should have %2"_s.arg(format::count(present, u"device")).arg(*expected),
                        u"Look for the cause in the kernel log; a card that has left the bus needs a reboot"_s);
        }
    } else if (node.devices.back().slot >= std::ssize(node.devices)) {
        // A card that was lost before we started leaves only this trace, but so does an exporter told to skip one.
        int gap = 0;
        while (node.deviceAt(gap))
            ++gap;
        sheet.raise(FaultKind::DeviceMissing, Severity::Notice, u"Its devices' numbers skip #%1"_s.arg(gap),
                    u"If it should have that device, look for the cause in the kernel log"_s);
    }
}

void judgeInfiniband(const Node& node, NodeMemory& memory, FaultSheet& sheet)
{
    constexpr FaultKind kind = FaultKind::LinkDown;
    if (!node.host || node.host->infiniband.empty()) {
        sheet.keep(kind);
        return;
    }
    for (const Host::Link& link : node.host->infiniband) {
        if (link.isUp && !link.name.isEmpty() && !std::ranges::contains(memory.links, link.name, &LinkMemory::name))
            memory.links.push_back({link.name});
    }
    QStringList down;
    QStringList flapped;
    qint64 events = 0;
    for (LinkMemory& known : memory.links) {
        const auto link = std::ranges::find(node.host->infiniband, known.name, &Host::Link::name);
        const bool isListed = link != node.host->infiniband.end();
        const bool wasDown = std::exchange(known.isDown, !isListed || !link->isUp);
        const auto timesBefore = std::exchange(known.timesDowned, isListed ? link->timesDowned : std::nullopt);
        if (known.isDown)
            down << known.name;
        else if (!wasDown && timesBefore && known.timesDowned > timesBefore)
            flapped << known.name;
        known.hasFlapped = flapped.contains(known.name) || (known.hasFlapped && down.isEmpty() && sheet.before(kind));
        events += known.isDown && !wasDown ? 1 : 0;
    }
    const auto raise = [&](const QString& summary) {
        sheet.raise({.kind = kind,
                     .severity = Severity::Warning,
                     .summary = summary,
                     .action = u"Check the cable and the switch port; ibstat shows the link's state"_s},
                    events + flapped.size());
    };
    if (!down.isEmpty())
        raise(u"InfiniBand was up and is down on %1"_s.arg(format::someOf(down)));
    else if (!flapped.isEmpty())
        raise(u"InfiniBand went down and came back on %1"_s.arg(format::someOf(flapped)));
    else if (std::ranges::any_of(memory.links, &LinkMemory::hasFlapped))
        sheet.keepFor(kind, 15min);
}

quint64 fingerprintOf(const Device& device)
{
    quint64 print = 0;
    for (const Metric metric : {Metric::Temperature, Metric::Power, Metric::Utilization, Metric::Energy})
        print = (std::rotl(print, 13) ^ std::bit_cast<quint64>(device.lastReadings[metric].value_or(-1)))
                * 0x9e3779b97f4a7c15;
    return print;
}

/// An idle device can show the same whole watts for hours, but its energy counter cannot stand still.
bool mustChange(const Device& device)
{
    return device.reading(Metric::Power) && (device.reading(Metric::Energy) || device.reading(Metric::Utilization) > 0);
}

} // namespace

void judgeNode(const Node& node, const ThresholdValues& thresholds, NodeMemory& memory, FaultSheet& sheet)
{
    if (node.isBadTarget) {
        sheet.raise(FaultKind::BadTarget, Severity::Warning, u"Not a valid target: "_s + node.error,
                    u"Correct it in the list of nodes; until then it is not watched"_s);
        return;
    }
    const auto blocked = std::ranges::find(node.exporters, ExporterState::Blocked, &ExporterStatus::state);
    if (!node.reach.cut.isEmpty() && node.state == NodeState::Stale) {
        const bool isRelayed = blocked != node.exporters.end() && blocked->isRelayed;
        sheet.raise(FaultKind::ClusterUnreachable, Severity::Warning,
                    u"Not watched, because of the "_s + node.reach.cut,
                    isRelayed ? blocked->advice : u"Check the jump host, and this machine's way to it"_s);
    } else if (blocked != node.exporters.end() && node.reach.cut.isEmpty()) {
        sheet.raise(blocked->isRelayed ? FaultKind::NotScraped : FaultKind::NotSignedIn, Severity::Warning,
                    u"Not watched: "_s + blocked->error, blocked->advice);
    }
    if (node.state == NodeState::Pending) {
        sheet.keepIf(
            [](const Fault& fault) { return fault.kind == FaultKind::NodeDown || fault.kind == FaultKind::NoDevices; });
    } else if (node.state == NodeState::Down) {
        sheet.raise(FaultKind::NodeDown, Severity::Critical,
                    (isBadReply(node.outage) ? Fault::badReply.toString() + u": "_s : u"No answer: "_s) + node.error,
                    node.exporters.empty() || node.exporters.front().advice.isEmpty() ? adviceForOutage(node.outage)
                                                                                      : node.exporters.front().advice);
    } else if (node.state == NodeState::NoDevices && memory.cards.empty() && !thresholds[Threshold::ExpectedDevices]) {
        sheet.raise(
            FaultKind::NoDevices, Severity::Warning, u"No devices found: "_s + node.error,
            u"Check that the node's exporter, or over SSH the vendor's tool, is there and can reach the driver"_s);
    } else if (node.state == NodeState::NoDevices) {
        sheet.raise(FaultKind::NoDevices, Severity::Critical, u"All its devices have vanished: "_s + node.error,
                    u"Check the driver in the kernel log, then restart the exporter"_s);
    }
    judgeExporters(node, sheet);
    judgeDeviceCount(node, thresholds, sheet);
    judgeInfiniband(node, memory, sheet);
}

void judgeFrozen(Node& node, const ThresholdValues& thresholds, NodeMemory& memory, FaultSheet& sheet)
{
    const std::chrono::seconds limit(*thresholds[Threshold::Frozen]);
    const auto memoryOf = [&memory](const Device& device) -> CardMemory& {
        return *std::ranges::find(memory.cards, device.slot, &CardMemory::slot);
    };
    bool isRead = false;
    const Device* suspect = nullptr;
    for (const Device& device : node.devices) {
        if (device.state != DeviceState::Reporting)
            continue;
        isRead = true;
        CardMemory& card = memoryOf(device);
        if (const quint64 print = fingerprintOf(device); std::exchange(card.fingerprint, print) != print)
            card.changedAt = device.readAt;
        if (device.readAt - card.changedAt >= limit && mustChange(device))
            suspect = &device;
    }
    if (!isRead)
        sheet.keep(FaultKind::ExporterFrozen);
    if (!suspect)
        return;

    const auto isAlike = [name = suspect->card->exporter](const Device& device) {
        return device.state == DeviceState::Reporting && device.card->exporter == name;
    };
    Time changedAt;
    for (const Device& device : node.devices)
        changedAt = std::max(changedAt, isAlike(device) ? memoryOf(device).changedAt : Time());
    if (suspect->readAt - changedAt < limit)
        return;
    sheet.raise(FaultKind::ExporterFrozen, Severity::Warning,
                u"%1 answers, but its readings have stopped changing"_s.arg(suspect->card->exporter),
                u"Restart the exporter. If the vendor's tool hangs on the node too, reboot it"_s);
    for (Device& device : node.devices) {
        if (isAlike(device)) {
            device.state = DeviceState::Stale;
            device.readAt = changedAt;
        }
    }
    if (!std::ranges::contains(node.devices, DeviceState::Reporting, &Device::state)) {
        node.state = NodeState::Stale;
        node.since = changedAt;
        node.error = u"its readings have stopped changing"_s;
    }
}

} // namespace rackglass
