#include "models/launch/recipe_file.h"

#include "models/core/json.h"
#include "models/launch/job_checks.h"
#include "models/launch/job_file.h"

#include <QDirIterator>

namespace rackglass {
namespace {

QRegularExpression patternFrom(const QString& text)
{
    QRegularExpression pattern(text);
    if (!pattern.isValid() || text.isEmpty())
        refuseField(u"pattern"_s, text.isEmpty() ? u"is empty"_s : pattern.errorString());
    return pattern;
}

Version versionFrom(const QString& field, const QString& text)
{
    Version version = Version::fromString(text);
    if (version.isNull() && !text.isEmpty())
        refuseField(field, u"must be a version, such as 12.9"_s);
    return version;
}

class RecipeReader
{
public:
    explicit RecipeReader(Recipe& recipe)
        : m_recipe(recipe)
    {
    }

    /// On top of what the recipe has inherited.
    void read(const Json& json, const QDir& folder)
    {
        QString example;
        QString stallTime;
        Json elsewhere;
        JsonFields fields(json);
        fields.version(1)
            .optional("title", m_recipe.title)
            .optional("api", m_recipe.api)
            .optional("example", example)
            .optional("program", m_recipe.program)
            .optional("entrypoint", m_recipe.entrypoint)
            .optional("reserved", m_recipe.reserved)
            .optional("key_variable", m_recipe.keyVariable)
            .optional("open_routes", m_recipe.openRoutes)
            .optional("ready", m_recipe.readyPath)
            .optional("stall_after", stallTime)
            .optional("vendors", m_recipe.vendors)
            .optional("checks", m_recipe.checks);
        for (const char* key : {"extends", "parameters", "steps", "arguments", "environment", "container_options",
                                "images", "progress", "failures", "metrics", "job"})
            fields.optional(key, elsewhere);
        fields.finish();
        if (json.contains("job") && !m_recipe.job)
            refuseField(u"extends"_s, u"a job can extend only a job"_s);
        for (const char* key :
             {"api", "example", "program", "entrypoint", "reserved", "key_variable", "open_routes", "ready",
              "stall_after", "steps", "arguments", "environment", "container_options", "progress", "metrics"}) {
            if (m_recipe.job && json.contains(key))
                refuseField(QString::fromUtf8(key), u"is for servers, and not for jobs"_s);
        }
        if (json.contains("job"))
            readWithin(u"job"_s, json["job"], [&](const Json& job) { readJob(job, folder, *m_recipe.job); });

        size_t added = 0;
        forEachIn(json, "parameters", [&](const Json& each) { readParameter(each, added); });
        readWords(json, "arguments", m_recipe.arguments);
        readWords(json, "container_options", m_recipe.containerOptions);
        m_recipe.environment.insert(environmentIn(json));
        if (json.contains("steps"))
            m_recipe.steps = stepsIn(json, "steps");
        if (json.contains("images"))
            m_recipe.images.clear();
        forEachIn(json, "images", [this](const Json& each) { readImage(each); });
        readPatterns(json);
        if (json.contains("metrics"))
            readWithin(u"metrics"_s, json["metrics"], [this](const Json& metrics) { readMetrics(metrics); });
        if (!example.isEmpty())
            readExample(folder.filePath(example));
        if (!stallTime.isEmpty())
            m_recipe.stallTime = parseDuration(stallTime).value_or(0s);
        if (m_recipe.stallTime <= 0s)
            refuseField(u"stall_after"_s, u"must be a length of time, such as 10m"_s);
        if (!m_recipe.readyPath.startsWith(u'/'))
            refuseField(u"ready"_s, u"must be a path, such as /health"_s);
        if (!m_recipe.keyVariable.isEmpty())
            checkVariable(u"key_variable"_s, m_recipe.keyVariable);
    }

private:
    static void checkVariable(const QString& field, const QString& name)
    {
        static const QRegularExpression plain(uR"(\A[A-Za-z_]\w*\z)"_s);
        if (!name.contains(plain))
            refuseField(field, u"%1 cannot be the name of a variable"_s.arg(name));
    }

    void checkPlaceholders(const QString& word) const
    {
        for (const QString& name : placeholdersIn(word)) {
            if (!m_recipe.parameter(name) && !Recipe::derivedNames().contains(name))
                refuseField(word, u"there is no parameter %1"_s.arg(name));
        }
    }

