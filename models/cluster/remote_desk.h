#pragma once

#include "models/cluster/diagnosis_batch.h"
#include "models/fleet/selection.h"
#include "models/inspection/inspection.h"

#include <QElapsedTimer>
#include <QFuture>

#include <deque>

namespace rackglass {

class Cluster;

/// What a watched cluster does on its nodes over SSH: when the user asks, and by itself to save a kernel log.
class RemoteDesk : public QObject
{
    Q_OBJECT

public:
    RemoteDesk(Cluster& cluster, std::shared_ptr<const Tables> tables);

    /// In place of one that is under way. What it finds in the kernel log goes into the incidents.
    void inspect(const QString& node, bool isWhole);
    void cancel(const QString& node);
    /// The latest that the user asked for, as far as it has come; null if there is none.
    const Inspection* inspectionOf(const QString& node) const;

    /// It goes on whatever page is shown. `recorded` is as for makeChange(), and is not called once `context` has gone.
    void change(const NodeChange& change, QObject* context, std::function<void(const Result<Run>&)> recorded);
    QFuture<Result<>> openTerminal(const QString& node);

    /// It goes on whatever page is shown. Fails where none can be run.
    Result<> diagnose(const DiagnosisPlan& plan, const Selection::Cells& cells);

    /// Those that have been started here and have not finished, and the latest that has; oldest first.
    const std::vector<std::unique_ptr<DiagnosisBatch>>& diagnoses() const { return m_diagnoses; }

Q_SIGNALS:
    void inspected(const QString& node);
    void runsChanged();
    void diagnosisStarted();
    void diagnosisChanged();

private:
    struct Visit
    {
        Inspection found;
        std::unique_ptr<QObject> work;
    };
    struct Reading
    {
        /// Of the last that succeeded, and of the last that was tried.
        std::optional<Time> readAt;
        std::optional<Time> triedAt;
    };

    Inspection merge(Inspection found);
    void noteIncidents(const IncidentList& list);
    void want(const QString& node);
    void readWanted();

    Cluster& m_cluster;
    std::shared_ptr<const Tables> m_tables;
    std::map<QString, Visit> m_visits;
    std::vector<std::unique_ptr<DiagnosisBatch>> m_diagnoses;

    std::optional<qint64> m_mark;
    /// Those with a critical incident go first.
    std::deque<QString> m_wanted;
    QHash<QString, Reading> m_readings;
    int m_running = 0;
    QTimer m_timer;
};

} // namespace rackglass
