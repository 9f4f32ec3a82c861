#include "models/inventory/yaml_list.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inventory/ansible_inventory.h"

#include <QRegularExpression>

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

namespace rackglass {

namespace {

/// Counted by commas and line ends. yaml-cpp takes up to a kilobyte for each.
constexpr qsizetype mostYamlValues = 800'000;
constexpr int deepestGroup = 32;
/// An alias can stand for all that another does, and so a short file for billions of entries.
constexpr int mostYamlEntries = 2'000'000;

class YamlReader
{
public:
    NodeList readFileSd(const YAML::Node& document)
    {
        NodeList list;
        for (const YAML::Node& group : document) {
            if (group.IsScalar()) {
                list.push_back({lineOf(group), {textOf(group)}});
                continue;
            }
            YAML::Node targets;
            Labels labels;
            for (const auto& [key, value, line] : entriesOf(group)) {
                if (key.toLower() == u"targets")
                    targets.reset(value);
                else if (key.toLower() == u"labels")
                    labels = scalarsOf(value);
                else
                    refuse(value,
                           u"a group of targets has \"targets\" and \"labels\", not \"%1\""_s.arg(printable(key, 40)));
            }
            addTargets(list, targets, labels);
        }
        return list;
    }

    Result<NodeList> readAnsible(const YAML::Node& document)
    {
        for (const auto& [name, group, line] : entriesOf(document)) {
            // As `ansible-inventory --list` has them.
            for (const auto& [host, variables, hostLine] :
                 name == u"_meta" && group.IsMap() ? entriesOf(group["hostvars"]) : Entries())
                m_inventory.addHosts(u"all"_s, host, scalarsOf(variables), hostLine);
            if (name != u"_meta")
                readGroup(name, group, 0);
        }
        return m_inventory.list();
    }

private:
    struct Entry
    {
        QString key;
        YAML::Node value;
        int line = 0;
    };
    using Entries = std::vector<Entry>;

    static int lineOf(const YAML::Node& node) { return node.Mark().line + 1; }

    [[noreturn]] static void refuse(const YAML::Node& node, const QString& why)
    {
        throw YAML::Exception(node.Mark(), why.toStdString());
    }

    QString textOf(const YAML::Node& node)
    {
        if (!node.IsScalar())
            refuse(node, u"a name or an address is expected here"_s);
        m_entries += 1 + int(node.Scalar().size() / 50);
        if (m_entries > mostYamlEntries)
            refuse(node, u"it has more than %1 entries"_s.arg(format::number(mostYamlEntries)));
        return QString::fromStdString(node.Scalar()).trimmed();
    }

    /// Of a map, with what << merges into it first; of a list of names; or of nothing.
    Entries entriesOf(const YAML::Node& node, int depth = 0)
    {
        Entries entries;
        if (!node.IsDefined() || node.IsNull())
            return entries;
        if (node.IsScalar() || depth > deepestGroup)
            refuse(node, node.IsScalar() ? u"names with colons after them are expected here"_s
                                         : u"it is nested too deeply"_s);
        for (const auto& each : node) {
            const YAML::Node name = node.IsMap() ? each.first : YAML::Node(each);
            const QString key = textOf(name);
            if (!node.IsMap() || key != u"<<") {
                entries.emplace_back(key, node.IsMap() ? each.second : name, lineOf(name));
                continue;
            }
            Entries merged;
            for (const YAML::Node& source :
                 each.second.IsSequence() ? each.second.as<std::vector<YAML::Node>>() : std::vector{each.second})
                merged.append_range(entriesOf(source, depth + 1));
            // Assigning to a node would change the document, so none is moved about.
            merged.append_range(entries);
            entries.swap(merged);
        }
        return entries;
    }

