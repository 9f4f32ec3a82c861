#include "models/cluster/job_desk.h"

#include "models/cluster/cluster.h"
#include "models/cluster/server_desk.h"
#include "models/core/format.h"
#include "models/launch/job_report.h"
#include "models/reports/run_report.h"
#include "models/store/run_store.h"

namespace rackglass {

JobDesk::JobDesk(Cluster& cluster)
    : m_cluster(cluster)
    , m_reading([this](const Result<std::vector<Run>>& runs) {
        // Without their recipes, a failure could not be explained.
        for (const Run& run :
             runs && !m_cluster.servers().catalog().recipes.isEmpty() ? std::span(*runs) : std::span<const Run>())
            watch(m_cluster.siteOf(run.node), *run.job, false);
    })
{
    m_announcing.setSingleShot(true);
    m_announcing.setInterval(50ms);
    m_announcing.callOnTimeout(this, &JobDesk::changed);
    // The command line starts jobs too.
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, [this, ticker] {
        ticker->setInterval(3s);
        m_reading.run([store = m_cluster.files().store](const auto&) { return unfinishedJobs(store); });
    });
    ticker->start(500ms);
}

const JobWatch* JobDesk::find(const QString& attempt) const
{
    const auto found = m_watches.find(attempt);
    return found == m_watches.end() ? nullptr : found->second.get();
}

qsizetype JobDesk::runningCount() const
{
    return std::ranges::count_if(m_watches, [](const auto& each) { return !each.second->job().hasEnded(); });
}

QString JobDesk::pollingOf(const QString& node, const Job& job) const
{
    const RecipePointer recipe = m_cluster.servers().catalog().recipeOf(job.recipe);
    const NodePointer polled = m_cluster.snapshot()->share(node);
    if (job.state != Job::State::Succeeded || !recipe->has(NamedCheck::Exporter) || !polled)
        return {};
    const ClusterConfig& config = m_cluster.config();
    const int port = recipe->completed(job.values).value(u"port"_s).toInt();
    if (std::ranges::any_of(polled->exporters, [port](const ExporterStatus& each) {
            return each.port == port && each.state == ExporterState::Answering;
        }))
        return u"Rackglass is reading it"_s;
    if (config.ssh.isAgentless)
        return u"This cluster is read over SSH. Turn that off to poll its exporters"_s;
    return config.prometheus.isUsed()
               ? u"It is read once the metrics server scrapes %1:%2"_s.arg(node, QString::number(port))
               : u"It is not being read yet. If that lasts, open port %2 in the firewall, or add %1:%2 to the targets"_s
                     .arg(node, QString::number(port));
}

JobDesk::Standing JobDesk::standingOf(const Run& run) const
{
    if (!run.job)
        return {run.outcome > Run::Outcome::Succeeded ? Health::Warning : Health::Ok, nameOf(run.outcome), gistOf(run)};
    const JobWatch* watch = find(run.job->attempt);
    const Job& job = watch ? watch->job() : *run.job;
    if (watch && !job.hasEnded() && !watch->problem().isEmpty())
        return {Health::Warning, u"Unknown"_s, watch->problem()};
    return {healthOf(job), stateInWords(job), job.result};
}

void JobDesk::follow(const Site& site, const Job& job)
{
    m_cluster.noteSshUse();
    watch(site, job, true);
    Q_EMIT started(job.attempt);
}

void JobDesk::watch(const Site& site, const Job& job, bool isAttended)
{
    if (m_watches.contains(job.attempt))
        return;
    // The store has the end of their logs.
    constexpr size_t mostKept = 200;
    std::erase_if(m_watches, [excess = std::ssize(m_watches) - qsizetype(mostKept)](const auto& each) mutable {
        return each.second->isFinished() && each.second->problem().isEmpty() && excess-- > 0;
    });
    const JobWatch* added = (m_watches[job.attempt] = std::make_unique<JobWatch>(
                                 site, m_cluster.servers().catalog().recipeOf(job.recipe), job, isAttended))
                                .get();
    connect(added, &JobWatch::changed, this, [this, added] { noteChange(*added); });
}

void JobDesk::noteChange(const JobWatch& watch)
{
    if (watch.isFinished()) {
        m_cluster.pollAgain(watch.site().node);
        Q_EMIT recorded();
    }
    if (!m_announcing.isActive())
        m_announcing.start();
}

void JobDesk::cancel(const QString& attempt)
{
    if (const auto found = m_watches.find(attempt); found != m_watches.end()) {
        found->second->cancel([this](const Result<>& taken) {
            Q_EMIT taken ? recorded() : failed(u"The job was not cancelled: "_s + taken.error());
        });
    }
}

} // namespace rackglass
