#include "models/telemetry/node_assembler.h"

#include "models/core/text.h"

namespace rackglass {
namespace {

NodeState stateFrom(const std::vector<Device>& devices)
{
    switch (std::ranges::min_element(devices, {}, &Device::state)->state) {
    case DeviceState::Reporting: return NodeState::Up;
    case DeviceState::Stale: return NodeState::Stale;
    case DeviceState::NoAnswer: return NodeState::Down;
    case DeviceState::Vanished: break;
    }
    return NodeState::NoDevices;
}

} // namespace

NodeAssembler::NodeAssembler(QString name, Labels labels)
    : m_name(std::move(name))
    , m_labels(std::move(labels))
{
}

Node NodeAssembler::assemble(Time now)
{
    Node node{.name = m_name, .labels = m_labels, .devices = m_slots.update(m_exporters, now), .reach = reach()};
    for (const Exporter* exporter : m_exporters) {
        if (!exporter->isExpected())
            continue;
        node.exporters.push_back(exporter->status(now));
        if (!node.host && node.exporters.back().state == ExporterState::Answering && !exporter->isStale(now))
            node.host = exporter->scrape().host;
    }

    node.state = node.devices.empty() ? stateWithoutDevices(now) : stateFrom(node.devices);
    // A lost device keeps its own state, but a node that has since fallen silent is down.
    const auto failed = [](const ExporterStatus& status) { return status.state == ExporterState::Failed; };
    if (node.state == NodeState::NoDevices && !node.devices.empty() && std::ranges::all_of(node.exporters, failed))
        node.state = NodeState::Down;
    if (node.state != NodeState::Up)
        explain(node, now);

    if (std::exchange(m_state, node.state) != node.state || !m_since)
        m_since = now;
    node.since = *m_since;
    return node;
}

Reach NodeAssembler::reach() const
{
    const bool isFound = std::ranges::any_of(m_exporters, &Exporter::isExpected);
    Reach all;
    for (const Exporter* exporter : m_exporters) {
        const Reach& one = exporter->reach();
        all.contactAt = std::max(all.contactAt, one.contactAt);
        // A firewall's silence on a guessed port means nothing once the exporters are known.
        if (isFound && !exporter->isExpected())
            continue;
        all.missingSince = std::max(all.missingSince, one.missingSince);
        if (one.silenceAt)
            all.silenceAt = std::min(all.silenceAt.value_or(*one.silenceAt), *one.silenceAt);
        all.hasNoRoute |= one.hasNoRoute;
        all.cut = all.cut.isEmpty() ? one.cut : all.cut;
    }
    return all;
}

NodeState NodeAssembler::stateWithoutDevices(Time now) const
{
    bool answers = false;
    bool listedFailed = false;
    bool busy = false;
    for (const Exporter* exporter : m_exporters) {
        switch (exporter->state(now)) {
        case ExporterState::Waiting: return NodeState::Pending;
        case ExporterState::Busy:
        case ExporterState::Blocked: busy = true; break;
        case ExporterState::Failed: listedFailed |= exporter->isExpected() && !exporter->isHostOnly(); break;
        case ExporterState::Answering:
        case ExporterState::Empty: answers = true; break;
        }
    }
    if (busy)
        return NodeState::Stale;
    return answers && !listedFailed ? NodeState::NoDevices : NodeState::Down;
}

void NodeAssembler::explain(Node& node, Time now) const
{
    // Each cause once, with its ports: five refused guesses are one refusal.
    struct Cause
    {
        QString error;
        Outage outage;
        QStringList ports;
    };
    std::vector<Cause> causes;
    size_t considered = 0;
    for (const Exporter* exporter : m_exporters) {
        if (!node.devices.empty() && exporter->scrape().devices.empty())
            continue;
        ++considered;
        const ExporterStatus status = exporter->status(now);
        if (status.error.isEmpty())
            continue;
        auto cause = std::ranges::find(causes, status.error, &Cause::error);
        if (cause == causes.end())
            cause = causes.insert(causes.end(), {status.error, status.outage, {}});
        cause->ports << QString::number(status.port);
    }

    if (causes.empty()) {
        if (node.state == NodeState::NoDevices)
            node.error = node.host ? u"only host figures are exported"_s : u"no device is reported"_s;
        else if (node.state == NodeState::Stale)
            node.error = u"its readings are out of date"_s;
        return;
    }
    // One 401 says more than four refusals.
    std::ranges::stable_sort(causes, {},
                             [](const Cause& cause) { return std::pair(-int(cause.outage), cause.ports.size()); });
    QStringList parts;
    for (const auto& [error, outage, ports] : causes) {
        const QString where = (ports.size() == 1 ? u" (port %1)"_s : u" (ports %1)"_s).arg(ports.join(u", "));
        parts << (considered == 1 || error == node.reach.cut ? error : error + where);
    }
    node.error = parts.join(u"; ");
    node.outage = causes.front().outage;
}

} // namespace rackglass
