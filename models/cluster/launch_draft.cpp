#include "models/cluster/launch_draft.h"

#include "models/cluster/cluster.h"
#include "models/cluster/server_desk.h"
#include "models/core/text.h"
#include "models/launch/preflight.h"

namespace rackglass {

LaunchDraft::LaunchDraft(Cluster& cluster, QObject* parent)
    : QObject(parent)
    , m_cluster(cluster)
{
    m_pause.setSingleShot(true);
    m_pause.callOnTimeout(this, &LaunchDraft::checkAgain);
}

void LaunchDraft::setInput(const Input& input)
{
    m_node = input.node;
    m_request =
        m_cluster.servers().catalog().request(input.recipe, input.values).transform([&input](LaunchRequest request) {
            request.devices = input.devices;
            request.replaces = input.replaces;
            request.token = input.token.trimmed();
            return request;
        });
    const QStringList subject{input.node,
                              input.recipe,
                              input.values.value(u"model"_s),
                              input.values.value(u"program"_s),
                              input.values.value(u"environment"_s),
                              input.token};
    if (!m_request || subject != m_subject) {
        // Not for every letter that is typed.
        const bool isTyping = m_subject.mid(0, 2) == subject.first(2);
        m_pause.stop();
        m_reading.reset();
        m_facts.reset();
        m_subject = m_request ? subject : subject.first(2);
        if (m_request)
            m_pause.start(isTyping ? 500ms : 0ms);
    }
    replan();
}

void LaunchDraft::checkAgain()
{
    if (!m_request || m_node.isEmpty())
        return;
    m_facts.reset();
    m_reading = std::make_unique<QObject>();
    gatherFacts(m_cluster.siteOf(m_node), *m_request, 10min, m_reading.get(), [this](const LaunchFacts& facts) {
        m_facts = facts;
        replan();
    });
    replan();
}

void LaunchDraft::replan()
{
    m_plan = m_request && m_facts ? std::optional(LaunchPlan::of(*m_request, *m_facts)) : std::nullopt;
    Q_EMIT changed();
}

} // namespace rackglass
