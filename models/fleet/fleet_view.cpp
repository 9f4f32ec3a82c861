#include "models/fleet/fleet_view.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <bitset>
#include <set>

namespace rackglass {
namespace {

/// A node that the filter lets through, and which of its slots.
struct Admitted
{
    const Node* node = nullptr;
    std::bitset<maxDevicesPerNode> slotsShown;
};

Cell cellOf(const Device& device, Layer layer)
{
    const auto value = lastValue(device, layer);
    Cell cell{.state = stateOfCell(device.state, value.has_value()), .health = device.health};
    if (value)
        cell.value = float(*value);
    return cell;
}

CellState stateWithoutDevices(NodeState state)
{
    switch (state) {
    case NodeState::Unrecorded:
    case NodeState::Pending: return CellState::Waiting;
    case NodeState::Down: return CellState::NoAnswer;
    case NodeState::Stale: return CellState::Stale;
    default: return CellState::NotExported;
    }
}

class ViewBuilder
{
public:
    ViewBuilder(FleetView& view, const ViewOptions& options)
        : m_view(view)
        , m_options(options)
    {
        if (!view.snapshot->isPast)
            view.served = options.served;
    }

    void admit(const Node& node)
    {
        m_view.total.addNode(node);
        for (const Fault& fault : node.faults) {
            if (isFirstOfItsIncident(fault, m_counted))
                m_view.total.addFault(fault);
        }

        const bool nodeFits = m_options.filter.admitsNode(node);
        Admitted admitted{.node = &node};
        // Reading 100,000 devices from memory is most of the work, so without a filter they are read only for their
        // cells.
        if (!m_view.isFiltered)
            admitted.slotsShown.set();
        for (const Device& device : m_view.isFiltered ? std::span(node.devices) : std::span<const Device>()) {
            m_view.total.addDevice(node, device);
            notePower(device);
            admitted.slotsShown[device.slot] = nodeFits && m_options.filter.admitsDevice(node, &device);
        }
        for (const Device& device : m_options.tableOrder ? std::span(node.devices) : std::span<const Device>()) {
            if (!m_view.isFiltered || admitted.slotsShown[device.slot])
                m_view.lines.push_back({&node, &device});
        }
        m_devices += node.devices.size();
        const bool showsAlone = node.devices.empty() && nodeFits && m_options.filter.admitsDevice(node, nullptr);
        if (showsAlone && m_options.tableOrder)
            m_view.lines.push_back({&node, nullptr});
        if (showsAlone || admitted.slotsShown.any())
            m_groups[m_view.grouping.groupOf(node)].push_back(admitted);
        m_widestNode = std::max(m_widestNode, int(node.devices.size()));
    }

    void finish()
    {
        QStringList names = m_groups.keys();
        std::ranges::sort(names, [](const QString& a, const QString& b) {
            return a.isEmpty() || b.isEmpty() ? b.isEmpty() && !a.isEmpty() : naturalLess(a, b);
        });
        m_view.cells.reserve(m_devices);
        m_view.rows.reserve(size_t(m_view.total.nodes));
        for (const QString& name : std::as_const(names))
            addGroup(name, m_groups[name]);

        if (!m_view.isFiltered) {
            const auto faults = m_view.total.faults;
            m_view.total = m_view.summary;
            m_view.total.faults = faults;
        }
        // An incident can span groups.
        m_view.summary.faults = {};
        for (const Finding& finding : m_view.findings)
            m_view.summary.addFault(*finding.fault);
        m_view.scale = scaleOf(m_view.layer, m_highestPower);
        // Nodes are first reached at slightly different times, which says nothing about what they had by then.
        std::ranges::stable_sort(m_view.findings, std::greater(), [](const Finding& finding) {
            return std::pair(finding.fault->severity, finding.fault->ageUnknown ? Time() : finding.fault->since);
        });
        if (m_options.tableOrder)
            table::sort(m_view.lines, *m_options.tableOrder);
    }

private:
    /// Faults come worst first. A silenced node's counts apart from the others of its incident.
    bool isFirstOfItsIncident(const Fault& fault, std::set<std::pair<IncidentId, bool>>& seen) const
    {
        const bool folds = m_view.snapshot->incidents || m_view.snapshot->isPast;
        return !folds || fault.incident == 0
               || seen.emplace(fault.incident, fault.handling == Handling::Silenced).second;
    }

    void notePower(const Device& device)
    {
        m_highestPower =
            std::max(m_highestPower, device.limits.power.value_or(device.lastReadings[Metric::Power].value_or(0)));
    }

    void addGroup(const QString& name, const std::vector<Admitted>& members)
    {
        FleetView::Group group{.name = name, .firstRow = int(m_view.rows.size()), .rowCount = int(members.size())};
        if (name.isEmpty())
            group.name = m_view.grouping.isNone() ? u"All nodes"_s : u"no "_s + m_view.grouping.title();
        for (const Admitted& member : members) {
            if (!member.node->devices.empty())
                group.columns = std::max(group.columns, member.node->devices.back().slot + 1);
        }
        // Guess the commonest width for nodes not yet heard from, so that the map holds still as they come in.
        constexpr int usualDevices = 8;
        if (group.columns == 0)
            group.columns = m_widestNode > 0 ? std::min(m_widestNode, usualDevices) : usualDevices;

        m_countedInGroup.clear();
        for (const Admitted& member : members)
            addRow(group, member);
        m_view.summary.merge(group.summary);
        m_view.groups.push_back(std::move(group));
    }

