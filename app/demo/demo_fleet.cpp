#include "app/demo/demo_fleet.h"

#include "app/demo/demo_server.h"
#include "models/core/text.h"

namespace rackglass::demo {

Result<std::shared_ptr<DemoFleet>> DemoFleet::start(Simulation simulation, const Clock& clock)
{
    auto listeners = Listeners::open(simulation.size());
    if (!listeners)
        return failure(listeners.error());

    auto fleet = std::make_shared<DemoFleet>();
    fleet->m_addresses = listeners->targets;
    fleet->m_config = {.name = u"demo"_s, .isSimulated = true};
    for (int node = 0; node < simulation.size(); ++node) {
        fleet->m_config.targets << u"%1 name=%2 rack=%3"_s.arg(listeners->targets[node], simulation.nameOf(node),
                                                               simulation.rackOf(node));
    }
    fleet->m_thread.emplace(
        u"demo"_s, [sockets = std::move(listeners->sockets), simulation, &clock, start = clock.now()]() mutable {
            return std::make_unique<DemoServer>(std::move(sockets), simulation, clock, start);
        });
    return fleet;
}

} // namespace rackglass::demo
