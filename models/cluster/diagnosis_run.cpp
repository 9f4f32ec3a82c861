#include "models/cluster/diagnosis_run.h"

#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/diagnostics/dcgm_reader.h"
#include "models/diagnostics/judgement.h"
#include "models/diagnostics/probe_reader.h"
#include "models/diagnostics/qual_reader.h"
#include "models/inspection/device_reader.h"
#include "models/inspection/log_reader.h"
#include "models/store/diagnosis_store.h"
#include "models/store/load_marks.h"

#include <QtConcurrentRun>

namespace rackglass {
namespace {

/// For a device to cool, and for its exporter to show that.
constexpr Duration coolingTime = 90s;
constexpr Duration renewalGap = 30s;

QStringList probeWords(const DiagnosisPlan& plan, const NodeDiagnosis& diagnosis)
{
    QStringList words{u"run_probe"_s, u"--level"_s, nameOf(plan.level), u"--patience"_s,
                      QString::number(toSeconds(plan.patience))};
    if (plan.level == Level::Burn)
        words << u"--seconds"_s << QString::number(plan.burnTime / 1s);
    if (plan.takesBusy)
        words << u"--force"_s;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        if (device.isTaken)
            words << u"--device"_s << device.uuid;
    }
    return words;
}

} // namespace

DiagnosisRun::DiagnosisRun(const DiagnosisContext& context, DiagnosisTarget target)
    : m_context(context)
    , m_target(std::move(target))
    , m_result{.run = context.run,
               .node = m_target.node,
               .level = context.plan.level,
               .tool = context.plan.tool.value_or(Tool::Probe),
               .loadSeconds = context.plan.loadTime() / 1s,
               .stage = u"Waiting"_s}
{
    m_renewal.callOnTimeout(this, [this] { markLoad(renewalGap + coolingTime); });
}

void DiagnosisRun::setState(State state, const QString& stage)
{
    m_result.stage = stage;
    Q_EMIT progressed();
    if (std::exchange(m_state, state) != state)
        Q_EMIT stateChanged();
}

void DiagnosisRun::ask(const RemoteCommand& command, std::function<void(const RemoteOutcome&)> next)
{
    m_target.gateway->run(m_target.node, command, m_work.get(), unlessEnded(std::move(next)));
}

void DiagnosisRun::survey()
{
    setState(State::Surveying, u"Looking at its devices"_s);
    takeSurvey([this] { setState(State::Ready, u"Waiting"_s); });
}

void DiagnosisRun::takeSurvey(std::function<void()> next)
{
    if (const auto login = m_target.gateway->targetToChange(m_target.node); !login) {
        giveUp(u"Not run: "_s + login.error());
        return;
    }
    const auto take = unlessEnded([this, next = std::move(next)](Result<Survey> survey) {
        if (!survey) {
            giveUp(survey.error());
            return;
        }
        m_survey = std::move(*survey);
        m_surveyIsFresh.setRemainingTime(5s);
        choose() ? next() : finish();
    });
    ask(Survey::command(m_context.plan, m_context.probe), [this, take](const RemoteOutcome& outcome) {
        const auto read = [outcome, node = m_target.node, permission = m_target.permission, tables = m_context.tables,
                           now = m_context.clock.now()]() -> Result<Survey> {
            if (outcome.failure && outcome.failure->kind != SshFailure::Kind::Deadline)
                return failure(u"Not reached: "_s + outcome.failure->message);
            Survey survey = Survey::of(outcome, *tables, now);
            const auto allowed = permission(survey.slurm && *survey.slurm ? (*survey.slurm)->name : node);
            return allowed ? Result<Survey>(std::move(survey)) : failure(u"Not run: "_s + allowed.error());
        };
        whenReady(QtConcurrent::run(read), m_work.get(), take);
    });
}

bool DiagnosisRun::choose()
{
    NodeDiagnosis announced = m_result;
    const bool hasExporters = !m_target.gateway->settings().isAgentless;
    m_survey.choose(m_context.plan, m_context.probe,
                    {m_target.indices, m_chosenOn, hasExporters ? m_target.polled() : nullptr}, m_result);
    // A burn draws no more than the user agreed to.
    for (DeviceDiagnosis& device : m_result.devices) {
        if (m_context.plan.level == Level::Burn && m_state == State::Testing && !announced.deviceWith(device.uuid)
            && std::exchange(device.isTaken, false))
            device.set({checks::setup.toString(), Grade::NotTested, u"It was not free when the burn was agreed to"_s});
    }
    return std::ranges::any_of(m_result.devices, &DeviceDiagnosis::isTaken);
}

