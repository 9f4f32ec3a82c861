#include "models/inventory/ansible_ini.h"

#include "models/core/text.h"
#include "models/inventory/ansible_inventory.h"

#include <QRegularExpression>

namespace rackglass {

namespace {

/// Takes the NAME=VALUE settings out of the line.
AnsibleInventory::Variables takeSettings(QString& line)
{
    static const QRegularExpression setting(
        uR"re((?:^|\s)(\w++)\s*+=\s*+(?|"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(\{\{.*?\}\}\S*+)|(\S*+)))re"_s);
    AnsibleInventory::Variables variables;
    for (const QRegularExpressionMatch& each : setting.globalMatch(line))
        variables.insert(each.captured(1), each.captured(2));
    line = line.remove(setting).trimmed();
    return variables;
}

} // namespace

Result<NodeList> ansibleIniList(const QStringList& lines)
{
    static const QRegularExpression comment(
        uR"re(("[^"]*+"|'[^']*+')(*SKIP)(*FAIL)|(^|\s)[#;].*)re"_s); // outside quotes
    static const QRegularExpression heading(uR"(\A\[\s*([\w.-]+)(?::([A-Za-z]+))?\s*\]\z)"_s);
    AnsibleInventory inventory;
    QString group = u"ungrouped"_s;
    QString kind;
    for (int number = 1; number <= lines.size(); ++number) {
        QString line = QString(lines[number - 1]).remove(comment).trimmed();
        if (line.isEmpty())
            continue;
        if (const auto match = heading.match(line); match.hasMatch()) {
            group = match.captured(1);
            kind = match.captured(2).toLower();
            if (!kind.isEmpty() && kind != u"vars" && kind != u"children")
                return failure(u"line %1: a section is [GROUP], [GROUP:vars] or [GROUP:children]"_s.arg(number));
            continue;
        }
        // No message repeats more than a line's first word, since the rest may be a password.
        if (kind == u"vars") {
            static const QRegularExpression quotes(uR"(\A(["'])(.*)\1\z)"_s);
            if (!line.contains(u'='))
                return failure(u"line %1: under [%2:vars], a line is NAME=VALUE"_s.arg(QString::number(number), group));
            inventory.addVariables(group, {{line.section(u'=', 0, 0).trimmed(),
                                            line.section(u'=', 1).trimmed().replace(quotes, uR"(\2)"_s)}});
        } else if (kind == u"children") {
            inventory.addChild(group, line);
        } else if (const auto variables = takeSettings(line); line.isEmpty() || line.simplified().contains(u' ')) {
            inventory.addProblem(line.isEmpty() ? u"line %1"_s.arg(number) : line.simplified().section(u' ', 0, 0),
                                 u"a line is one host, and then NAME=VALUE settings"_s, number);
        } else {
            inventory.addHosts(group, line, variables, number);
        }
    }
    return inventory.list();
}

} // namespace rackglass
