#include "models/launch/launch_commands.h"

#include "models/core/text.h"
#include "models/faults/kernel_log.h"
#include "models/launch/device_access.h"

#include <QFileInfo>

namespace rackglass {
namespace {

/// Broken before options, so that a long one can be read.
QString longLine(const QStringList& quoted)
{
    constexpr qsizetype width = 70;
    QStringList units;
    for (const QString& word : quoted) {
        if (!units.isEmpty() && units.back().startsWith(u'-') && !units.back().contains(u' ')
            && !units.back().contains(u'=') && !word.startsWith(u'-'))
            units.back() += u' ' + word;
        else
            units << word;
    }
    QStringList lines;
    for (const QString& unit : std::as_const(units)) {
        if (lines.isEmpty() || lines.back().size() + unit.size() >= width)
            lines << unit;
        else
            lines.back() += u' ' + unit;
    }
    return lines.join(u" \\\n  ");
}

QStringList quotedEach(QStringList words)
{
    std::ranges::transform(words, words.begin(), shellQuoted);
    return words;
}

class CommandWriter
{
public:
    explicit CommandWriter(const Arrangement& arrangement)
        : m_plan(arrangement)
        , m_recipe(arrangement.recipe)
        , m_record(arrangement.record)
        , m_outfit(arrangement.facts.outfit)
    {
        for (const Parameter& each : m_recipe.parameters) {
            const QString value = arrangement.values.value(each.name);
            if (each.type == Parameter::Type::Port)
                m_words.insert(each.name, {QString::number(m_record.ports[each.name])});
            else if (each.type == Parameter::Type::DeviceCount)
                m_words.insert(each.name, {QString::number(std::max<size_t>(m_record.devices.size(), 1))});
            else if (!value.isEmpty())
                m_words.insert(each.name, each.type == Parameter::Type::Flag    ? QStringList()
                                          : each.type == Parameter::Type::Words ? splitWords(value).value()
                                                                                : QStringList(value));
        }
        // A container's own loopback is out of the node's reach.
        m_words.insert(
            u"host"_s,
            {m_record.isExposed || !sharesNodesNetwork(m_recipe, m_record.runtime) ? u"0.0.0.0"_s : u"127.0.0.1"_s});
        m_words.insert(u"devices"_s, {indexListOf(arrangement.devices).join(u',')});
        if (m_record.model.isEmpty())
            return;
        const bool isOnHub =
            m_recipe.parameterOfType(Parameter::Type::Model) && !ModelFacts::hubNameOf(m_record.model).isEmpty();
        m_words.insert(u"model"_s, {m_record.model});
        m_words.insert(isOnHub ? u"model_id"_s : u"model_path"_s, {m_record.model});
        m_words.insert(u"served_name"_s, {servedNameOf(arrangement.values, arrangement.facts.model)});
    }

    QString write()
    {
        if (m_plan.isExample)
            writeExample();
        addSteps(m_recipe.steps);
        m_record.runtime == Runtime::Bare ? writeBare() : writeContainer();
        return m_lines.join(u'\n');
    }

private:
    void addSteps(const std::vector<WordsTemplate>& steps)
    {
        for (const WordsTemplate& step : steps)
            m_lines << longLine(quotedEach(expanded(step, m_words)));
    }

    void writeExample()
    {
        for (const auto [name, text] : m_recipe.example.asKeyValueRange()) {
            const QString path = m_record.model + u'/' + name;
            m_lines << shellLine({u"mkdir"_s, u"-p"_s, QFileInfo(path).path()})
                    << u"printf %s %1 >%2"_s.arg(shellQuoted(text), shellQuoted(path));
        }
    }

    /// NAME=VALUE. Of two with the same name, the later counts.
    QStringList settings(const QStringList& ofDevices) const
    {
        Values environment = m_recipe.environment;
        environment.insert(m_plan.runtime.image.environment);
        QStringList all;
        for (const auto [name, value] : environment.asKeyValueRange())
            all += expanded({{name + u'=' + value}}, m_words);
        return all + m_words.value(u"environment"_s) + ofDevices;
    }

    void writeBare()
    {

        // As activating its venv would.
        if (!m_outfit.program.isEmpty())
            m_lines << uR"(export PATH=%1:"$PATH")"_s.arg(shellQuoted(QFileInfo(m_outfit.program).path()));
        m_lines << longLine(quotedEach(QStringList(u"export"_s) + settings(bareSettingsFor(m_plan.devices, m_outfit))))
                << longLine(quotedEach(QStringList{u"exec"_s, m_record.image} + expanded(m_recipe.arguments, m_words)));
    }