    Labels scalarsOf(const YAML::Node& node)
    {
        Labels scalars;
        for (const auto& [key, value, line] : entriesOf(node)) {
            // So `ansible-inventory` writes what a plugin has found.
            const YAML::Node text = value.IsMap() ? value["__ansible_unsafe"] : value;
            if (node.IsMap() && text.IsDefined() && text.IsScalar())
                scalars.insert(key.toLower(), textOf(text));
        }
        return scalars;
    }

    void addTargets(NodeList& list, const YAML::Node& targets, Labels labels)
    {
        const QString scheme = labels.value(u"__scheme__"_s);
        const QString path = labels.value(u"__metrics_path__"_s);
        labels.removeIf([](Labels::iterator each) { return each.key().startsWith(u"__"); });

        if (targets.IsMap())
            refuse(targets, u"\"targets\" is a list"_s);
        for (const YAML::Node& each : targets.IsScalar() ? std::vector{targets}
                                      : targets.IsNull() ? std::vector<YAML::Node>()
                                                         : targets.as<std::vector<YAML::Node>>()) {
            const QString prefix =
                scheme.isEmpty() && path.isEmpty() ? QString() : (scheme.isEmpty() ? u"http"_s : scheme) + u"://"_s;
            list.push_back({lineOf(each), {prefix + textOf(each) + path}, labels});
        }
    }

    void readGroup(const QString& name, const YAML::Node& group, int depth)
    {
        if (depth > deepestGroup)
            refuse(group, u"its groups are nested more than %1 deep"_s.arg(deepestGroup));
        for (const auto& [key, value, line] : entriesOf(group)) {
            if (key == u"vars") {
                m_inventory.addVariables(name, scalarsOf(value));
            } else if (key == u"hosts" && value.IsScalar()) {
                m_inventory.addHosts(name, textOf(value), {}, lineOf(value));
            } else if (key == u"hosts" || key == u"children") {
                for (const auto& [member, details, memberLine] : entriesOf(value))
                    key == u"hosts"
                        ? m_inventory.addHosts(name, member, value.IsMap() ? scalarsOf(details) : Labels(), memberLine)
                        : readChild(name, member, value.IsMap() ? details : YAML::Node(), depth);
            } else {
                refuse(group, u"the Ansible group %1 has \"hosts\", \"children\" and \"vars\", not \"%2\""_s.arg(
                                  printable(name, 40), printable(key, 40)));
            }
        }
    }

    void readChild(const QString& parent, const QString& name, const YAML::Node& group, int depth)
    {
        m_inventory.addChild(parent, name);
        readGroup(name, group, depth + 1);
    }

    AnsibleInventory m_inventory;
    int m_entries = 0;
};

} // namespace

Result<NodeList> yamlList(const QString& text)
{
    if (text.count(u',') + text.count(u'\n') > mostYamlValues)
        return failure(u"it has more than %1 values and lines"_s.arg(format::number(mostYamlValues)));
    try {
        // LoadAll never returns on some broken files, so the documents are counted by their marks.
        if (const qsizetype mark = text.lastIndexOf(u"\n---");
            mark > 0 && text.first(mark).contains(QRegularExpression(uR"((?m)^\s*(- |[^#%\s-]))"_s))
            && !text.sliced(mark + 4).trimmed().isEmpty())
            return failure(u"line %1: a second document begins here"_s.arg(text.first(mark).count(u'\n') + 2));
        const YAML::Node document = YAML::Load(text.toStdString());
        return document.IsSequence() ? YamlReader().readFileSd(document) : YamlReader().readAnsible(document);
    } catch (const YAML::DeepRecursion&) {
        return failure(u"it is nested too deeply"_s);
    } catch (const YAML::Exception& error) {
        const bool hasTab =
            error.mark.line >= 0
            && text.section(u'\n', error.mark.line, error.mark.line).contains(QRegularExpression(u"^ *\t"_s));
        const QString why = hasTab ? u"YAML is indented with spaces, not tabs"_s : printable(error.msg);
        return failure(error.mark.is_null() ? why : u"line %1: %2"_s.arg(QString::number(error.mark.line + 1), why));
    }
}

} // namespace rackglass
