#include "models/cluster/remote_desk.h"

#include "models/cluster/cluster.h"
#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/remote/terminal.h"

#include <QtConcurrentRun>

namespace rackglass {
namespace {

constexpr int mostAtOnce = 8;
/// Of the nodes that share an incident. They share its cause too.
constexpr qsizetype mostMembers = 8;
constexpr Duration shortestGap = 15s;
/// The vendors' tools show no Xid, so without exporters the log is read all the time.
constexpr Duration agentlessGap = 2min;

} // namespace

RemoteDesk::RemoteDesk(Cluster& cluster, std::shared_ptr<const Tables> tables)
    : m_cluster(cluster)
    , m_tables(std::move(tables))
{
    connect(&cluster, &Cluster::incidentsChanged, this,
            [this](const std::shared_ptr<const IncidentList>& list) { noteIncidents(*list); });
    connect(&cluster.gateway(), &Gateway::signedIn, this, [this](const QString& node) {
        if (const Reading reading = m_readings.value(node); reading.readAt < reading.triedAt)
            want(node);
    });
    m_timer.callOnTimeout(this, &RemoteDesk::readWanted);
    m_timer.start(1s);
}

void RemoteDesk::inspect(const QString& node, bool isWhole)
{
    // What is shown of the devices is read again too, and does not vanish.
    const Inspection* before = inspectionOf(node);
    isWhole = isWhole || (before && before->system);
    Visit& visit = m_visits[node] = {{.node = node, .time = m_cluster.clock().now()}, std::make_unique<QObject>()};
    rackglass::inspect(m_cluster.gateway(), m_tables, m_cluster.clock(), node, {.isWhole = isWhole}, visit.work.get(),
                       [this, &visit](const Inspection& found) {
                           if (found.log && !visit.found.log)
                               m_cluster.noteSshUse();
                           visit.found = found.isFinished ? merge(found) : found;
                           Q_EMIT inspected(found.node);
                       });
    Q_EMIT inspected(node);
}

void RemoteDesk::cancel(const QString& node)
{
    const auto visit = m_visits.find(node);
    if (visit == m_visits.end() || visit->second.found.isFinished)
        return;
    Inspection& found = visit->second.found;
    visit->second.work.reset();
    found.isFinished = true;
    found.error = u"cancelled"_s;
    found = merge(found);
    Q_EMIT inspected(node);
}

const Inspection* RemoteDesk::inspectionOf(const QString& node) const
{
    const auto visit = m_visits.find(node);
    return visit == m_visits.end() ? nullptr : &visit->second.found;
}

Inspection RemoteDesk::merge(Inspection found)
{
    const SnapshotPointer snapshot = m_cluster.snapshot();
    const Node* node = snapshot->find(found.node);
    if (node && found.contradicts(*node)) {
        found.error = Inspection::anotherMachine();
        return found;
    }
    if (node)
        found.addSchedulersOf(*node);
    if (found.log)
        m_cluster.mergeLog(found.node, *found.log);
    return found;
}

void RemoteDesk::change(const NodeChange& change, QObject* context, std::function<void(const Result<Run>&)> recorded)
{
    const auto note = [this, listener = QPointer(context), recorded = std::move(recorded)](const Result<Run>& run) {
        if (run && run->outcome == Run::Outcome::Succeeded)
            m_cluster.noteSshUse();
        Q_EMIT runsChanged();
        if (listener)
            recorded(run);
    };
    const Site site = m_cluster.siteOf(change.node);
    whenReady(QtConcurrent::run(site.permission, change.slurmName), this, [=, this](const Result<>& allowed) {
        if (allowed)
            makeChange(*site.gateway, site.store, change, site.clock->now(), this, note);
        else
            note(failure(allowed.error()));
    });
}

QFuture<Result<>> RemoteDesk::openTerminal(const QString& node)
{
    const auto target = m_cluster.gateway().targetToChange(node);
    if (target)
        m_cluster.noteSshUse();
    return QtConcurrent::run([target, permission = m_cluster.siteOf(node).permission] {
        return permission({}).and_then([&target] { return target.and_then(rackglass::openTerminal); });
    });
}

Result<> RemoteDesk::diagnose(const DiagnosisPlan& plan, const Selection::Cells& cells)
{
    if (const QString why = m_cluster.gateway().whyNoChanges(); !why.isEmpty())
        return failure(why);

    std::vector<DiagnosisTarget> targets;
    for (const SnapshotPointer snapshot = m_cluster.snapshot(); const NodePointer& node : snapshot->nodes) {
        const Selection::SlotSet slots = cells.value(node->name);
        QList<int> indices;
        for (const Device& device : node->devices) {
            if (slots[size_t(device.slot)])
                indices << device.index();
        }
        // All of a node is also what its exporter does not show.
        if (slots.all() || (slots.any() && node->devices.empty()))
            indices.clear();
        else if (indices.isEmpty())
            continue;
        targets.push_back({m_cluster.siteOf(node->name), indices});
    }
    if (targets.empty())
        return failure(u"no device is selected"_s);

    const DiagnosisBatch* batch =
        m_diagnoses
            .emplace_back(std::make_unique<DiagnosisBatch>(plan, std::move(targets), m_tables, m_cluster.clock()))
            .get();
    for (const auto signal : {&DiagnosisBatch::progressed, &DiagnosisBatch::asked, &DiagnosisBatch::finished})
        connect(batch, signal, this, &RemoteDesk::diagnosisChanged);
    connect(batch, &DiagnosisBatch::reported, this, [this](const NodeDiagnosis& result) {
        if (!result.devices.empty()) {
            m_cluster.noteSshUse();
            m_cluster.mergeDiagnosis(result);
        }
    });
    Q_EMIT diagnosisStarted();
    // Only now has the page let go of them.
    std::erase_if(m_diagnoses, std::mem_fn(&DiagnosisBatch::isFinished));
    return {};
}

void RemoteDesk::noteIncidents(const IncidentList& list)
{
    const auto before = std::exchange(m_mark, list.mark);
    const WatchStatus status = m_cluster.status();
    if (!before || !status.isRecorder || !(status.hasUsedSsh || m_cluster.config().ssh.isAgentless))
        return;
    for (const IncidentPointer& incident : list.incidents) {
        // Also as it ends, since a node that is back may have kept its journal. A silence sends no news, but opens it.
        const bool isNews = std::max(incident->marks.news, incident->marks.opened) > *before;
        if (isNews && incident->peak() == Severity::Critical
            && (!incident->symptoms.front().mergedAt || incident->lead().kind == FaultKind::Diagnostic))
            std::ranges::for_each(incident->nodes().mid(0, mostMembers), std::bind_front(&RemoteDesk::want, this));
    }
    readWanted();
}

void RemoteDesk::want(const QString& node)
{
    std::erase(m_wanted, node);
    if (m_cluster.gateway().targetOf(node))
        m_wanted.push_front(node);
}

void RemoteDesk::readWanted()
{
    const Time now = m_cluster.clock().now();
    const auto isRested = [&](const QString& node, Duration gap) { return m_readings.value(node).triedAt < now - gap; };
    if (m_wanted.empty() && m_cluster.config().ssh.isAgentless && m_cluster.status().isRecorder
        && !m_cluster.files().store.isEmpty()) {
        for (const SnapshotPointer snapshot = m_cluster.snapshot(); const NodePointer& node : snapshot->nodes) {
            if (node->state == NodeState::Up && isRested(node->name, agentlessGap))
                m_wanted.push_back(node->name);
        }
    }
    while (m_running < mostAtOnce) {
        const auto next =
            std::ranges::find_if(m_wanted, [&](const QString& node) { return isRested(node, shortestGap); });
        if (next == m_wanted.end())
            return;
        const QString node = std::move(*next);
        m_wanted.erase(next);
        Reading& reading = m_readings[node];
        reading.triedAt = now;
        Inspection::Request request{.isWhole = false, .isAttended = false};
        request.window =
            reading.readAt ? std::min<Duration>(now - *reading.readAt + 1min, request.window) : request.window;
        ++m_running;
        rackglass::inspect(m_cluster.gateway(), m_tables, m_cluster.clock(), node, request, this,
                           [this, now](const Inspection& found) {
                               if (!found.isFinished)
                                   return;
                               const QString error = merge(found).error;
                               if (found.log && !found.log->source.isEmpty() && error != Inspection::anotherMachine())
                                   m_readings[found.node].readAt = now;
                               else if (!error.isEmpty())
                                   m_cluster.mergeLog(found.node, {.problem = error});
                               --m_running;
                               readWanted();
                           });
    }
}

} // namespace rackglass