    /// One that is inherited is changed. New ones go first, since they are what the recipe is about.
    void readParameter(const Json& json, size_t& added)
    {
        QString name;
        JsonFields fields(json);
        fields.required("name", name);
        if (!Parameter::isValidName(name) || (!m_recipe.job && Recipe::derivedNames().contains(name)))
            refuseField(u"name"_s, u"must be of small letters, digits and underscores, and none of "_s
                                       + Recipe::derivedNames().join(u", "));
        auto found = std::ranges::find(m_recipe.parameters, name, &Parameter::name);
        const bool isNew = found == m_recipe.parameters.end();
        if (isNew)
            found = m_recipe.parameters.insert(m_recipe.parameters.begin() + qsizetype(added++),
                                               {.name = name, .title = name});
        Parameter& parameter = *found;
        const Parameter::Type inherited = parameter.type;
        Json fallback = parameter.fallback;
        fields.optional("title", parameter.title)
            .optional("type", parameter.type)
            .optional("hint", parameter.hint)
            .optional("default", fallback)
            .optional("choices", parameter.choices)
            .optional("minimum", parameter.minimum)
            .optional("maximum", parameter.maximum)
            .optional("from", parameter.firstPort)
            .optional("required", parameter.isRequired)
            .optional("advanced", parameter.isAdvanced)
            .optional("consent", parameter.consent)
            .finish();
        if (!isNew && (parameter.type != inherited || (name == u"runtime" && json.contains("choices"))))
            refuseField(u"type"_s, u"that of an inherited parameter cannot be changed"_s);
        if (parameter.type == Parameter::Type::Choice && parameter.choices.isEmpty())
            refuseField(u"choices"_s, u"a choice needs some"_s);
        if (parameter.firstPort < 1024 || parameter.firstPort > 60000)
            refuseField(u"from"_s, u"must be from 1024 to 60000"_s);
        const auto value = parameter.normalized(scalarText(fallback));
        if (!value)
            refuseField(u"default"_s, value.error());
        parameter.fallback = *value;
    }

    QStringList groupFrom(const Json& json) const
    {
        QStringList group;
        for (const Json& word : json.is_array() ? json : Json::array({json})) {
            group << scalarText(word);
            checkPlaceholders(group.back());
        }
        return group;
    }

    void readWords(const Json& parent, const char* key, WordsTemplate& words) const
    {
        if (parent.contains(key))
            words.clear();
        forEachIn(parent, key, [&](const Json& each) { words.push_back(groupFrom(each)); });
    }

    std::vector<WordsTemplate> stepsIn(const Json& parent, const char* key) const
    {
        std::vector<WordsTemplate> steps;
        forEachIn(parent, key, [&](const Json& step) {
            if (!step.is_array() || step.empty())
                throw std::invalid_argument("must be a list of words: a program and its arguments");
            WordsTemplate& words = steps.emplace_back();
            for (const Json& each : step)
                words.push_back(groupFrom(each));
        });
        return steps;
    }

    Values environmentIn(const Json& parent) const
    {
        const Values environment = scalarsIn(parent, "environment");
        for (const auto [name, value] : environment.asKeyValueRange()) {
            checkVariable(u"environment"_s, name);
            checkPlaceholders(value);
            if (isSecretSetting(name, value))
                refuseField(u"environment"_s,
                            u"every user of the node could read %1, which looks like a secret"_s.arg(name));
        }
        return environment;
    }

    void readImage(const Json& json)
    {
        Recipe::Image image{.build = stepsIn(json, "build"), .environment = environmentIn(json)};
        QString cuda;
        QString capability;
        QString software;
        Json elsewhere;
        JsonFields(json)
            .required("vendor", image.hardware)
            .required("image", image.name)
            .optional("cuda", cuda)
            .optional("capability", capability)
            .optional("software", software)
            .optional("size_gib", image.sizeGib)
            .optional("last_resort", image.isLastResort)
            .optional("unsupported_models", image.unsupportedModels)
            .optional("build", elsewhere)
            .optional("environment", elsewhere)
            .finish();
        image.cuda = versionFrom(u"cuda"_s, cuda);
        image.capability = versionFrom(u"capability"_s, capability);
        image.software = versionFrom(u"software"_s, software);
        m_recipe.images.push_back(std::move(image));
    }

    void readPatterns(const Json& json)
    {
        QString pattern;
        qsizetype place = 0;
        forEachIn(json, "progress", [&](const Json& each) {
            Phase phase{};
            JsonFields(each).required("phase", phase).required("pattern", pattern).finish();
            m_recipe.progress.insert(m_recipe.progress.begin() + place++, {phase, patternFrom(pattern)});
        });
        place = 0;
        forEachIn(json, "failures", [&](const Json& each) {
            Recipe::Failure known{.fix = scalarsIn(each, "fix")};
            Json elsewhere;
            JsonFields(each)
                .required("pattern", pattern)
                .required("cause", known.cause)
                .optional("advice", known.advice)
                .optional("fix", elsewhere)
                .finish();
            known.pattern = patternFrom(pattern);
            for (const QString& name : known.fix.keys()) {
                if (!m_recipe.parameter(name))
                    refuseField(u"fix"_s, u"there is no parameter %1"_s.arg(name));
            }
            m_recipe.failures.insert(m_recipe.failures.begin() + place++, std::move(known));
        });
    }