    QStringList containerSettings() const
    {

        QStringList all = settings(containerSettingsFor(m_plan.devices));
        if (!Mounts::of(m_plan).writable.isEmpty())
            all << u"HF_HOME="_s + m_outfit.hubHome << u"HF_HUB_CACHE="_s + m_outfit.hubCache;
        // A name alone passes on the value, which so stays out of the command line.
        if (m_record.hasKey)
            all << m_recipe.keyVariable;
        if (m_plan.passesToken)
            all << u"HF_TOKEN"_s;
        return all;
    }

    void writeContainer()
    {
        const QString engine = nameOf(m_record.runtime);
        const auto [readOnly, writable] = Mounts::of(m_plan);
        // Or else the engine would make them, as root.
        if (!writable.isEmpty())
            m_lines << shellLine(QStringList{u"mkdir"_s, u"-p"_s} + writable);
        if (!m_plan.runtime.hasImage)
            addSteps(m_plan.runtime.image.build.empty() ? std::vector<WordsTemplate>{{{engine, u"pull"_s}}}
                                                        : m_plan.runtime.image.build);
        if (!m_plan.runtime.hasImage && m_plan.runtime.image.build.empty())
            m_lines.back() += u' ' + shellQuoted(m_record.image);

        QStringList words = containerOptionsFor(m_plan.devices, m_record.runtime, m_outfit)
                            + expanded(m_recipe.containerOptions, m_words);
        for (const int port : sharesNodesNetwork(m_recipe, m_record.runtime) ? QList<int>() : m_record.ports.values())
            words << u"-p"_s << (m_record.isExposed ? u"%1:%1"_s : u"127.0.0.1:%1:%1"_s).arg(port);
        for (const QString& path : readOnly + writable)
            words << u"-v"_s << (readOnly.contains(path) ? u"%1:%1:ro"_s : u"%1:%1"_s).arg(path);
        for (const QString& setting : containerSettings())
            words << u"-e"_s << setting;
        words << u"--entrypoint"_s << (m_recipe.entrypoint.isEmpty() ? m_recipe.program : m_recipe.entrypoint)
              << m_record.image << expanded(m_recipe.arguments, m_words);
        const QStringList start{engine,
                                u"run"_s,
                                u"-d"_s,
                                u"--name"_s,
                                u"rackglass-"_s + m_record.id,
                                u"--label"_s,
                                uR"(rackglass.server="$record")"_s};
        m_lines << longLine(start + quotedEach(words));
    }

    const Arrangement& m_plan;
    const Recipe& m_recipe;
    const ServerRecord& m_record;
    const Outfit& m_outfit;
    Substitutions m_words;
    QStringList m_lines;
};

} // namespace

Mounts Mounts::of(const Arrangement& arrangement)
{
    const ModelFacts& model = arrangement.facts.model;
    const Outfit& outfit = arrangement.facts.outfit;
    Mounts mounts;
    // The files of a snapshot in a cache are links to others of that model.
    static const QRegularExpression snapshot(u"(.*/models--[^/]+)/snapshots/"_s);
    if (const QString cached = snapshot.match(model.path).captured(1); !cached.isEmpty())
        mounts.readOnly << cached;
    else if (!model.path.isEmpty())
        mounts.readOnly << (!model.isFolder && model.files.size() > 1 ? QFileInfo(model.path).path() : model.path);
    if (!outfit.hubHome.isEmpty() && model.path.isEmpty()
        && arrangement.recipe.parameterOfType(Parameter::Type::Model)) {
        mounts.writable << outfit.hubHome;
        if (!outfit.hubCache.startsWith(outfit.hubHome + u'/'))
            mounts.writable << outfit.hubCache;
    }
    for (const Parameter& each : arrangement.recipe.parameters) {
        if (const QString path = arrangement.values.value(each.name);
            each.type == Parameter::Type::Path && each.name != u"model" && path.startsWith(u'/'))
            mounts.readOnly << path;
    }
    mounts.readOnly.removeDuplicates();
    return mounts;
}

bool sharesNodesNetwork(const Recipe& recipe, Runtime runtime)
{
    static const QRegularExpression option(uR"(--net(work)?[= ]host\b)"_s);
    return runtime == Runtime::Bare || wordsOf(recipe.containerOptions).join(u' ').contains(option);
}

QString servedNameOf(const Values& values, const ModelFacts& model)
{
    return values.value(u"name"_s, model.givenPath.isEmpty() ? values.value(u"model"_s) : model.givenPath);
}

QString commandsFor(const Arrangement& arrangement)
{
    return CommandWriter(arrangement).write();
}

} // namespace rackglass
