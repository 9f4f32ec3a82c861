#pragma once

#include "models/fleet/dossier.h"
#include "models/fleet/job.h"
#include "models/launch/launch_check.h"

#include <QTextBrowser>
#include <QTimer>

namespace rackglass {

/// A card of timelines and facts, one section under another. All that it is given is plain text.
class ReportView : public QTextBrowser
{
    Q_OBJECT

public:
    explicit ReportView(QWidget* parent = nullptr);

    void addText(const QString& title, const QStringList& paragraphs);
    void addStory(const QString& title, const std::vector<Event>& story, Time now);
    /// An empty value reads "not exported", with a link to the counters file if `offersCounters`.
    void addFacts(const QString& title, const std::vector<Details::Fact>& facts, bool offersCounters = false);
    void addChecks(const QString& title, const LaunchChecks& checks, const QStringList& consents);
    void addSteps(const Job& job);
    /// Shows what has been added since the last call.
    void finish();

Q_SIGNALS:
    /// By a link of a check, or by way of the counters file.
    void remedyChosen(const rackglass::Remedy& remedy);

private:
    void addSection(const QString& title, const QString& rows);
    void showLatest();

    QString m_draft;
    QString m_latest;
    QString m_shown;
    QTimer m_hold;
    /// By the text of their links.
    QHash<QString, Remedy> m_remedies;
};

} // namespace rackglass
