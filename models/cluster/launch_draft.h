#pragma once

#include "models/launch/launch_plan.h"
#include "models/launch/site.h"

namespace rackglass {

class Cluster;

/// A launch while it is being filled in. Each change is planned at once, and the node is read again only when needed.
class LaunchDraft : public QObject
{
    Q_OBJECT

public:
    struct Input
    {
        QString node;
        QString recipe;
        Values values;
        QList<int> devices;
        QString replaces;
        QString token;
    };

    explicit LaunchDraft(Cluster& cluster, QObject* parent = nullptr);

    void setInput(const Input& input);
    /// Why it is incomplete, if it is.
    const Result<LaunchRequest>& request() const { return m_request; }
    /// None while the node is being read.
    const std::optional<LaunchPlan>& plan() const { return m_plan; }
    void checkAgain();

Q_SIGNALS:
    void changed();

private:
    void replan();

    Cluster& m_cluster;
    QString m_node;
    Result<LaunchRequest> m_request = failure({});
    /// What the facts depend on.
    QStringList m_subject;
    std::optional<LaunchFacts> m_facts;
    std::optional<LaunchPlan> m_plan;
    std::unique_ptr<QObject> m_reading;
    QTimer m_pause;
};

} // namespace rackglass
