#include "models/launch/job_facts.h"

#include "models/core/text.h"

namespace rackglass {

RemoteCommand JobFacts::command(const LaunchRequest& request)
{
    using enum JobRecipe::Step::User;
    const Recipe& recipe = *request.recipe;
    RemoteCommand command = JobListing::command({});
    command.script.prepend(remoteScript(u"system"_s) + remoteScript(u"paths"_s) + remoteScript(u"job_survey"_s));
    command.parameters.insert(
        {{u"needs"_s, recipe.job->needs.join(u' ')},
         {u"wants"_s, nameOf(recipe.job->hasStepFor(Root)     ? Root
                             : recipe.job->hasStepFor(Docker) ? Docker
                                                              : Account)},
         {u"python"_s, recipe.has(NamedCheck::Torch) ? request.values.value(u"program"_s, u"python3"_s) : QString()}});
    return command;
}

Result<JobFacts> JobFacts::of(const RemoteOutcome& outcome)
{
    return JobListing::of(outcome).transform([&](JobListing listing) {
        JobFacts facts{.system = SystemFacts::of(outcome),
                       .listing = std::move(listing),
                       .home = outcome.section(u"home"_s),
                       .sudo = fromName<Sudo>(outcome.section(u"sudo"_s)).value_or(Sudo::Unasked),
                       .isModuleLoaded = !outcome.sections(u"module-loaded"_s).isEmpty(),
                       .lacking = outcome.lines(u"lacking"_s)};
        if (!outcome.sections(u"containers-listed"_s).isEmpty()) {
            facts.containers.emplace();
            for (const QString& row : outcome.lines(u"running-containers"_s))
                facts.containers->push_back({printable(row.section(u' ', 0, 0)), printable(row.section(u' ', 1))});
        }
        for (const QString& row : outcome.lines(u"torch"_s)) {
            if (const auto hardware = fromName<Hardware>(row.section(u' ', 0, 0)))
                facts.pythons.push_back({*hardware, row.section(u' ', 1)});
        }
        return facts;
    });
}

} // namespace rackglass
