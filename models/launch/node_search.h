#pragma once

#include "models/launch/launch_plan.h"
#include "models/launch/site.h"

namespace rackglass {

/// Runs the preflight of one request on many nodes, a few at a time.
class NodeSearch : public QObject
{
    Q_OBJECT

public:
    struct Finding
    {
        bool fits() const { return plan.refusal(false).isEmpty(); }
        /// The devices that it would get, or why it does not fit.
        QString inWords() const;

        QString node;
        LaunchPlan plan;
    };

    /// The nodes that are worth a login, by what their exporters show; those with the most idle devices first.
    static QStringList candidates(const Snapshot& snapshot, const LaunchRequest& request);

    /// It ends early once it has found `enough`.
    NodeSearch(std::vector<Site> sites, LaunchRequest request, size_t enough);

    /// The best first.
    const std::vector<Finding>& findings() const { return m_findings; }
    size_t total() const { return m_sites.size(); }
    bool isFinished() const { return m_running == 0; }

Q_SIGNALS:
    void changed();

private:
    void askNext();

    std::vector<Site> m_sites;
    LaunchRequest m_request;
    size_t m_enough;

    size_t m_next = 0;
    int m_running = 0;
    std::vector<Finding> m_findings;
};

} // namespace rackglass
