#include "models/prometheus/relayed_fleet.h"

#include "models/core/text.h"
#include "models/fleet/inventory.h"

#include <QRegularExpression>
#include <QSet>

namespace rackglass::prometheus {

RelayedFleet::RelayedFleet(const Dialects& dialects, std::string nodeLabel, QString serverName, Memories recalled)
    : m_context{dialects}
    , m_nodeLabel(std::move(nodeLabel))
    , m_serverName(std::move(serverName))
    , m_recalled(std::move(recalled))
{
    // They are there from the start, so that their incidents stay open even if the server does not answer.
    m_recalled.remove(m_serverName);
    for (const QString& name : m_recalled.isEmpty() ? QStringList(m_serverName) : m_recalled.keys()) {
        entryNamed(name).isRecalled = true;
        recallSplit(name);
    }
}

/// One of two machines with the same name could otherwise pass, while it is down, for a failing replica of the other.
void RelayedFleet::recallSplit(const QString& name)
{
    static const QRegularExpression mark(uR"([( ](\w+)=)"_s);
    const std::string instance = name.section(u" ("_s, 0, 0).toStdString();
    const auto [host, port] = Endpoint::of(instance);
    if (name == m_serverName)
        return;
    if (port > 0)
        m_splits[std::string(host)].insert("instance");
    for (const QRegularExpressionMatch& match : mark.globalMatch(name))
        m_splits[std::string(host)].insert(match.captured(1).toStdString());
}

RelayedFleet::Entry& RelayedFleet::entryNamed(const QString& name)
{
    Entry& entry = m_nodes[name];
    if (!entry.node)
        entry.node = std::make_unique<RelayedNode>(name, m_recalled.value(name), m_context);
    return entry;
}

void RelayedFleet::drop(const QString& name)
{
    if (const auto dropped = m_nodes.extract(name); dropped && dropped.mapped().isShown)
        m_removed << name;
    m_directory.remove(name);
}

QString RelayedFleet::nameOf(const Target& target, std::string_view baseName) const
{
    const auto split = m_splits.find(baseName);
    if (split == m_splits.end())
        return printable(baseName);
    QStringList marks;
    for (const auto& [label, value] : target.labels) {
        if (label != "instance" && split->second.contains(label))
            marks << printable(label) + u'=' + printable(value);
    }
    const QString name = printable(split->second.contains("instance") ? target.instance : baseName);
    return marks.isEmpty() ? name : u"%1 (%2)"_s.arg(name, marks.join(u' '));
}

/// Notes a label that tells the two apart. Returns whether there is a new one.
bool RelayedFleet::addSplit(const Target& target, std::string_view baseName, const Target& rival)
{
    TextSet labels;
    for (const auto& [label, value] : target.labels) {
        const auto theirs = rival.labels.find(label);
        if ((theirs == rival.labels.end() || theirs->second != value) && !label.contains("replica"))
            labels.insert(label);
    }
    // One is enough, and it should be one that the node's other exporters have too.
    const auto usual = std::ranges::find_if(
        labels, [](const std::string& label) { return label == "instance" || label == "cluster"; });
    const auto chosen = usual != labels.end() ? usual : labels.begin();
    return chosen != labels.end() && m_splits[std::string(baseName)].insert(*chosen).second;
}

void RelayedFleet::record(Target& target, std::string_view baseName, const Feed::Samples& samples,
                          const Feed::Reading& reading, Time now)
{
    const QString name = nameOf(target, baseName);
    RelayedNode& node = *entryNamed(name).node;
    // Until its series came it went by its address, and an address can pass to another node.
    if (target.node && target.node != &node)
        target.node->remove(target);
    if (!target.isCompared && reading.time && target.feed.showsDevices()) {
        target.isCompared = true;
        const bool isContested =
            node.isLive(now) && now - *reading.time < (2 * target.feed.interval().value_or(1min)) + m_context.delay;
        const auto scrape = isContested
                                ? ScrapeReader(m_context.dialects).read(target.feed.replyAt(samples, *reading.time))
                                : failure({});
        if (const Target* rival = scrape ? node.rivalOf(*scrape, now) : nullptr;
            rival && addSplit(target, baseName, *rival)) {
            for (Target* each : node.targets())
                each->isCompared = false;
            target.isCompared = false;
            drop(name);
            m_isRenamed = true;
            return;
        }
    }
    if (!target.node)
        node.add(target);
    node.record(target, samples, reading);
}

void RelayedFleet::cut(const QString& cause, Time now)
{
    for (auto& [name, entry] : m_nodes)
        entry.node->cut(cause, now);
}

void RelayedFleet::settle(const Roster& roster, const QString& caveat, const QString& whyEmpty, Time now)
{
    const bool isEmpty = std::ranges::none_of(m_nodes, [](const auto& entry) { return entry.second.node->isHeard(); });
    if (isEmpty) {
        if (std::ranges::none_of(m_nodes, [](const auto& entry) { return entry.second.isRecalled; }))
            entryNamed(m_serverName).isRecalled = true;
        // A verdict takes two in a row, and this one needs no second look.
        cut(whyEmpty, now);
        cut(whyEmpty, now);
        return;
    }

    if (const auto server = m_nodes.find(m_serverName); server != m_nodes.end() && !server->second.node->isHeard())
        drop(m_serverName);
    if (caveat.isEmpty())
        forgetGone(roster.census(), now);
    for (auto& [name, entry] : m_nodes) {
        if (entry.isRecalled || entry.node->isHeard()) {
            entry.node->judgeSilence(roster.newest(), caveat, now);
            updateAddress(name, *entry.node, roster);
        }
    }
    findDoubles(now);
}

/// A node is missed for a day. Of one that is only recalled, the server knows whether that day is over.
void RelayedFleet::forgetGone(const Census& census, Time now)
{
    const auto isHeard = [this](const QString& name) {
        const auto known = m_nodes.find(name);
        return known != m_nodes.end() && known->second.node->isHeard();
    };
    QSet<QString> recent;
    for (const std::string& value : m_settledAt                 ? TextSet()
                                    : m_nodeLabel == "instance" ? census.deviceInstances
                                                                : census.nodes) {
        const std::string_view host = Endpoint::of(value).host;
        const QString mark = m_splits.contains(host) ? u" ("_s : QString();
        recent << printable(host) + mark;
        if (mark.isEmpty() && !isHeard(printable(host)) && !isHeard(printable(value)))
            m_departed << printable(host);
        if (host != value)
            recent << printable(value) << printable(value) + mark;
    }
    QStringList gone;
    for (const auto& [name, entry] : m_nodes) {
        const RelayedNode& node = *entry.node;
        const bool isMissed = m_settledAt ? now - *m_settledAt < Census::memory
                                          : census.isUnlisted || recent.contains(name)
                                                || recent.contains(name.section(u" ("_s, 0, 0) + u" ("_s);
        const bool isOver = node.isHeard()     ? now - node.seenAt() > Census::memory || node.isPhantom(now)
                            : entry.isRecalled ? !isMissed
                                               : node.targets().empty();
        if (isOver)
            gone << name;
    }
    for (const QString& name : std::as_const(gone))
        drop(name);
    m_settledAt = m_settledAt.value_or(now);
}

void RelayedFleet::updateAddress(const QString& name, const RelayedNode& node, const Roster& roster)
{
    NodeAddress address = node.address(m_nodeLabel);
    for (const Target* target : node.targets()) {
        const auto split = m_splits.find(roster.baseNameOf(*target));
        for (const auto& [label, value] :
             split == m_splits.end() || !target->isOfDevices ? RawLabels() : target->labels) {
            if (split->second.contains(label))
                address.others.emplace(label, value);
        }
    }
    if (const auto known = m_directory.value(name); !known || *known != address)
        m_directory.insert(name, std::make_shared<NodeAddress>(std::move(address)));
}

/// A pod comes back at another address, and an exporter can be scraped under two. A card is shown once all the same.
void RelayedFleet::findDoubles(Time now)
{
    std::vector<std::pair<std::tuple<bool, bool, Time>, Entry*>> claims;
    claims.reserve(m_nodes.size());
    for (auto& [name, entry] : m_nodes) {
        // Of two that are live, the one on screen stays, unless it has stopped while the other went on.
        const bool isLive = entry.node->isLive(now) && !entry.node->isOverdue(now);
        claims.emplace_back(std::tuple(isLive, isLive && entry.isShown, isLive ? Time() : entry.node->seenAt()),
                            &entry);
    }
    std::ranges::stable_sort(claims, std::greater(), &decltype(claims)::value_type::first);
    QHash<QString, Entry*> taken;
    taken.reserve(8 * std::ssize(claims));
    for (const auto& [rank, entry] : claims) {
        const QStringList cards = entry->node->identities();
        // A card or two may have been moved out of a dead node, which is still dead.
        const auto elsewhere =
            std::ranges::count_if(cards, [&taken](const QString& card) { return taken.contains(card); });
        entry->isDouble = 2 * elsewhere > cards.size();
        for (const QString& card : cards) {
            Entry* heir = taken.value(card);
            if (!entry->isDouble) {
                taken.insert(card, entry);
            } else if (heir && entry->isShown && !heir->isShown) {
                heir->node->inherit(*entry->node, now);
                break;
            }
        }
    }
}

bool RelayedFleet::isOverdue(Time now) const
{
    return std::ranges::any_of(
        m_nodes, [now](const auto& entry) { return entry.second.isShown && entry.second.node->isOverdue(now); });
}

Source::Changes RelayedFleet::takeChanges(Time now)
{
    Source::Changes changes{.removed = std::exchange(m_removed, {})};
    for (auto& [name, entry] : m_nodes) {
        const bool isShown = !entry.isDouble && (entry.isRecalled || entry.node->isHeard());
        const bool wasShown = std::exchange(entry.isShown, isShown);
        if (wasShown && !isShown)
            changes.removed << name;
        if (isShown && !wasShown) {
            entry.node->noteChange();
            changes.removed.removeAll(name);
        }
        if (auto node = isShown ? entry.node->takeChange(now) : std::nullopt)
            changes.nodes.push_back(std::move(*node));
    }
    return changes;
}

} // namespace rackglass::prometheus
