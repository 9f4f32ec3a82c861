#include "app/prepared_source.h"

#include "models/cluster/saved_clusters.h"
#include "models/core/text.h"

namespace rackglass {

Result<ClusterConfig> SourceChoice::resolved() const
{
    if (demoSize) {
        if (config.ssh.isAgentless || !config.ssh.via.isEmpty())
            return failure(u"The demo's nodes are simulated, and are never contacted over SSH"_s);
        return ClusterConfig{.name = u"demo"_s, .isSimulated = true}.overriddenBy(config);
    }
    if (const QString name = isEmpty() ? saved::lastCluster() : savedName; !name.isEmpty())
        return saved::loadCluster(name).transform(
            [this](const ClusterConfig& base) { return base.overriddenBy(config); });
    if (isEmpty())
        return failure(u"No nodes given: name some, or use --nodes FILE, --prometheus URL, --cluster NAME or --demo"_s);
    return config;
}

Result<PreparedSource> PreparedSource::from(const SourceChoice& choice)
{
    PreparedSource source;
    auto config = choice.resolved();
    if (config && choice.demoSize) {
        const auto fleet = demo::DemoFleet::start({*choice.demoSize, demo::Simulation::Kind::Mixed});
        if (!fleet)
            return failure(fleet.error());
        source.demo = *fleet;
        config->targets = source.demo->config().targets;
    }
    return config.and_then(&ClusterSetup::prepare)
        .and_then([&source](ClusterSetup setup) { return (source.setup = std::move(setup)).useStore(); })
        .transform([&source] { return std::move(source); });
}

} // namespace rackglass
