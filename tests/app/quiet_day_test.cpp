#include "app/demo/demo_fleet.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

#include <numbers>

namespace rackglass::test {

/// 24 hours of a healthy fleet, with all that such a fleet does.
class QuietDayTest : public QObject
{
    Q_OBJECT

    struct Card
    {
        double load = 0;
        double heat = 30;
        bool hasBlipped = false;
        double replays = 40'000;
        double corrected = 2e6;
        Duration jobEnds{};

        /// Half a minute on. The cards of a training node all do the same; the others each have a job of their own.
        Gpu advance(int index, bool isTraining, Duration elapsed, QRandomGenerator& random)
        {
            if (isTraining) {
                load = (elapsed / 47min) % 4 == 3 ? 0 : elapsed % 10min < 30s ? 0.3 : 1;
            } else if (elapsed >= jobEnds) {
                load = std::max(random.bounded(14) - 3, 0) / 10.0;
                jobEnds = elapsed + ((1 + random.bounded(90)) * 1min);
            }
            const double room = 2.5 * std::sin(toSeconds(elapsed) / 86'400 * 2 * std::numbers::pi);
            const double power = 70 + (load * (610 + random.bounded(20)));
            heat += (26 + room + (power * (index < 4 ? 0.052 : 0.07)) + (index % 3) - heat) * 0.2;
            replays += random.bounded(8) == 0 ? 3 : 0;
            corrected += index == 5 ? 20 + random.bounded(20) : random.bounded(200) / 199;

            Scenario::Fields fields{{"GPU_TEMP", std::round(heat)},
                                    {"MEMORY_TEMP", std::round(heat + 6)},
                                    {"POWER_USAGE", power},
                                    {"GPU_UTIL", load > 0.4 ? 100 : 100 * load},
                                    {"SM_CLOCK", 1980},
                                    {"CLOCKS_EVENT_REASONS", 0},
                                    {"PCIE_LINK_GEN", 5},
                                    {"PCIE_REPLAY_COUNTER", replays},
                                    {"ECC_SBE_AGG_TOTAL", corrected},
                                    {"ECC_DBE_AGG_TOTAL", index % 2},
                                    {"ECC_DBE_VOL_TOTAL", 0},
                                    {"CORRECTABLE_REMAPPED_ROWS", index / 7},
                                    {"NVLINK_REPLAY_ERROR_COUNT_TOTAL", 12},
                                    {"XID_ERRORS", random.bounded(4000) == 0 ? 31 : 0}};
            if (load == 0)
                fields.insert({{"SM_CLOCK", 345}, {"CLOCKS_EVENT_REASONS", 0x1}, {"PCIE_LINK_GEN", 1}});
            if (load == 1)
                fields.insert({{"SM_CLOCK", 1500 + (index * 20)}, {"CLOCKS_EVENT_REASONS", 0x4}});
            // A blip of hardware slowdown, which lasts one sample.
            if (hasBlipped = !hasBlipped && random.bounded(500) == 0; hasBlipped)
                fields.insert("CLOCKS_EVENT_REASONS", 0x8);
            return {index, fields};
        }
    };

private Q_SLOTS:
    /// Harsher than the demo: two rows of cards, jobs of their own, power caps, a room that warms by day, and reboots.
    void raisesNoAlarmOnARoughButHealthyFleet()
    {
        constexpr int nodes = 8;
        constexpr Duration stride = 15s;
        QRandomGenerator random(7);
        Scenario fleet(nodes);
        std::vector<std::array<Card, 8>> cards(nodes);
        const auto live = [&](int node, Duration elapsed) {
            const bool reloads = random.bounded(2000) == 0;
            if (reloads)
                fleet.reloadDriver(node);
            std::vector<Gpu> gpus;
            for (Card& card : cards[size_t(node)]) {
                card.replays = reloads ? 0 : card.replays;
                gpus.push_back(card.advance(int(gpus.size()), node < 4, elapsed, random));
            }
            fleet.setGpus(node, gpus);
        };
        for (int node = 0; node < nodes; ++node)
            live(node, 0s);
        fleet.start();
        fleet.run(
            24h,
            [&](int step) {
                // Like dcgm-exporter, it has new values only every 30 s.
                for (int node = 0; node < nodes && step % 2 == 0; ++node) {
                    live(node, step * stride);
                    fleet.setResponse(node, Response{fleet.bodyOf(node)});
                }
                if (step % 202 == 201)
                    fleet.setResponse(step % nodes, Response{.status = 500});
            },
            stride);
        QCOMPARE(fleet.alarms().join(u", "), QString());
        QCOMPARE(FleetView::build(fleet.snapshot(), {})->total.reporting, 64);
        QVERIFY(fleet.incidents().size() > 20); // notices, which show that it was looking
    }

    void raisesNoAlarmOnAnyVendor()
    {
        ManualClock clock;
        const auto fleet = demo::DemoFleet::start({16, demo::Simulation::Kind::Healthy}, clock).value();
        ClusterSetup setup = ClusterSetup::prepare(fleet->config()).value();
        setup.poll.tick = 1ms;
        const Cluster cluster(setup, clock);
        const auto isCurrent = [&] {
            const SnapshotPointer snapshot = cluster.snapshot();
            return std::ranges::count_if(
                       snapshot->nodes,
                       [&](const NodePointer& node) { return node->exporters.at(0).readAt == clock.now(); })
                   == 16;
        };
        for (const Time end = clock.now() + 24h; clock.now() < end; clock.advance(40s))
            QVERIFY(soon(isCurrent));
        QCOMPARE(cluster.snapshot()->incidents->incidents.size(), 0U);
    }
};

const Suite quietDaySuite = Suite::of<QuietDayTest>();

} // namespace rackglass::test

#include "quiet_day_test.moc"
