#include "models/cluster/diagnosis_batch.h"

#include "models/core/files.h"
#include "models/core/format.h"
#include "models/core/text.h"
#include "models/core/when_ready.h"

#include <QtConcurrentRun>

namespace rackglass {
namespace {

using State = DiagnosisRun::State;

constexpr int mostSurveying = 16;
constexpr int mostTesting = 64;

/// The most that so many of them draw together.
double sumOfLargest(std::vector<double> watts, int count)
{
    std::ranges::sort(watts, std::greater());
    return std::accumulate(watts.begin(), watts.begin() + std::min<qsizetype>(count, std::ssize(watts)), 0.0);
}

} // namespace

DiagnosisBatch::DiagnosisBatch(const DiagnosisPlan& plan, std::vector<DiagnosisTarget> targets,
                               std::shared_ptr<const Tables> tables, const Clock& clock)
    : m_context{plan, {}, std::move(tables), clock, clock.now()}
    , m_isConfirmed(plan.level != Level::Burn)
{
    for (QTimer* timer : {&m_advancing, &m_announcing})
        timer->setSingleShot(true);
    m_advancing.callOnTimeout(this, &DiagnosisBatch::advance);
    m_announcing.callOnTimeout(this, &DiagnosisBatch::progressed);
    for (DiagnosisTarget& target : targets) {
        const DiagnosisRun* run =
            m_runs.emplace_back(std::make_unique<DiagnosisRun>(m_context, std::move(target))).get();
        connect(run, &DiagnosisRun::progressed, this, [this] {
            if (!m_announcing.isActive())
                m_announcing.start(200ms);
        });
        connect(run, &DiagnosisRun::stateChanged, this, [this, run] {
            m_advancing.start(0);
            if (run->state() != State::Done)
                return;
            ++m_done;
            Q_EMIT reported(run->result());
            if (isFinished()) {
                m_burnLocks.clear();
                Q_EMIT finished();
            }
        });
        connect(run, &DiagnosisRun::found, this, [this, run] { Q_EMIT reported(run->result()); });
    }
    whenReady(QtConcurrent::run(&ProbeFile::load), this, [this](Result<ProbeFile> probe) {
        m_context.probe = std::move(probe);
        m_isLoaded = true;
        if (m_context.plan.level == Level::Burn && !isFinished())
            lockForBurn();
        advance();
    });
}

void DiagnosisBatch::lockForBurn()
{
    for (const auto& run : m_runs) {
        const QString& store = run->target().store;
        if (!m_burnLocks.contains(store))
            makePrivateFolder(store);
        if (run->state() == State::New
            && !m_burnLocks.try_emplace(store, store + u"/burn.lock"_s).first->second.tryToHold())
            run->giveUp(u"Another burn is under way in this cluster, and together they could overload a rack"_s);
    }
}

std::vector<const NodeDiagnosis*> DiagnosisBatch::results() const
{
    std::vector<const NodeDiagnosis*> all;
    all.reserve(m_runs.size());
    for (const auto& run : m_runs)
        all.push_back(&run->result());
    return all;
}

void DiagnosisBatch::advance()
{
    std::map<State, int> counts;
    QHash<QString, int> testingByRack;
    for (const auto& run : m_runs) {
        ++counts[run->state()];
        testingByRack[run->target().rack()] += run->state() == State::Testing ? 1 : 0;
    }
    const bool isBurn = plan().level == Level::Burn;
    for (const auto& run : m_isLoaded ? std::span(m_runs) : std::span<std::unique_ptr<DiagnosisRun>>()) {
        int& inRack = testingByRack[run->target().rack()];
        // But for a burn, a survey that had to wait would only be made again.
        const bool hasRoom =
            isBurn || counts[State::Surveying] + counts[State::Ready] + counts[State::Testing] < mostTesting;
        if (run->state() == State::New && counts[State::Surveying] < mostSurveying && hasRoom) {
            ++counts[State::Surveying];
            run->survey();
        } else if (run->state() == State::Ready && m_isConfirmed && (!isBurn || inRack < plan().burningNodesPerRack)) {
            ++inRack;
            run->start();
        }
    }
    if (!m_isConfirmed && m_question.isEmpty() && counts[State::Ready] > 0
        && counts[State::New] + counts[State::Surveying] == 0) {
        m_question = burnInWords();
        Q_EMIT asked();
    }
}

QString DiagnosisBatch::burnInWords() const
{
    std::map<QString, std::vector<double>> wattsByRack;
    int nodes = 0;
    int devices = 0;
    int unknown = 0;
    for (const auto& run : m_runs) {
        if (run->state() != State::Ready)
            continue;
        ++nodes;
        double& watts = wattsByRack[run->target().rack()].emplace_back();
        for (const DeviceDiagnosis& device : run->result().devices) {
            devices += device.isTaken ? 1 : 0;
            unknown += device.isTaken && !device.limitWatts ? 1 : 0;
            watts += device.isTaken ? device.limitWatts.value_or(0) : 0;
        }
    }
    const int atOnce = plan().burningNodesPerRack;
    double total = 0;
    double largest = 0;
    qsizetype turns = 1;
    for (const auto& [rack, watts] : wattsByRack) {
        const double ofRack = sumOfLargest(watts, atOnce);
        total += ofRack;
        largest = std::max(largest, ofRack);
        turns = std::max<qsizetype>(turns, (std::ssize(watts) + atOnce - 1) / atOnce);
    }
    QString text = u"The burn holds %1 on %2 at full power for %3. "_s.arg(
        format::count(devices, u"device"), format::count(nodes, u"node"), format::length(plan().burnTime));
    if (unknown < devices)
        text += u"The devices will draw up to %1 at once%2. "_s.arg(
            format::watts(total),
            wattsByRack.size() > 1 ? u", %1 in one rack"_s.arg(format::watts(largest)) : QString());
    if (unknown > 0)
        text += u"The power limit of %1 is not known. "_s.arg(format::count(unknown, u"device"));
    if (turns > 1)
        text += u"With %1 of a rack at a time, that takes %2 turns. "_s.arg(format::count(atOnce, u"node"),
                                                                            QString::number(turns));
    return text.trimmed();
}

void DiagnosisBatch::confirm()
{
    m_isConfirmed = m_isConfirmed || !m_question.isEmpty();
    m_question.clear();
    advance();
}

void DiagnosisBatch::cancel()
{
    m_question.clear();
    for (const auto& run : m_runs)
        run->cancel();
}

} // namespace rackglass
