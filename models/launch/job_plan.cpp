#include "models/launch/job_plan.h"

#include "models/core/format.h"
#include "models/launch/job_checks.h"

#include <QCryptographicHash>

namespace rackglass {

namespace {

/// Of the variables that the script mentions: those of one line, or the others.
QString assignmentsFor(const QString& script, const Values& variables, bool areFiles)
{
    // In arithmetic they need no dollar sign.
    static const QRegularExpression mention(uR"(\$\(\(.*\)\)|\$\{?#?\w+)"_s);
    static const QRegularExpression others(uR"(\W+)"_s);
    QSet<QString> names;
    for (const QRegularExpressionMatch& each : mention.globalMatch(script)) {
        for (const QString& name : each.captured().split(others))
            names << name;
    }
    QString text;
    for (const auto [name, value] : variables.asKeyValueRange()) {
        if (names.contains(name) && value.contains(u'\n') == areFiles)
            text += name + u'=' + shellQuoted(value) + u'\n';
    }
    return text;
}

QString keyOf(const QString& text)
{
    return QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).first(8).toHex());
}

bool hasFinished(const Job* earlier, const QString& key)
{
    return earlier && std::ranges::any_of(earlier->steps, [&key](const Job::Step& each) {
               return each.key == key && each.state >= Job::Step::State::Done;
           });
}

/// `earlier` is the attempt to resume, or null.
void addSteps(JobPlan& plan, const JobRecipe& recipe, const Values& variables, const LaunchFacts& facts,
              const Job* earlier)
{
    using enum JobRecipe::Step::User;
    std::vector<JobRecipe::Step> wanted = recipe.steps;
    std::erase_if(wanted, [&variables](const JobRecipe::Step& each) {
        return !each.condition.isEmpty() && variables.value(each.condition).isEmpty();
    });
    QString shown;
    QHash<QString, int> occurrences;
    for (const JobRecipe::Step& step : wanted) {
        const QString body = recipe.helpers + u'\n' + step.script;
        const QString script = assignmentsFor(body, variables, false) + assignmentsFor(body, variables, true) + body;
        const QString likeness = step.title + nameOf(step.user) + script;
        const QString key = keyOf(likeness + QString::number(++occurrences[likeness]));
        // It goes to sh as one argument.
        if (script.toUtf8().size() > 120'000 && plan.obstacle.isEmpty())
            plan.obstacle = u"its step \"%1\" is over 120 kB, with its files"_s.arg(step.title);
        const bool isKept = !step.isRepeated && hasFinished(earlier, key);
        plan.job.steps.push_back({step.title, key, isKept ? Job::Step::State::Kept : Job::Step::State::Waiting});
        if (isKept)
            continue;
        // What follows may depend on it.
        earlier = step.isRepeated ? earlier : nullptr;
        const int number = int(plan.job.steps.size());
        const bool usesSudo = facts.job.sudo != JobFacts::Sudo::Root
                              && (step.user == Root || (step.user == Docker && facts.outfit.docker.isForbidden));
        const QString heading =
            u"Step %1 of %2: %3"_s.arg(QString::number(number), QString::number(wanted.size()), step.title);
        plan.steps.push_back(
            {number, u"printf '\\n== %s\\n' %1\n%2"_s.arg(shellQuoted(heading), script), usesSudo, step.user == Root});
        shown += u"\n# %1%2\n%3\n"_s.arg(heading, usesSudo ? u" (as root, by sudo)"_s : QString(), step.script);
    }
    const QString all = shown + recipe.helpers;
    const QString files = assignmentsFor(all, variables, true);
    plan.commands =
        (assignmentsFor(all, variables, false) + shown
         + u"\n# Each step starts with the values above, and with these helpers\n"_s + recipe.helpers + u'\n' + files)
            .trimmed();
}

void checkRoot(JobPlan& plan, JobFacts::Sudo sudo)
{
    const auto count = std::ranges::count(plan.steps, true, &JobPlan::Step::usesSudo);
    if (count == 0)
        return;
    if (sudo == JobFacts::Sudo::Absent && plan.obstacle.isEmpty())
        plan.obstacle = u"it needs root, and the node has no sudo. Log in as root"_s;
    plan.needsPassword = sudo != JobFacts::Sudo::Free;
    plan.consents.prepend(u"It runs %1 as root, by sudo%2"_s.arg(
        format::count(count, u"step"), plan.needsPassword ? u", which wants your password"_s : QString()));
}

} // namespace

JobPlan JobPlan::of(const LaunchRequest& request, const LaunchFacts& facts)
{
    const Recipe& recipe = *request.recipe;
    const JobListing& listing = facts.job.listing;
    JobPlan plan;
    plan.job = {.id = request.id(),
                .recipe = recipe.name,
                .title = recipe.title,
                .values = request.values,
                .devices = request.devices,
                .owner = ServerRecord::thisOwner()};
    plan.obstacle = facts.obstacle;
    if (!request.devices.isEmpty() && !recipe.has(NamedCheck::Devices))
        plan.obstacle = u"this job is for the whole node, and takes no choice of devices"_s;
    if (facts.job.home.isEmpty())
        return plan;

    const Job* earlier = listing.latestAttemptAt(plan.job.id);
    if (earlier && !earlier->hasEnded()) {
        plan.isRunning = true;
        plan.job = *earlier;
        plan.checks = {{CheckLevel::Pass, u"Job"_s, u"It runs already, for "_s + earlier->owner}};
        return plan;
    }

    const JobChecks found = JobChecks::of(request, facts);
    plan.checks = found.checks;
    if (!found.obstacle.isEmpty()) {
        plan.obstacle = facts.obstacle.isEmpty() ? found.obstacle : facts.obstacle;
        return plan;
    }
    addSteps(plan, *recipe.job, found.variables, facts,
             earlier && earlier->state != Job::State::Succeeded && !request.startsOver ? earlier : nullptr);
    if (plan.job.steps.empty() && plan.obstacle.isEmpty())
        plan.obstacle = u"none of its steps applies"_s;
    if (plan.isResumed())
        plan.checks.push_back(
            {CheckLevel::Pass, u"Job"_s,
             u"It is resumed, and keeps "_s
                 + format::count(std::ssize(plan.job.steps) - std::ssize(plan.steps), u"finished step")});
    for (const auto& [account, id, attempt] : listing.running) {
        plan.seen << attempt;
        plan.checks.push_back({CheckLevel::Failure, u"Job"_s, u"%1 is running, under the account %2"_s.arg(id, account),
                               u"Let it end first"_s});
    }
    if (facts.outfit.endsAtLogout)
        plan.checks.push_back({CheckLevel::Warning, u"Job"_s, u"This node ends a user's processes at logout"_s,
                               u"Run loginctl enable-linger there"_s});

    plan.consents = recipe.consentsFor(request.values);
    if (!recipe.job->consent.isEmpty())
        plan.consents.prepend(recipe.job->consent);
    if (facts.job.sudo == JobFacts::Sudo::Root && recipe.job->hasStepFor(JobRecipe::Step::User::Root))
        plan.consents.prepend(u"It changes the system, as root"_s);
    checkRoot(plan, facts.job.sudo);
    return plan;
}

} // namespace rackglass
