#include "models/faults/fault_rules.h"

#include "models/core/text.h"
#include "models/faults/group_rules.h"
#include "models/faults/node_rules.h"
#include "models/fleet/grouping.h"

namespace rackglass {

namespace {

constexpr size_t maxRememberedModels = 1000;

/// Of what a restart must not forget. It leaves out what changes with every poll, which is saved along with the rest.
size_t digestOf(const NodeMemory& memory)
{
    size_t digest = qHash(memory.bootTime.value_or(Time()).time_since_epoch() / 1min);
    const auto add = [&digest](auto... numbers) { ((digest = (digest * 1'000'003) ^ size_t(numbers)), ...); };
    for (const Fault& fault : memory.faults)
        add(fault.kind, fault.severity, fault.code.value_or(0), fault.slot.value_or(-1), fault.count);
    for (const CardMemory& card : memory.cards) {
        add(card.slot, card.edition, card.resetAt.time_since_epoch().count(), card.portsEverUp, card.portsDown,
            card.eccVolatile.value_or(0.0), card.eccLifetime.has_value(), card.eccLifetime.value_or(0.0));
        for (const auto& repairs : card.repairs)
            add(repairs.has_value(), repairs.value_or(0.0));
        for (const XidCount& xid : card.xids)
            add(xid.code, xid.count);
        // Roughly, and only while a fall would matter.
        if (card.energy && !memory.faults.empty())
            add(4 * std::log2(*card.energy));
    }
    for (const LinkMemory& link : memory.links)
        add(link.isDown, link.timesDowned.value_or(0.0));
    return digest;
}

QString keyOf(const Node& node, const Device& device)
{
    return cardKeyOf(node.name, device.slot, device.card->identity);
}

void noteResets(const DeviceCase& c, Time readBefore)
{
    const bool wasAway = c.device.readAt - readBefore > c.device.freshFor;
    if (const auto energy = c.value(Metric::Energy)) {
        if (std::exchange(c.memory.energy, energy) > *energy * 1.1) {
            c.memory.resetAt = c.device.readAt;
            c.memory.resetAfter = readBefore;
            // After a reboot the gauge starts afresh. One that has answered all along just goes on showing its code.
            std::erase_if(c.memory.xids, [wasAway](XidCount xid) { return wasAway && xid.count == 0; });
            c.memory.eccVolatile = c.memory.eccVolatile ? std::optional(0.0) : std::nullopt;
        }
    }
}

void noteReboot(const Node& node, NodeMemory& memory)
{
    // The kernel works the boot time out from the clock, so it wobbles.
    const auto booted = node.host ? node.host->bootTime : std::nullopt;
    if (!booted || (memory.bootTime && *booted - *memory.bootTime < 5min))
        return;
    if (std::exchange(memory.bootTime, booted)) {
        for (CardMemory& card : memory.cards)
            card.resetAt = std::max(card.resetAt, *booted);
    }
}

Limits withThresholds(Limits limits, const ThresholdValues& thresholds)
{
    const auto operating = thresholds[Threshold::Operating];
    const auto slowdown = thresholds[Threshold::Slowdown];
    limits.slowdown = slowdown ? *slowdown : std::max<double>(limits.slowdown, operating.value_or(0));
    limits.operating = std::min(operating ? *operating : limits.operating, limits.slowdown);
    if (const auto memory = thresholds[Threshold::Memory])
        limits.memory = *memory;
    if (const auto replays = thresholds[Threshold::PcieReplays])
        limits.pcieReplays = *replays;
    return limits;
}

} // namespace

FaultRules::FaultRules(const LimitTable& limits, const XidCatalog& xids, Thresholds thresholds,
                       const Memories& recalled)
    : m_limits(limits)
    , m_xids(xids)
    , m_thresholds(std::move(thresholds))
{
    for (const auto& [name, memory] : recalled.asKeyValueRange()) {
        m_watches[name] = {.memory = *memory, .digest = digestOf(*memory)};
        for (const CardMemory& card : memory->cards)
            m_formerHomes.insert(card.key, name);
    }
}

void FaultRules::judge(Node& node, Time now)
{
    Watch& watch = m_watches[node.name];
    rememberCards(node, watch);
    NodeMemory& memory = watch.memory;
    noteReboot(node, memory);

    node.faults.clear();
    const ThresholdValues thresholds =
        m_thresholds.of(node, memory.cards.empty() ? QString() : memory.cards.front().card->model);
    FaultSheet sheet(memory.faults, node.faults, std::nullopt, !watch.isKnown, now);
    judgeNode(node, thresholds, memory, sheet);

    sheet.keepIf([](const Fault& fault) { return isGroupFault(fault.kind); });
    watch.isKnown |= node.state != NodeState::Pending;

    // All the limits first, because a device is compared with its siblings.
    for (Device& device : node.devices) {
        device.limits = withOwnLimits(limitsOfModel(*device.card), device.lastReadings);
        if (!m_thresholds.rules.empty())
            device.limits = withThresholds(device.limits, m_thresholds.of(node, device.card->model));
    }
    for (Device& device : node.devices) {
        CardMemory& card = *std::ranges::find(memory.cards, device.slot, &CardMemory::slot);
        judgeDevice(node, device, card, watch, now);
        device.resetAt = card.resetAt;
        device.resetAfter = card.resetAfter.value_or(Time());
    }
    // Last, because what a frozen exporter does say is still judged.
    judgeFrozen(node, thresholds, memory, sheet);
    if (std::ranges::any_of(node.devices, [&](const Device& device) { return isLoaded(node, device); }))
        watch.warmth = {};
    else
        watch.warmth.add(node, now);
    node.settleHealth();
    remember(node, watch);
}

void FaultRules::judgeAlone(Node& node, Time then)
{
    judge(node, then);
    m_watches.erase(node.name);
    m_changed.clear();
}

void FaultRules::rememberCards(Node& node, Watch& watch)
{
    NodeMemory& memory = watch.memory;
    for (Device& device : node.devices) {
        const Card& card = *device.card;
        watch.trends.resize(std::max(watch.trends.size(), size_t(device.slot) + 1));
        auto known = std::ranges::lower_bound(memory.cards, device.slot, {}, &CardMemory::slot);
        if (known == memory.cards.end() || known->slot != device.slot)
            known = memory.cards.insert(known, {.slot = device.slot});
        if (!known->card || isReplacement(card, *known->card)) {
            *known = {.slot = device.slot, .key = keyOf(node, device), .edition = known->edition + 1};
            watch.trends[size_t(device.slot)].reset();
            std::erase_if(memory.faults, [&device](const Fault& fault) { return fault.slot == device.slot; });
            adopt(*known, node.name, memory);
        } else if (known->card != device.card
                   && (known->card->driver != card.driver || known->card->index != card.index)) {
            ++known->edition;
        }
        // A reply that failed to read the card's identity must not make us forget it.
        if (!known->card || !card.identity.isEmpty() || known->card->identity.isEmpty())
            known->card = device.card;
        known->tag = known->tag ? known->tag : tagOf(known->key);
        device.cardKey = known->key;
        device.cardTag = *known->tag;
    }
    if (node.showsAllItHas()) {
        std::erase_if(memory.cards, [&node](const CardMemory& card) { return !node.deviceAt(card.slot); });
        std::erase_if(memory.faults, [&node](const Fault& fault) { return fault.slot && !node.deviceAt(*fault.slot); });
    }
}

/// A card whose node has been renamed, or that was moved while we were not running, brings its past along.
void FaultRules::adopt(CardMemory& card, const QString& node, NodeMemory& memory)
{
    const QString home = m_formerHomes.take(card.key);
    if (home.isEmpty() || home == node || m_watches.at(home).isKnown)
        return;
    NodeMemory& former = m_watches.at(home).memory;
    const auto known = std::ranges::find(former.cards, card.key, &CardMemory::key);
    if (known == former.cards.end())
        return;
    const int slot = card.slot;
    card = *known;
    const int formerSlot = std::exchange(card.slot, slot);
    for (Fault fault : former.faults) {
        if (std::exchange(fault.slot, slot) == formerSlot)
            memory.faults.push_back(std::move(fault));
    }
    std::erase_if(former.faults, [formerSlot](const Fault& fault) { return fault.slot == formerSlot; });
    former.cards.erase(known);
    m_changed.insert(home, std::make_shared<NodeMemory>(former));
}

void FaultRules::judgeDevice(Node& node, Device& device, CardMemory& memory, Watch& watch, Time now)
{
    std::optional<CardTrends>& trends = watch.trends[size_t(device.slot)];
    const bool isRead = device.state == DeviceState::Reporting;
    const bool isAfterGap =
        !trends || (isRead && device.readAt - memory.readAt > std::max<Duration>(device.freshFor, 2min));
    FaultSheet sheet(watch.memory.faults, node.faults, device.slot, isAfterGap, now);
    const ThresholdValues thresholds = m_thresholds.of(node, device.card->model);

    if (!isRead) {

        const auto expected = thresholds[Threshold::ExpectedDevices];
        const auto present =
            std::ssize(node.devices) - std::ranges::count(node.devices, DeviceState::Vanished, &Device::state);
        const bool isVanished = device.state == DeviceState::Vanished && node.state != NodeState::NoDevices;
        sheet.keepIf(
            [isVanished](const Fault& fault) { return fault.kind != FaultKind::DeviceMissing || !isVanished; });
        // When they all go at once, the node's fault says so once.
        if (isVanished && (device.isLost || !expected || present < *expected)) {
            sheet.raise(
                {.kind = FaultKind::DeviceMissing,
                 .severity = Severity::Critical,
                 .summary = device.isLost ? u"The driver has lost it"_s : u"No longer reported by its exporter"_s,
                 .action = u"Look for the cause in the kernel log; a card that has left the bus needs a reboot"_s},
                0);
        }
        return;
    }

    if (isAfterGap)
        trends.emplace();
    // Readings that are the same after a gap may have changed in between.
    if (isAfterGap && !std::ranges::contains(watch.memory.faults, FaultKind::ExporterFrozen, &Fault::kind))
        memory.changedAt = device.readAt;
    const Time readBefore = std::exchange(memory.readAt, device.readAt);
    DeviceCase c{node, device, thresholds, memory, *trends, sheet, readBefore != device.readAt};
    noteResets(c, readBefore);
    judgeXids(c, m_xids);
    if (device.isBlank) {
        sheet.raise(FaultKind::NoReadings, Severity::Warning, u"Listed by its exporter, but with no valid reading"_s,
                    u"Check the device with the vendor's tool on the node, and read the kernel log"_s);
    }
    judgeMemory(c);
    judgeVendorHealth(c);
    judgeLinks(c);
    // No load excuses the slowdown temperature.
    if (!isLoaded(node, device) || c.value(Metric::Temperature) >= device.limits.slowdown) {
        judgeHeat(c);
        judgeAgainstSiblings(c);
        return;
    }
    using enum FaultKind;
    for (const FaultKind kind : {Temperature, MemoryTemperature, Slowdown, HotterThanSiblings, SlowerThanSiblings})
        sheet.keep(kind);
    trends->hardwareSlowdown = trends->thermalSlowdown = trends->hotter = trends->slower = {};
}

bool FaultRules::isLoaded(const Node& node, const Device& device) const
{
    return !m_loadedCards.isEmpty()
           && m_loadedCards.contains(loadKeyOf(node.name, device.index(), device.card->identity));
}

void FaultRules::remember(const Node& node, Watch& watch)
{
    NodeMemory& memory = watch.memory;
    // Until a node shows its devices, their faults are neither shown nor forgotten.
    std::erase_if(memory.faults, [&node](const Fault& fault) { return !fault.slot || node.deviceAt(*fault.slot); });
    memory.faults.insert(memory.faults.end(), node.faults.begin(), node.faults.end());
    if (const size_t digest = digestOf(memory); std::exchange(watch.digest, digest) != digest)
        m_changed.insert(node.name, std::make_shared<NodeMemory>(memory));
}

void FaultRules::judgeGroups(Snapshot& snapshot)
{
    const Grouping grouping = Grouping::usualFor(snapshot);
    std::map<QString, std::vector<GroupMember>> groups;
    std::vector<std::vector<Fault>> found(snapshot.nodes.size());
    for (size_t i = 0; i < snapshot.nodes.size(); ++i) {
        const Node& node = *snapshot.nodes[i];
        Watch& watch = m_watches[node.name];
        const QString model = node.devices.empty() ? QString() : node.devices.front().card->model;
        groups[grouping.groupOf(node)].push_back(
            {node, watch.warmth, watch.memory, double(*m_thresholds.of(node, model)[Threshold::RackRise]),
             FaultSheet(node.faults, found[i], std::nullopt, !std::exchange(watch.isCompared, true), snapshot.time)});
    }
    for (auto& [name, members] : groups)
        judgeGroup(grouping.isNone() ? u"the cluster"_s
                   : name.isEmpty()  ? u"its group"_s
                                     : grouping.title() + u' ' + name,
                   members);

    const auto isOfGroup = [](const Fault& fault) { return isGroupFault(fault.kind); };
    for (size_t i = 0; i < snapshot.nodes.size(); ++i) {
        if (found[i].empty() && std::ranges::none_of(snapshot.nodes[i]->faults, isOfGroup))
            continue;
        auto node = std::make_shared<Node>(*snapshot.nodes[i]);
        std::erase_if(node->faults, isOfGroup);
        node->faults.insert(node->faults.end(), found[i].begin(), found[i].end());
        node->settleHealth();
        remember(*node, m_watches[node->name]);
        snapshot.nodes[i] = std::move(node);
    }
}

Memories FaultRules::takeChangedMemories()
{
    return std::exchange(m_changed, {});
}

const Limits& FaultRules::limitsOfModel(const Card& card)
{
    // A node's cards are mostly of one model, and so are its neighbours'.
    if (m_lastModel && m_lastModel->first.first == card.vendor && m_lastModel->first.second == card.model)
        return m_lastModel->second;
    if (m_limitsByModel.size() > maxRememberedModels)
        m_limitsByModel.clear();
    const auto [entry, isNew] = m_limitsByModel.try_emplace({card.vendor, card.model});
    if (isNew)
        entry->second = m_limits.ofModel(card.vendor, card.model);
    m_lastModel = &*entry;
    return entry->second;
}

} // namespace rackglass
