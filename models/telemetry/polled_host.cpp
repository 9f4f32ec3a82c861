#include "models/telemetry/polled_host.h"

#include "models/core/text.h"

#include <QSet>

namespace rackglass {
namespace {

/// What an exporter's boards could be recognised by elsewhere. Those that share a key still have to be compared.
QStringList boardKeys(const Exporter& exporter)
{
    QStringList keys;
    for (const Device& device : exporter.scrape().devices)
        keys << device.card->identity << device.card->pciAddress;
    keys.removeAll(QString());
    return keys;
}

bool shareABoard(const Exporter& a, const Exporter& b)
{
    return std::ranges::any_of(a.scrape().devices, [&b](const Device& mine) {
        return std::ranges::any_of(b.scrape().devices,
                                   [&mine](const Device& theirs) { return isSameBoard(*mine.card, *theirs.card); });
    });
}

} // namespace

PolledHost::PolledHost(const InventoryEntry& entry, const Dialects& dialects, const PollSettings& settings)
    : m_name(entry.name)
    , m_labels(entry.labels)
    , m_urlLabels(entry.urls.size() > 1 ? entry.urlLabels : QHash<QUrl, Labels>())
    , m_canSplit(!entry.isNamed && entry.urls.size() > 1)
{
    m_exporters.reserve(size_t(entry.urls.size()) + (size_t(entry.bareHosts.size()) * dialects.all().size()));
    for (const QUrl& url : entry.urls)
        m_exporters.emplace_back(url, Exporter::Origin::Listed, dialects, settings);

    for (const QString& host : entry.bareHosts) {
        QUrl url(u"http://host/metrics"_s);
        url.setHost(host);
        for (const Dialect& dialect : dialects.all()) {
            url.setPort(dialect.port);
            const bool covered = std::ranges::any_of(m_exporters, [&url](const Exporter& other) {
                return other.url().port() == url.port() && other.url().host() == url.host();
            });
            if (dialect.port != 0 && !covered)
                m_exporters.emplace_back(url, Exporter::Origin::Guessed, dialects, settings);
        }
    }
    m_isPlaced.resize(m_exporters.size());
    m_nodeOfExporter.resize(m_exporters.size());
}

void PolledHost::noteChange(size_t exporter)
{
    m_changedExporters.push_back(exporter);
    if (!m_exporters[exporter].readAt())
        return;
    const bool showsDevices = !m_exporters[exporter].scrape().devices.empty();
    m_hasDevices |= showsDevices;
    // Its first good reply shows where it belongs.
    if (m_canSplit && !m_isPlaced[exporter])
        m_needsRegrouping = m_isPlaced[exporter] = true;
}

void PolledHost::takeChanges(Source::Changes& changes, const Memories& recalled, Time now)
{
    std::vector<bool> changed(m_nodes.size());
    if (std::exchange(m_needsRegrouping, false)) {
        regroup(changes.removed, recalled);
        changed.assign(m_nodes.size(), true);
    }
    for (const size_t exporter : m_changedExporters)
        changed[m_nodeOfExporter[exporter]] = true;
    m_changedExporters.clear();
    for (size_t i = 0; i < m_nodes.size(); ++i) {
        if (changed[i])
            changes.nodes.push_back(m_nodes[i].assemble(now));
    }
}

std::vector<PolledHost::Group> PolledHost::groupExporters() const
{
    std::vector<Group> groups;
    Group unplaced;
    QHash<QString, size_t> groupOfKey;
    // Forwarded ports are odd ones. A silent exporter among usual ports alone belongs with the others.
    const bool isAllUsual = std::ranges::all_of(m_exporters, &Exporter::isOnUsualPort);
    for (const Exporter& exporter : m_exporters) {
        if (!m_canSplit || exporter.isHostOnly() || (!exporter.readAt() && (isAllUsual || !exporter.isExpected()))) {
            unplaced.push_back(&exporter);
            continue;
        }
        const QStringList keys = boardKeys(exporter);
        const auto shared = std::ranges::find_if(keys, [&](const QString& key) {
            return groupOfKey.contains(key) && shareABoard(exporter, *groups[groupOfKey.value(key)].front());
        });
        const size_t group = shared == keys.end() ? groups.size() : groupOfKey.value(*shared);
        groups.resize(std::max(groups.size(), group + 1));
        groups[group].push_back(&exporter);
        for (const QString& key : keys)
            groupOfKey.insert(key, group);
    }

    // Host figures go to the node that they must belong to. Among several, we cannot tell.
    const auto showsDevices = [](const Group& group) { return !group.front()->scrape().devices.empty(); };
    auto home = groups.size() == 1 ? groups.begin() : groups.end();
    if (std::ranges::count_if(groups, showsDevices) == 1)
        home = std::ranges::find_if(groups, showsDevices);
    if (home != groups.end())
        home->insert(home->end(), unplaced.begin(), unplaced.end());
    else if (!unplaced.empty())
        groups.push_back(unplaced);
    return groups;
}

QStringList PolledHost::namesFor(const std::vector<Group>& groups) const
{
    if (groups.size() == 1)
        return {m_name};
    QStringList names;
    QHash<QString, int> uses;
    for (const Group& group : groups) {
        const QUrl& url = group.front()->url();
        const QString name = printable(url.adjusted(QUrl::RemoveUserInfo).authority()
                                       + (url.path() == u"/metrics" ? QString() : url.path()));
        // Targets can differ in their query alone, which is never shown.
        const int use = ++uses[name];
        names << (use == 1 ? name : u"%1 (%2)"_s.arg(name, QString::number(use)));
    }
    return names;
}

void PolledHost::regroup(QStringList& removed, const Memories& recalled)
{
    const std::vector<Group> groups = groupExporters();
    const QStringList names = namesFor(groups);
    std::vector<NodeAssembler> before = std::exchange(m_nodes, {});
    std::unordered_map<const Exporter*, NodeAssembler*> nodeLedBy;
    const QSet<QString> kept(names.begin(), names.end());
    for (NodeAssembler& node : before) {
        nodeLedBy[node.exporters().front()] = &node;
        if (!kept.contains(node.name()))
            removed << node.name();
    }

    for (size_t i = 0; i < groups.size(); ++i) {
        const auto old = nodeLedBy.find(groups[i].front());
        m_nodes.push_back(old == nodeLedBy.end() ? NodeAssembler({}, m_labels) : std::move(*old->second));
        m_nodes.back().setName(names[qsizetype(i)]);
        Labels own;
        for (const Exporter* exporter : groups[i])
            own.insert(m_urlLabels.value(exporter->url()));
        m_nodes.back().setLabels(groups.size() > 1 && !own.isEmpty() ? own : m_labels);
        m_nodes.back().setExporters(groups[i]);
        if (const auto memory = recalled.value(names[qsizetype(i)]))
            m_nodes.back().recall(*memory);
        for (const Exporter* exporter : groups[i])
            m_nodeOfExporter[size_t(exporter - m_exporters.data())] = i;
    }
}

} // namespace rackglass
