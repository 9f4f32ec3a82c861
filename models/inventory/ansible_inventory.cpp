#include "models/inventory/ansible_inventory.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/inventory.h"

#include <QRegularExpression>

namespace rackglass {

namespace {

/// A host is mentioned once for each of its groups.
constexpr qsizetype mostMentions = 10L * maxTargets;
constexpr qsizetype mostGroupsOfHost = 100;

/// Only these are kept, since any other may be a secret.
AnsibleInventory::Variables wantedOf(AnsibleInventory::Variables variables)
{
    static const QStringList wanted =
        u"ansible_host ansible_user ansible_port rack row room pod zone site datacenter cluster partition role"_s.split(
            u' ');
    AnsibleInventory::Variables kept;
    for (const auto [name, value] : variables.asKeyValueRange()) {
        if (const QString key = name.toLower().replace(u"ansible_ssh_"_s, u"ansible_"_s); wanted.contains(key))
            kept.insert(key, value);
    }
    return kept;
}

/// "01", "16" and a stride, or two letters.
Result<QStringList> membersOf(const QRegularExpressionMatch& range)
{
    const QString first = range.captured(1).isEmpty() ? u"0"_s : range.captured(1);
    const QString last = range.captured(2);
    const bool isOfLetters = first.size() == 1 && last.size() == 1 && first[0].isLetter() && last[0].isLetter();
    bool hasFirst = true;
    bool hasLast = true;
    const qint64 from = isOfLetters ? first[0].unicode() : first.toInt(&hasFirst);
    const qint64 to = isOfLetters ? last[0].unicode() : last.toInt(&hasLast);
    const int stride = range.hasCaptured(3) ? range.captured(3).toInt() : 1;
    if (!hasFirst || !hasLast || to < from || stride < 1)
        return failure(u"a range runs from a number or a letter up to another, as in [01:16]"_s);
    QStringList members;
    for (qint64 each = from; each <= to && members.size() <= maxTargets; each += stride)
        members << (isOfLetters ? QString(QChar(char16_t(each)))
                                : QString::number(each).rightJustified(first.size(), u'0'));
    return members;
}

/// It stops at one more than maxTargets.
Result<QStringList> namesIn(const QString& pattern)
{
    static const QRegularExpression range(uR"(\[(\w*):(\w+)(?::(\d+))?\])"_s);
    if (pattern.size() > 300)
        return failure(u"it is too long for a host's name"_s);
    QStringList names{QString()};
    qsizetype done = 0;
    for (const QRegularExpressionMatch& each : range.globalMatch(pattern)) {
        const auto members = membersOf(each);
        if (!members)
            return members;
        QStringList longer;
        for (const QString& start : std::as_const(names)) {
            for (qsizetype i = 0; i < members->size() && longer.size() <= maxTargets; ++i)
                longer << start + pattern.sliced(done, each.capturedStart() - done) + members->at(i);
        }
        names = longer;
        done = each.capturedEnd();
    }
    for (QString& name : names)
        name += pattern.sliced(done);
    return names;
}

} // namespace

void AnsibleInventory::addHosts(const QString& group, const QString& pattern, const Variables& variables, int line)
{
    // What follows may be a password.
    static const QRegularExpression end(uR"([\s,=])"_s);
    if (const qsizetype length = pattern.indexOf(end); length >= 0) {
        addProblem(pattern.first(length), u"a host's name is one word"_s, line);
        return;
    }
    const auto names = m_refusal.isEmpty() ? namesIn(pattern) : QStringList();
    if (!names) {
        addProblem(pattern, names.error(), line);
        return;
    }
    const Variables wanted = wantedOf(variables);
    for (const QString& each : *names) {
        static const QRegularExpression withPort(uR"(\A(?|\[(.*)\]|([^:]*)):(\d+)\z)"_s);
        const auto split = withPort.match(each);
        const QString name = (split.hasMatch() ? split.captured(1) : each).toLower();
        const size_t place = m_places.value(name, m_hosts.size());
        m_places.insert(name, place);
        Host& host = place < m_hosts.size() ? m_hosts[place] : m_hosts.emplace_back(Host{name, line});
        if (split.hasMatch())
            host.variables.insert(u"ansible_port"_s, split.captured(2));
        host.variables.insert(wanted);
        if (host.groups.size() < mostGroupsOfHost && !host.groups.contains(group))
            host.groups << group;
    }
    m_mentions += names->size();
    if (m_refusal.isEmpty() && (m_hosts.size() > maxTargets || m_mentions > mostMentions))
        m_refusal = u"line %1: %2 makes too many targets: the limit is %3"_s.arg(
            QString::number(line), printable(pattern), format::number(maxTargets));
}

void AnsibleInventory::addVariables(const QString& group, const Variables& variables)
{
    m_groups[group].variables.insert(wantedOf(variables));
}

void AnsibleInventory::addChild(const QString& parent, const QString& child)
{
    if (QStringList& parents = m_groups[child].parents; parents.size() < mostGroupsOfHost && !parents.contains(parent))
        parents << parent;
}

QStringList AnsibleInventory::lineageOf(const QStringList& groups) const
{
    QStringList lineage = groups;
    for (qsizetype i = 0; i < std::min(lineage.size(), mostGroupsOfHost); ++i) {
        lineage += m_groups.value(lineage[i]).parents;
        lineage.removeDuplicates();
    }
    // As in Ansible, a deeper group counts for more, and of two as deep the later by name.
    QHash<QString, int> depths;
    for (int round = 0; round < 8; ++round) {
        for (const QString& group : std::as_const(lineage)) {
            for (const QString& parent : m_groups.value(group).parents)
                depths[group] =
                    parent == u"all" ? depths.value(group) : std::max(depths.value(group), depths.value(parent) + 1);
        }
    }
    std::ranges::sort(lineage, std::greater(),
                      [&depths](const QString& group) { return std::pair(depths.value(group), group); });
    lineage.removeAll(u"all"_s);
    return lineage << u"all"_s;
}

Result<NodeList> AnsibleInventory::list() const
{
    if (!m_refusal.isEmpty())
        return failure(m_refusal);
    NodeList list = m_problems;
    QHash<QStringList, Variables> inherited;
    for (const Host& host : m_hosts) {
        if (!inherited.contains(host.groups)) {
            Variables& merged = inherited[host.groups];
            QStringList lineage = lineageOf(host.groups);
            for (qsizetype i = lineage.size() - 1; i >= 0; --i)
                merged.insert(m_groups.value(lineage[i]).variables);
            lineage.removeIf([](const QString& group) { return group == u"all" || group == u"ungrouped"; });
            const auto first = std::ranges::find_first_of(host.groups, lineage);
            lineage.sort();
            merged.insert({{u"group"_s, first == host.groups.end() ? QString() : *first},
                           {u"groups"_s, lineage.size() > 1 ? lineage.join(u',') : QString()}});
        }
        Labels labels = inherited[host.groups];
        labels.insert(host.variables);
        const QString address = labels.take(u"ansible_host"_s);
        labels.insert(
            {{u"ssh_user"_s, labels.take(u"ansible_user"_s)}, {u"ssh_port"_s, labels.take(u"ansible_port"_s)}});
        labels.removeIf([](Labels::iterator each) { return each.value().isEmpty(); });
        if (!address.isEmpty())
            labels.insert(u"name"_s, host.name);
        const bool isTemplate = address.contains(u"{{");
        list.push_back(
            {host.line,
             {address.isEmpty() || isTemplate ? host.name : address},
             labels,
             isTemplate
                 ? u"its ansible_host is a template. Use the output of ansible-inventory --list, with real addresses"_s
                 : QString()});
    }
    return list;
}

} // namespace rackglass