void DiagnosisRun::start()
{
    setState(State::Testing, u"Starting"_s);
    // A job may have come while it waited.
    if (m_surveyIsFresh.hasExpired())
        takeSurvey([this] { prepare(); });
    else
        prepare();
}

void DiagnosisRun::markLoad(Duration length) const
{
    QStringList keys;
    for (const DeviceDiagnosis& device : m_result.devices) {
        // The probe has stopped testing one that did not pass, and no longer watches it.
        if (device.isTaken && std::ranges::none_of(device.checks, [](const Check& each) {
                return each.grade > Grade::Warning && !each.isOptional;
            }))
            keys << loadKeyOf(m_target.node, device.index, device.identity)
                 << loadKeyOf(m_target.node, device.index, {});
    }
    QThreadPool::globalInstance()->start(
        [keys, until = m_context.clock.now() + length] { rackglass::markLoad(keys, until); });
}

/// It is stored unfinished first, so that a run that was cut off is on record as that.
void DiagnosisRun::prepare()
{
    m_result.beganAt = m_context.clock.now();
    QStringList identities;
    for (const DeviceDiagnosis& device : m_result.devices)
        identities << device.identity;
    const auto work = [store = m_target.store, result = m_result, identities] {
        return saveDiagnosis(store, result).and_then([&] { return storedDiagnosesOf(store, identities, 20); });
    };
    whenReady(QtConcurrent::run(work), m_work.get(), unlessEnded([this](Result<std::vector<NodeDiagnosis>> earlier) {
                  if (!earlier) {
                      giveUp(u"Not run, since it could not be recorded. "_s + earlier.error());
                      return;
                  }
                  m_earlier = std::move(*earlier);
                  runTool();
              }));
}

NodeChange DiagnosisRun::change()
{
    const DiagnosisPlan& plan = m_context.plan;
    const Duration burn = plan.level == Level::Burn ? plan.burnTime : 0s;
    NodeChange change{m_target.node, u"Diagnose (%1)"_s.arg(nameOf(plan.level))};
    change.deadline = burn + std::to_array<Duration>({10min, 30min, 90min}).at(size_t(plan.level));
    if (m_result.tool == Tool::Probe) {
        change.commands = u"hash=%1\n"_s.arg(m_context.probe->sha256) + remoteScript(u"probe"_s)
                          + shellLine(probeWords(plan, m_result));
        change.parameters.insert(u"program"_s, m_survey.hasProbe ? QString() : m_context.probe->base64);
    } else if (m_result.tool == Tool::Dcgm) {
        m_dcgmNumbers = dcgmNumbers(m_result, m_survey.dcgmDiscovery);
        change.commands = remoteScript(u"diagnosis_lock"_s) + shellLine(dcgmWords(plan, m_dcgmNumbers.values()));
    } else {
        change.commands = remoteScript(u"diagnosis_lock"_s) + qualScript(plan, m_result);
    }
    return change;
}

void DiagnosisRun::runTool()
{
    setState(State::Testing, u"Running the "_s + inWords(m_result.tool));
    markLoad(renewalGap + coolingTime);
    m_renewal.start(renewalGap);
    m_tool = std::make_unique<QObject>();
    m_isRecording = true;
    const ChangeWatcher watcher{m_tool.get(), std::bind_front(&DiagnosisRun::read, this),
                                std::bind_front(&DiagnosisRun::conclude, this)};
    makeChange(
        *m_target.gateway, m_target.store, change(), m_context.clock.now(), this,
        [this](const Result<Run>& run) {
            if (run && run->outcome == Run::Outcome::Started)
                return;
            m_isRecording = false;
            if (m_tool)
                giveUp(u"Not run: "_s + (run ? run->output : run.error()));
            else if (m_isSaved)
                setState(State::Done);
        },
        watcher);
}

