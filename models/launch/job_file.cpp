#include "models/launch/job_file.h"

#include "models/core/files.h"
#include "models/core/json.h"

#include <QRegularExpression>

namespace rackglass {

namespace {

/// Beside the recipe, or else among the built-in ones.
QString textOf(const QString& field, const QString& name, const QDir& folder)
{
    const QString builtIn = QDir::cleanPath(u":/recipes/"_s + name);
    const auto text =
        readTextFile(!folder.exists(name) && QFile::exists(builtIn) ? builtIn : QDir::cleanPath(folder.filePath(name)));
    if (!text)
        refuseField(field, text.error());
    return QString(*text).replace(u"\r\n"_s, u"\n"_s).trimmed();
}

QString scriptOf(const QString& field, const QString& name, const QDir& folder)
{
    static const QRegularExpression directive(uR"(^ *# shellcheck .*\n)"_s, QRegularExpression::MultilineOption);
    return textOf(field, u"steps/%1.sh"_s.arg(name), folder).remove(directive);
}

JobRecipe::Step stepFrom(const Json& json, const QDir& folder)
{
    JobRecipe::Step step;
    QString name;
    JsonFields(json)
        .required("title", step.title)
        .optional("run", step.script)
        .optional("script", name)
        .optional("as", step.user)
        .optional("when", step.condition)
        .optional("always", step.isRepeated)
        .finish();
    if (name.isEmpty() == step.script.isEmpty())
        throw std::invalid_argument("needs either run or script");
    if (!name.isEmpty())
        step.script = scriptOf(u"script"_s, name, folder);
    step.title = step.title.simplified();
    return step;
}

} // namespace

void readJob(const Json& json, const QDir& folder, JobRecipe& job)
{
    Json elsewhere;
    JsonFields(json)
        .optional("kind", job.kind)
        .optional("summary", job.summary)
        .optional("consent", job.consent)
        .optional("needs", job.needs)
        .optional("helpers", elsewhere)
        .optional("values", elsewhere)
        .optional("files", elsewhere)
        .optional("steps", elsewhere)
        .finish();
    forEachIn(json, "helpers", [&](const Json& name) {
        job.helpers = (job.helpers + u'\n' + scriptOf(name.get<QString>(), name.get<QString>(), folder)).trimmed();
    });
    job.values.insert(scalarsIn(json, "values"));
    const Values files = scalarsIn(json, "files");
    for (const auto [name, path] : files.asKeyValueRange())
        job.values.insert(name, textOf(u"files"_s, path, folder));
    for (const QString& name : job.values.keys()) {
        if (!Parameter::isValidName(name))
            refuseField(name, u"a variable's name must be of small letters, digits and underscores"_s);
    }
    if (json.contains("steps"))
        job.steps.clear();
    forEachIn(json, "steps", [&](const Json& each) { job.steps.push_back(stepFrom(each, folder)); });
}

} // namespace rackglass
