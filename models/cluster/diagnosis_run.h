#pragma once

#include "models/cluster/node_change.h"
#include "models/diagnostics/survey.h"
#include "models/launch/site.h"

namespace rackglass {

/// A node to diagnose, and where what is found there goes.
struct DiagnosisTarget : Site
{
    QString rack() const
    {
        const NodePointer seen = polled();
        return seen ? seen->labels.value(QStringLiteral("rack")) : QString();
    }

    /// Empty for all its devices.
    QList<int> indices;
};

/// What the nodes of one run have in common.
struct DiagnosisContext
{
    DiagnosisPlan plan;
    Result<ProbeFile> probe;
    std::shared_ptr<const Tables> tables;
    const Clock& clock;
    Time run;
};

/// A diagnostic on one node: a survey, the tool, a look at what has changed, and the record.
class DiagnosisRun : public QObject
{
    Q_OBJECT

public:
    enum class State : quint8 { New, Surveying, Ready, Testing, Saving, Done };

    DiagnosisRun(const DiagnosisContext& context, DiagnosisTarget target);

    State state() const { return m_state; }
    const DiagnosisTarget& target() const { return m_target; }
    const NodeDiagnosis& result() const { return m_result; }

    /// It is Ready afterwards, unless there is nothing that can be tested.
    void survey();
    /// Once it is Ready.
    void start();
    /// What has been found so far is kept. If a tool was running, it still looks at the counters and the log, unless
    /// it is cancelled again.
    void cancel();
    /// Ends it at once.
    void giveUp(const QString& why);

Q_SIGNALS:
    void progressed();
    void stateChanged();
    /// A hardware fault, before the end.
    void found();

private:
    template <typename Step>
    auto unlessEnded(Step step)
    {
        return [this, step = std::move(step)](auto&& value) {
            if (m_state < State::Saving)
                step(std::forward<decltype(value)>(value));
        };
    }

    void ask(const RemoteCommand& command, std::function<void(const RemoteOutcome&)> next);
    void takeSurvey(std::function<void()> next);
    /// Returns whether anything is left to test.
    bool choose();
    void prepare();
    NodeChange change();
    void runTool();
    void read(const QByteArray& text);
    void conclude(const RemoteOutcome& outcome);
    void lookAgain();
    void finish();
    void setState(State state, const QString& stage = {});
    void markLoad(Duration length) const;

    const DiagnosisContext& m_context;
    DiagnosisTarget m_target;
    NodePointer m_chosenOn = m_target.polled();
    State m_state = State::New;
    NodeDiagnosis m_result;
    Survey m_survey;
    QDeadlineTimer m_surveyIsFresh;
    std::vector<NodeDiagnosis> m_earlier;
    QMap<int, int> m_dcgmNumbers;
    QByteArray m_unread;
    /// Destroying them cancels the step that is under way, and the tool.
    std::unique_ptr<QObject> m_work = std::make_unique<QObject>();
    std::unique_ptr<QObject> m_tool;
    /// Until the tool's outcome is on the Runs page.
    bool m_isRecording = false;
    bool m_isSaved = false;
    qsizetype m_faultsFound = 0;
    QTimer m_renewal;
};

} // namespace rackglass