void DiagnosisRun::read(const QByteArray& text)
{
    if (m_result.tool != Tool::Probe)
        return;
    const QList<QByteArray> lines = (m_unread + text).split('\n');
    m_unread = lines.back().right(4096);
    for (const QByteArray& line : lines.first(lines.size() - 1))
        readProbeLine(line, m_result, m_context.clock.now());
    Q_EMIT progressed();
    // A burn goes on for hours, and may not get to its end.
    const auto faults =
        std::ranges::count(m_result.devices, Grade::HardwareFault, std::bind_front(&NodeDiagnosis::gradeOf, &m_result));
    const bool isOnPeers =
        std::ranges::any_of(m_result.devices, [](const DeviceDiagnosis& each) { return !each.peers.empty(); });
    if (std::exchange(m_faultsFound, faults) < faults && !isOnPeers) {
        std::ignore = QtConcurrent::run(saveDiagnosis, m_target.store, m_result);
        Q_EMIT found();
    }
}

void DiagnosisRun::conclude(const RemoteOutcome& outcome)
{
    m_tool.release()->deleteLater();
    if (!outcome.sections(u"locked"_s).isEmpty()) {
        giveUp(u"Another diagnostic is running on this node, or still hangs there"_s);
        return;
    }
    if (m_result.tool == Tool::Probe)
        concludeProbe(outcome, m_result);
    else if (m_result.tool == Tool::Dcgm)
        readDcgm(outcome, m_dcgmNumbers, m_result);
    else
        readQual(outcome, m_result);
    lookAgain();
}

/// The log first, since it is when the driver hangs that it is needed most.
void DiagnosisRun::lookAgain()
{
    for (DeviceDiagnosis& device : m_result.devices)
        device.activity.clear();
    setState(State::Testing, u"Comparing the counters and the kernel log"_s);
    const Duration window = m_context.clock.now() - *m_result.beganAt + 2min;
    const RemoteCommand logCommand{
        .script = remoteScript(u"kernel_log"_s),
        .parameters = {{u"window"_s, QString::number(window / 1s)}, {u"most"_s, QString::number(mostLogLines)}},
        .deadline = 45s};
    ask(logCommand, [this](const RemoteOutcome& log) {
        if (log.failure && log.failure->kind != SshFailure::Kind::Deadline) {
            giveUp(u"It cannot be reached after the test: "_s + log.failure->message);
            return;
        }
        compareLog(m_result, readKernelLog(log, *m_context.tables, m_context.clock.now()), m_survey.cursor);
        ask({.script = remoteScript(u"smi"_s), .deadline = 45s}, [this](const RemoteOutcome& counters) {
            compareCounters(m_result, m_survey.devices,
                            readDevices(counters, {}, *m_context.tables, m_context.clock.now()));
            finish();
        });
    });
}

void DiagnosisRun::cancel()
{
    if (m_tool) {
        m_tool.reset();
        m_result.checks.push_back({checks::run.toString(), Grade::NotTested, u"Cancelled"_s});
        lookAgain();
    } else if (m_state < State::Saving) {
        giveUp(u"Cancelled"_s);
    }
}

void DiagnosisRun::giveUp(const QString& why)
{
    if (!std::ranges::contains(m_result.checks, why, &Check::text))
        m_result.checks.push_back({checks::run.toString(), Grade::NotTested, why});
    finish();
}

void DiagnosisRun::finish()
{
    // This may be inside a call of its own.
    m_work.release()->deleteLater();
    m_tool.reset();
    if (m_renewal.isActive())
        markLoad(coolingTime);
    m_renewal.stop();
    judgeSpeeds(m_result, std::exchange(m_earlier, {}));
    judgePeers(m_result);
    thinSamples(m_result);
    m_result.endedAt = m_context.clock.now();
    setState(State::Saving);
    whenReady(QtConcurrent::run(saveDiagnosis, m_target.store, m_result), this, [this](const Result<>& saved) {
        if (!saved)
            m_result.checks.push_back(
                {u"Record"_s, Grade::NotTested, u"This result was not saved. "_s + saved.error(), true});
        m_isSaved = true;
        if (!m_isRecording)
            setState(State::Done);
    });
}

} // namespace rackglass
