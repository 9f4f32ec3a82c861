#include "models/inventory/node_file.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inventory/ansible_ini.h"
#include "models/inventory/table_list.h"
#include "models/inventory/yaml_list.h"

#include <QRegularExpression>
#include <QUrl>

namespace rackglass {

namespace {

/// With more, reading alone would take seconds and gigabytes before the targets could be counted.
constexpr qsizetype mostLinesInList = 1'000'000;
constexpr qsizetype longestLine = 2'000'000;

/// Labels are shown, stored and sent with alerts.
void dropSecrets(Labels& labels)
{
    static const QRegularExpression secret(
        u"pass(?!ive|through)|pwd|pw(?![a-z])|secret|token|cred|community|keys?(?![a-z])"_s,
        QRegularExpression::CaseInsensitiveOption);
    labels.removeIf([](Labels::iterator label) { return label.key().contains(secret); });
    for (QString& value : labels)
        value = value.contains(u"://") ? withoutSecrets(value) : value;
}

/// A `name` that several hosts share is only a label, which must not make one node of them.
void demoteSharedNames(NodeList& list)
{
    QHash<QString, QSet<QString>> hostsByName;
    for (const ListedTargets& each : list) {
        const QString& target = each.patterns.front();
        if (each.labels.contains(u"name"_s))
            hostsByName[each.labels[u"name"_s]] << QUrl(target.contains(u"://") ? target : u"//"_s + target).host();
    }
    for (ListedTargets& each : list) {
        if (hostsByName.value(each.labels.value(u"name"_s)).size() > 1)
            each.labels.insert(u"group_name"_s, each.labels.take(u"name"_s));
    }
}

/// For a list that was not written for Rackglass.
NodeList adopted(NodeList list)
{
    for (ListedTargets& each : list)
        dropSecrets(each.labels);
    demoteSharedNames(list);
    return list;
}

Result<NodeList> listIn(const QString& text, const QString& name)
{
    // A plain list can begin with the bracket of an IPv6 address or a range, and have colons before ports.
    static const QRegularExpression yaml(
        uR"(\A(\s*+#.*+)*+\s*+(\{|\[\s*+[{\]"]|---|%YAML|-\s|["']?[A-Za-z_][\w.-]*+["']?\s*+:(?=\s|\z)(?!.*[,;\t])))"_s);
    static const QRegularExpression ini(
        uR"(^\s*+\[\s*+[A-Za-z_][\w.-]*+(:(vars|children))?\s*+\]\s*+([#;].*)?$|^[^#]*\sansible_\w+\s*=|^[^#/]*\w\[\w+:\w+(:\d+)?\])"_s);
    const QString suffix = name.section(u'.', -1).toLower();
    const bool isNamedAsTable = suffix == u"csv" || suffix == u"tsv";
    if (suffix == u"json" || suffix == u"yml" || suffix == u"yaml" || (!isNamedAsTable && text.contains(yaml)))
        return yamlList(text).transform(adopted);

    if (text.count(u'\n') > mostLinesInList)
        return failure(u"it has more than %1 lines"_s.arg(format::number(mostLinesInList)));
    const QStringList lines = text.split(u'\n');
    if (const auto longest = std::ranges::max_element(lines, {}, &QString::size); longest->size() > longestLine)
        return failure(u"line %1: it has more than %2 characters"_s.arg(QString::number(longest - lines.begin() + 1),
                                                                        format::number(longestLine)));

    if (!isNamedAsTable
        && std::ranges::any_of(lines, [](const QString& line) { return line.left(2000).contains(ini); }))
        return ansibleIniList(lines);
    if (auto table = tableList(lines, isNamedAsTable))
        return std::move(*table).transform(adopted);
    if (text.contains(QRegularExpression(uR"((?m)^(PARTITION .*NODELIST|NODELIST .*PARTITION))"_s)))
        return failure(u"it is a table of sinfo's. Save `sinfo -hN -o '%N partition=%R'` instead"_s);
    return plainList(lines);
}

} // namespace

Result<NodeList> readNodeList(const QString& text, const QString& name)
{
    if (text.contains(QChar::Null))
        return failure(u"%1 is not a text file"_s.arg(name));
    // What copying from a page leaves behind, and comments in JSON.
    static const QRegularExpression litter(u"^[ \t]*+(```|//).*"_s, QRegularExpression::MultilineOption);
    return listIn(QString(text)
                      .replace(u"\r\n"_s, u"\n"_s)
                      .replace(u'\r', u'\n')
                      .replace(QChar::Nbsp, u' ')
                      .remove(litter),
                  name)
        .transform_error(
            [&name](const QString& why) { return name + (why.startsWith(u"line ") ? u", "_s : u": "_s) + why; });
}

} // namespace rackglass
