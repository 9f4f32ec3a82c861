#pragma once

#include "models/core/result.h"
#include "models/fleet/node_list.h"

#include <QHash>

namespace rackglass {

/// The groups, hosts and variables of an Ansible inventory, in either of its formats.
class AnsibleInventory
{
public:
    using Variables = QMap<QString, QString>;

    /// `pattern` may hold Ansible's ranges and an SSH port: gpu[01:16]:2222.
    void addHosts(const QString& group, const QString& pattern, const Variables& variables, int line);
    void addVariables(const QString& group, const Variables& variables);
    void addChild(const QString& parent, const QString& child);
    void addProblem(const QString& text, const QString& problem, int line)
    {
        m_problems.push_back({line, {text}, {}, problem});
    }

    Result<NodeList> list() const;

private:
    struct Group
    {
        QStringList parents;
        Variables variables;
    };

    struct Host
    {
        QString name;
        int line = 0;
        QStringList groups;
        Variables variables;
    };

    /// Those groups and all above them, the nearest first.
    QStringList lineageOf(const QStringList& groups) const;

    QHash<QString, Group> m_groups;
    std::vector<Host> m_hosts;
    QHash<QString, size_t> m_places;
    NodeList m_problems;
    qsizetype m_mentions = 0;
    QString m_refusal;
};

} // namespace rackglass