    void readMetrics(const Json& json)
    {
        Recipe::Metrics& metrics = m_recipe.metrics;
        JsonFields(json)
            .optional("port", metrics.port)
            .optional("requests", metrics.requests)
            .optional("running", metrics.running)
            .optional("waiting", metrics.waiting)
            .optional("tokens", metrics.tokens)
            .optional("cache", metrics.cache)
            .optional("latency_sum", metrics.latencySum)
            .optional("latency_count", metrics.latencyCount)
            .optional("latency_scale", metrics.latencyScale)
            .optional("latency_of", metrics.latencyOf)
            .finish();
        if (const Parameter* port = m_recipe.parameter(metrics.port); !port || port->type != Parameter::Type::Port)
            refuseField(u"port"_s, u"must name a parameter of the type port"_s);
    }

    void readExample(const QString& folder)
    {
        m_recipe.example.clear();
        for (QDirIterator files(folder, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
            const auto text = readTextFile(files.next());
            if (!text)
                refuseField(u"example"_s, text.error());
            m_recipe.example.insert(QDir(folder).relativeFilePath(files.filePath()), *text);
        }
        if (m_recipe.example.isEmpty())
            refuseField(u"example"_s, u"there are no files in "_s + folder);
    }

    Recipe& m_recipe;
};

void checkWhole(const Recipe& recipe)
{
    if (recipe.vendors.empty() || (!recipe.job && recipe.program.isEmpty()))
        refuseField(recipe.job || !recipe.program.isEmpty() ? u"vendors"_s : u"program"_s, u"is needed"_s);
    for (const NamedCheck check : recipe.checks) {
        if ((check >= NamedCheck::Ubuntu) != recipe.job.has_value())
            refuseField(u"checks"_s, nameOf(check) + (recipe.job ? u" is for servers"_s : u" is for jobs"_s));
    }
    if (!recipe.job)
        return;
    for (const QString& name : {u"job"_s, u"account"_s, u"home"_s, u"vendor"_s, u"device_total"_s}) {
        if (recipe.parameter(name) || recipe.job->values.contains(name))
            refuseField(name, u"every job has a variable of that name already"_s);
    }
    if (recipe.job->steps.empty())
        refuseField(u"job: steps"_s, u"is needed"_s);
    for (const JobRecipe::Step& step : recipe.job->steps) {
        const QString& name = step.condition;
        if (!name.isEmpty() && !recipe.parameter(name) && !recipe.job->values.contains(name)
            && !JobChecks::variableNames().contains(name))
            refuseField(u"job: steps: when"_s, u"there is no variable "_s + name);
    }
}

/// `heirs` are the files that extend it. One of them may have its name, and extend the built-in one.
Result<Recipe> readRecipe(const QString& name, const QString& userFolder, QStringList heirs)
{
    QStringList paths{u"%1/%2.json"_s.arg(userFolder, name), u":/recipes/%1.json"_s.arg(name)};
    paths.removeIf([&](const QString& path) {
        return heirs.contains(path) || !QFile::exists(path) || (isRootRecipe(name) && !path.startsWith(u':'));
    });
    if (paths.isEmpty())
        return failure(u"there is no recipe %1, or it extends itself"_s.arg(name));
    heirs << paths.front();
    Recipe recipe;
    const auto read = [&](const Json& json) {
        QString parent = json.contains("job") ? u"job"_s : u"base"_s;
        JsonFields(json).optional("extends", parent);
        const auto inherited = isRootRecipe(name)
                                   ? Recipe{.job = name == u"job" ? std::optional(JobRecipe()) : std::nullopt}
                                   : readRecipe(parent, userFolder, heirs);
        if (!inherited)
            refuseField(u"extends"_s, inherited.error());
        recipe = *inherited;
        recipe.name = recipe.title = name;
        RecipeReader(recipe).read(json, QFileInfo(paths.front()).dir());
        if (!isRootRecipe(name))
            checkWhole(recipe);
    };
    return readJsonFile(paths.front(), read).transform([&recipe] { return std::move(recipe); });
}

} // namespace

bool isRootRecipe(const QString& name)
{
    return name == u"base" || name == u"job";
}

RecipePointer baseRecipe()
{
    static const auto recipe = std::make_shared<const Recipe>(readRecipe(u"base"_s, {}, {}).value());
    return recipe;
}

Result<RecipePointer> loadRecipe(const QString& name, const QString& userFolder)
{
    // It becomes part of a container's name.
    static const QRegularExpression plain(uR"(\A[A-Za-z0-9][\w.-]{0,39}\z)"_s);
    if (!name.contains(plain))
        return failure(u"%1/%2.json: a recipe's name has up to 40 letters, digits, dots, hyphens and underscores"_s.arg(
            userFolder, printable(name)));
    return readRecipe(name, userFolder, {}).transform([](Recipe recipe) {
        return std::make_shared<const Recipe>(std::move(recipe));
    });
}

} // namespace rackglass
