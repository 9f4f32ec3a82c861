#include "models/launch/launch_facts.h"

#include "models/core/text.h"
#include "models/faults/kernel_log.h"

namespace rackglass {
namespace {

std::optional<Outfit::Space> spaceIn(const QString& text)
{
    static const QRegularExpression form(uR"(\A(\d+) (\d+)\n(\d+)\z)"_s);
    const auto match = form.match(text);
    if (!match.hasMatch())
        return std::nullopt;
    return Outfit::Space{match.captured(1).toDouble() * match.captured(2).toDouble(), match.captured(3)};
}

Outfit::Engine engineIn(const RemoteOutcome& outcome, const QString& name)
{
    static const QRegularExpression runtimes(u"runtimes:(.*)"_s);
    const QString said = outcome.section(name);
    Outfit::Engine engine{.isInstalled = !outcome.sections(name).isEmpty(),
                          .runtimes = runtimes.match(said).captured(1).split(u' ', Qt::SkipEmptyParts),
                          .images = outcome.lines(name + u"-images"_s),
                          .space = spaceIn(outcome.section(name + u"-space"_s))};
    if (engine.runtimes.isEmpty()) {
        engine.isForbidden = said.contains(u"permission denied");
        engine.problem = !engine.isInstalled  ? u"it is not installed"_s
                         : engine.isForbidden ? u"this account may not use it"_s
                                              : u"it does not answer"_s;
    }
    return engine;
}

} // namespace

RemoteCommand Outfit::command(const LaunchRequest& request)
{
    const Recipe& recipe = *request.recipe;
    const Values values = recipe.completed(request.values);
    const Parameter* parameter = recipe.parameter(u"model"_s);
    const QString model = values.value(u"model"_s);
    const bool isFromHub = parameter && parameter->type == Parameter::Type::Model;
    const bool isPath = parameter && parameter->type == Parameter::Type::Path;
    RemoteCommand command{.script =
                              remoteScript(u"paths"_s) + remoteScript(u"launch_survey"_s) + remoteScript(u"model"_s),
                          .parameters = {{u"program"_s, values.value(u"program"_s, recipe.program)},
                                         {u"program_name"_s, recipe.program},
                                         {u"model"_s, isFromHub || isPath ? model : QString()},
                                         {u"cached"_s, isFromHub ? ModelFacts::cacheNameOf(model) : QString()}}};
    // The cache is looked for where the server will look.
    Values environment = recipe.environment;
    for (const QString& setting : splitWords(values.value(u"environment"_s)).value_or(QStringList()))
        environment.insert(setting.section(u'=', 0, 0), setting.section(u'=', 1));
    for (const QString& name : {u"HF_HOME"_s, u"HF_HUB_CACHE"_s}) {
        if (environment.value(name).startsWith(u'/'))
            command.parameters.insert(name, environment[name]);
    }
    return command;
}

std::optional<int> Outfit::hipIndexOf(const Card& card) const
{
    const qsizetype place = computeNodes.indexOf(renderNodes.value(pciDevice(card.pciAddress)).path);
    return place < 0 ? std::nullopt : std::optional(int(place));
}

Outfit Outfit::of(const RemoteOutcome& outcome)
{
    const QStringList folders = outcome.section(u"folders"_s).split(u'\n');
    Outfit outfit{.docker = engineIn(outcome, u"docker"_s),
                  .podman = engineIn(outcome, u"podman"_s),
                  .program = outcome.section(u"program"_s),
                  .tools = outcome.section(u"tools"_s).split(u'\n'),
                  .cdiDevices = outcome.section(u"cdi"_s).split(u'\n'),
                  .computeNodes = outcome.lines(u"compute-nodes"_s),
                  .hubHome = folders.value(0),
                  .hubCache = folders.value(1),
                  .ownCache = folders.value(2),
                  .cacheSpace = spaceIn(outcome.section(u"cache-space"_s)),
                  .hasHubToken = !outcome.sections(u"has-token"_s).isEmpty(),
                  .endsAtLogout = !outcome.sections(u"ends-at-logout"_s).isEmpty()};
    for (const QString& line : outcome.lines(u"render-nodes"_s))
        outfit.renderNodes.insert(pciDevice(line.section(u'-', 0, 0)),
                                  {line.section(u' ', 1, 1), line.section(u' ', 2)});
    return outfit;
}

} // namespace rackglass
