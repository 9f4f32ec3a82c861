#include "app/prepared_source.h"

#include "models/cluster/saved_clusters.h"
#include "models/core/text.h"

namespace rackglass {

Result<PreparedSource> PreparedSource::from(const SourceChoice& choice)
{
    PreparedSource source;
    Result<ClusterConfig> config = choice.config;
    if (choice.demoSize) {
        config =
            demo::DemoFleet::start({*choice.demoSize, demo::Simulation::Kind::Mixed}).map([&source](const auto& fleet) {
                source.demo = fleet;
                return fleet->config();
            });
    } else if (const QString name = choice.isEmpty() ? saved::lastCluster() : choice.savedName; !name.isEmpty()) {
        config = saved::loadCluster(name);
    } else if (choice.isEmpty()) {
        return failure(u"No nodes given: name some, or use --nodes FILE, --cluster NAME or --demo"_s);
    }

    return config
        .and_then([&](const ClusterConfig& base) { return ClusterSetup::prepare(base.overriddenBy(choice.config)); })
        .map([&source](ClusterSetup setup) {
            source.setup = std::move(setup);
            return std::move(source);
        });
}

} // namespace rackglass
