#include "models/cluster/job_batch.h"

#include "models/core/format.h"
#include "models/launch/preflight.h"

#include <QTimer>

namespace rackglass {

namespace {

using BatchStage = JobBatch::Entry::Stage;

constexpr qsizetype mostNodesAtOnce = 32;

} // namespace

JobBatch::JobBatch(std::vector<Site> sites, LaunchRequest request)
    : m_request(std::move(request))
{
    m_entries.reserve(sites.size());
    for (Site& site : sites)
        m_entries.push_back({std::move(site)});
    advance();
}

std::vector<JobBatch::Group> JobBatch::groups() const
{
    std::vector<Group> groups;
    QHash<QStringList, size_t> places;
    for (const Entry& entry : m_entries) {
        if (entry.stage != BatchStage::Planned)
            continue;
        QStringList likeness =
            QStringList{entry.problem, entry.plan.obstacle, entry.plan.commands} + entry.plan.consents;
        for (const LaunchCheck& check : entry.plan.checks)
            likeness << check.text;
        const size_t place = places.value(likeness, groups.size());
        places.insert(likeness, place);
        (place < groups.size() ? groups[place] : groups.emplace_back(Group{.first = &entry})).nodes << entry.site.node;
    }
    return groups;
}

QString JobBatch::commands() const
{
    QMap<QString, QStringList> nodesByText;
    for (const Entry& entry : m_entries) {
        if (entry.stage == BatchStage::Planned && !entry.plan.commands.isEmpty())
            nodesByText[entry.plan.commands] << entry.site.node;
    }
    QStringList parts;
    for (const auto [text, nodes] : nodesByText.asKeyValueRange())
        parts << (m_entries.size() == 1 ? text : u"#### On %1\n%2"_s.arg(format::someOf(nodes, 20), text));
    return parts.join(u"\n\n");
}

std::vector<const JobBatch::Entry*> JobBatch::startable(bool overrides) const
{
    std::vector<const Entry*> found;
    for (const Entry& entry : m_entries) {
        if (entry.stage == BatchStage::Planned && entry.plan.refusal(overrides).isEmpty())
            found.push_back(&entry);
    }
    return found;
}

bool JobBatch::needsPassword(bool overrides) const
{
    return std::ranges::any_of(startable(overrides), [](const Entry* each) { return each->plan.needsPassword; });
}

void JobBatch::setRequest(LaunchRequest request)
{
    const bool isOfSameFacts = request.recipe == m_request.recipe
                               && request.values.value(u"program"_s) == m_request.values.value(u"program"_s);
    m_request = std::move(request);
    if (!isOfSameFacts) {
        checkAgain();
        return;
    }
    for (Entry& entry : m_entries) {
        if (entry.stage == BatchStage::Planned)
            entry.plan = JobPlan::of(m_request, entry.facts);
    }
    Q_EMIT changed();
}

void JobBatch::checkAgain()
{
    m_work = std::make_unique<QObject>();
    for (Entry& entry : m_entries) {
        if (entry.stage != BatchStage::Started)
            entry = {entry.site};
    }
    advance();
}

void JobBatch::start(bool overrides, const QString& password)
{
    m_password = password;
    m_isPasswordProven = m_wasPasswordRefused = false;
    for (const Entry* each : startable(overrides))
        m_entries[size_t(each - m_entries.data())].stage = BatchStage::Queued;
    advance();
}

void JobBatch::advance()
{
    qsizetype active = count(BatchStage::Checking) + count(BatchStage::Starting);
    // A typing error would count against the account on each node.
    bool isOnTrial = std::ranges::any_of(
        m_entries, [](const Entry& each) { return each.stage == BatchStage::Starting && each.plan.needsPassword; });
    for (Entry& entry : m_entries) {
        const bool needsPassword = entry.stage == BatchStage::Queued && entry.plan.needsPassword;
        if (needsPassword && m_wasPasswordRefused) {
            entry.stage = BatchStage::Planned;
            entry.problem = u"it was not tried, since sudo had refused the password elsewhere"_s;
        } else if (active < mostNodesAtOnce && entry.stage == BatchStage::Unchecked) {
            ++active;
            entry.stage = BatchStage::Checking;
            check(entry, [this, &entry] { settle(entry, {}); });
        } else if (active < mostNodesAtOnce && entry.stage == BatchStage::Queued
                   && (!needsPassword || m_isPasswordProven || !std::exchange(isOnTrial, true))) {
            ++active;
            entry.stage = BatchStage::Starting;
            const auto next = [this, &entry, reviewed = entry.plan] { launch(entry, reviewed); };
            entry.site.clock->now() - entry.facts.time < 2s ? QTimer::singleShot(0, m_work.get(), next)
                                                            : check(entry, next);
        }
    }
    if (!isBusy())
        m_password.clear();
    Q_EMIT changed();
}

void JobBatch::check(Entry& entry, std::function<void()> next)
{
    gatherFacts(entry.site, m_request, 10min, m_work.get(),
                [this, &entry, next = std::move(next)](const LaunchFacts& facts) {
                    entry.facts = facts;
                    entry.plan = JobPlan::of(m_request, facts);
                    next();
                });
}

void JobBatch::launch(Entry& entry, const Plan& reviewed)
{
    const JobPlan& plan = entry.plan;
    if (!plan.obstacle.isEmpty())
        settle(entry, plan.obstacle);
    else if (plan.isRunning)
        noteStart(entry, reviewed, {.isCertain = false, .job = plan.job});
    else if (!plan.isCoveredBy(reviewed) || plan.consents != reviewed.consents)
        settle(entry, u"the node has changed since the commands were shown"_s);
    else
        startJob(entry.site, plan, m_password, m_work.get(),
                 [this, &entry, reviewed](const JobStart& start) { noteStart(entry, reviewed, start); });
}

void JobBatch::noteStart(Entry& entry, const Plan& reviewed, const JobStart& start)
{
    switch (start.outcome) {
    case JobStart::Outcome::Started:
        m_isPasswordProven |= entry.plan.needsPassword && start.isCertain;
        entry.plan.job = start.job;
        entry.stage = BatchStage::Started;
        entry.problem.clear();
        Q_EMIT started(entry.site, start.job);
        advance();
        return;
    case JobStart::Outcome::Overtaken: check(entry, [this, &entry, reviewed] { launch(entry, reviewed); }); return;
    case JobStart::Outcome::SudoRefused:
        m_wasPasswordRefused = true;
        settle(entry, u"sudo refused: "_s + start.problem);
        return;
    case JobStart::Outcome::Failed: settle(entry, start.problem);
    }
}

void JobBatch::settle(Entry& entry, const QString& problem)
{
    entry.stage = BatchStage::Planned;
    entry.problem = problem;
    advance();
}

} // namespace rackglass