    void addRow(FleetView::Group& group, const Admitted& member)
    {
        const Node& node = *member.node;
        const size_t first = m_view.cells.size();
        const bool isBand = node.devices.empty() || (node.state == NodeState::Down && !m_view.isFiltered);
        m_view.rows.push_back({&node, int(m_view.groups.size()), int(first), node.ownHealth(), isBand});
        m_view.cells.resize(first + size_t(group.columns),
                            isBand ? Cell{.state = stateWithoutDevices(node.state)} : Cell());
        if (node.name.size() > m_view.longestName.size())
            m_view.longestName = node.name;

        group.summary.addNode(node);
        const auto served = m_view.served.constFind(node.name);
        for (const Device& device : node.devices) {
            Cell& cell = m_view.cells[first + size_t(device.slot)];
            if (member.slotsShown[device.slot]) {
                notePower(device);
                cell = cellOf(device, m_view.layer);
                cell.isServed = served != m_view.served.constEnd() && served->contains(device.slot);
                group.summary.addDevice(node, device, cell.isServed);
            } else {
                cell.state = CellState::FilteredOut;
            }
        }
        for (const Fault& fault : node.faults) {
            if (fault.slot && !member.slotsShown[*fault.slot])
                continue;
            if (isFirstOfItsIncident(fault, m_countedInGroup))
                group.summary.addFault(fault);
            if (isFirstOfItsIncident(fault, m_listed)) {
                const auto& incidents = m_view.snapshot->incidents;
                m_view.findings.push_back({&node, &fault, incidents ? incidents->find(fault.incident).get() : nullptr});
            }
        }
    }

    FleetView& m_view;
    const ViewOptions& m_options;
    QHash<QString, std::vector<Admitted>> m_groups;
    std::set<std::pair<IncidentId, bool>> m_counted, m_countedInGroup, m_listed;
    size_t m_devices = 0;
    double m_highestPower = 0;
    int m_widestNode = 0;
};

} // namespace

CellState stateOfCell(DeviceState state, bool hasValue)
{
    switch (state) {
    case DeviceState::Reporting: return hasValue ? CellState::Value : CellState::NotExported;
    case DeviceState::Stale: return CellState::Stale;
    case DeviceState::NoAnswer: return CellState::NoAnswer;
    case DeviceState::Vanished: break;
    }
    return CellState::Vanished;
}

QString FleetView::whyNoFindings() const
{
    if (total.nodes == 0)
        return {};
    if (const int hidden = total.alarms() + total.count(Severity::Notice))
        return u"The filter hides %1 from this list."_s.arg(format::number(hidden));
    if (!snapshot->caveat.isEmpty())
        return u"Faults may be missing. %1"_s.arg(snapshot->caveat);
    if (snapshot->isPast && total.devices == 0)
        return u"Nothing was recorded at this time."_s;
    if (total.nodesPending > 0)
        return u"Waiting for %1…"_s.arg(format::count(total.nodesPending, u"node"));
    if (total.unknown > 0)
        return u"No fault is known, but there is no present reading from %1."_s.arg(
            format::count(total.unknown, u"device"));
    if (total.nodesUp < total.nodes)
        return u"No fault is known, but there is no present reading from %1."_s.arg(
            format::count(total.nodes - total.nodesUp, u"node"));
    return u"No faults on %1."_s.arg(format::count(total.devices, u"device"));
}

QString Finding::summary() const
{
    if (incident && incident->isShared())
        return incident->summary();
    return fault->kind == FaultKind::Xid && fault->count > 1
               ? u"%1 × %2"_s.arg(fault->summary, format::number(double(fault->count)))
               : fault->summary;
}

QString Finding::id() const
{
    QStringList parts{node->name};
    if (fault->slot)
        parts << QString::number(*fault->slot);
    parts << nameOf(fault->kind);
    if (fault->code)
        parts << QString::number(*fault->code);
    return parts.join(u'/');
}

ViewPointer FleetView::build(SnapshotPointer snapshot, const ViewOptions& options)
{
    auto view = std::make_shared<FleetView>();
    view->snapshot = std::move(snapshot);
    view->layer = options.layer;
    view->grouping = options.grouping ? *options.grouping : Grouping::usualFor(*view->snapshot);
    view->isFiltered = !options.filter.isEmpty();
    if (const auto checked = options.filter.checkLabels(*view->snapshot); !checked)
        view->filterError = checked.error();

    ViewBuilder builder(*view, options);
    for (const NodePointer& node : view->snapshot->nodes)
        builder.admit(*node);
    builder.finish();
    return view;
}

std::optional<int> FleetView::rowOf(const QString& nodeName) const
{
    const auto found = std::ranges::find(rows, snapshot->find(nodeName), &Row::node);
    return found == rows.end() ? std::nullopt : std::optional(int(found - rows.begin()));
}

} // namespace rackglass
