#include "models/cluster/poll_once.h"
#include "models/core/files.h"
#include "models/reports/evidence.h"
#include "models/store/stored_history.h"
#include "tests/benchmarks/bench.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_server.h"
#include "widgets/charts/chart_grid.h"
#include "widgets/charts/history_strip.h"
#include "widgets/heatmap/timeline_view.h"
#include "widgets/pages/device_page.h"

#include <QRandomGenerator>
#include <QTest>

#include <iostream>

namespace rackglass::bench {

namespace {

using Stopwatch = std::chrono::steady_clock;

/// Painting follows in the same turn of the event loop or the next.
double drawnSince(Stopwatch::time_point start)
{
    QApplication::sendPostedEvents();
    QApplication::processEvents();
    return std::chrono::duration<double, std::milli>(Stopwatch::now() - start).count();
}

void printTimes(int rounds, const std::function<double(int)>& measure)
{
    std::vector<double> times;
    times.reserve(size_t(rounds));
    for (int round = 0; round < rounds; ++round)
        times.push_back(measure(round));
    std::ranges::sort(times);
    std::cout << times[times.size() / 2] << ' ' << times.back() << '\n' << std::flush;
}

} // namespace

void latency(const QString& nodesFile)
{
    std::atomic<int> faulty = 0;
    std::atomic<Stopwatch::time_point> repliedAt;
    const test::TestServer server(
        [&, served = 0](const test::Request&) mutable {
            std::vector<test::Gpu> gpus;
            gpus.reserve(32);
            const int count = faulty;
            for (int index = 0; index < 32; ++index)
                gpus.push_back({index, {{"XID_ERRORS", index < count ? 79 : 0}}});
            if (std::exchange(served, count) != count)
                repliedAt = Stopwatch::now();
            return test::Response{test::dcgm(gpus)};
        },
        {});
    MainWindow window;
    FleetPage& page = openFleet(window, nodesFile, {.targets = {server.target()}, .interval = 1s});
    spin(2s);
    printTimes(30, [&](int round) {
        faulty = round + 1;
        waitUntil([&] { return std::ssize(page.view()->findings) > round; });
        return drawnSince(repliedAt);
    });
}

void fill(const QString& nodesFile)
{
    const ClusterSetup setup = PreparedSource::from({.config = {.nodesFile = nodesFile}}).value().setup;
    std::vector<Node> nodes;
    for (const SnapshotPointer snapshot = pollOnce(setup); const NodePointer& node : snapshot->nodes)
        nodes.push_back(*node);
    makePrivateFolder(setup.files.store);
    StoredHistory history(setup.files.store, setup.historyBytes, 5s);
    QRandomGenerator random;
    const Time end = systemClock().now();
    // What is thinned anyway is sampled less often, which saves a quarter of an hour.
    for (Time time = end - (30 * 24h); time < systemClock().now(); time += end - time > 25h ? 60s : 5s) {
        history.tick(time, true);
        for (Node& node : nodes) {
            for (Device& device : node.devices) {
                device.readAt = time + Duration(random.bounded(100));
                device.freshFor = end - time > 25h ? 90s : 20s;
                for (const auto& [metric, lowest, values] : {std::tuple{Metric::Temperature, 62 + device.slot, 3},
                                                             {Metric::MemoryTemperature, 70, 3},
                                                             {Metric::Power, 540, 150},
                                                             {Metric::Utilization, 80, 21},
                                                             {Metric::CoreClock, 1780, 200},
                                                             {Metric::MemoryUsed, 70'000, 500}}) {
                    device.lastReadings.set(metric, lowest + random.bounded(values));
                }
            }
            history.note(node, time);
        }
        if (time.time_since_epoch() % 1h < 1min)
            history.waitForWriter();
    }
    history.waitForWriter();
    history.finish(true);
}

void browse(const QString& nodesFile)
{
    MainWindow window;
    FleetPage& fleet = openFleet(window, nodesFile);
    auto& view = *window.findChild<ClusterView*>();
    window.activateWindow();
    spin(1s);

    const auto openDevice = [&](Duration length) {
        return [&, length](int round) {
            QTest::keyClick(window.windowHandle(), Qt::Key_Escape);
            spin(100ms);
            const auto start = Stopwatch::now();
            view.open({fleet.view()->snapshot->nodes.at(size_t((round * 7L) + (length / 1h)) % 128)->name, round % 8});
            auto& page = *view.findChild<DevicePage*>();
            page.setLength(length);
            waitUntil([&] {
                const Plot& plot = page.findChild<DeviceChart*>()->plot();
                return !plot.runs.empty() && plot.span.length() >= length && plot.span.length() < 2 * length;
            });
            return drawnSince(start);
        };
    };
    printTimes(1, openDevice(24h));
    for (const Duration length : std::initializer_list<Duration>{15min, 1h, 6h, 24h, 7 * 24h, 30 * 24h})
        printTimes(15, openDevice(length));
    QTest::keyClick(window.windowHandle(), Qt::Key_Escape);

    const SnapshotPointer snapshot = view.cluster().snapshot();
    printTimes(15, [&](int round) {
        const Time now = systemClock().now();
        return timeOf([&] {
            evidenceOf(Dossier::of(*snapshot, {snapshot->nodes.at(size_t(round))->name, 0}, now), *snapshot, {}, false,
                       now);
        });
    });
    auto& strip = *view.findChild<HistoryStrip*>();
    printTimes(300, [&](int round) {
        spin(20ms);
        const Time moment = systemClock().now() - 10min - (round * 283s);
        const auto start = Stopwatch::now();
        strip.rewindTo(moment);
        waitUntil([&] { return fleet.view()->snapshot->time == moment; });
        if (fleet.view()->total.reporting != 1024)
            qFatal("The rewound map is not whole");
        return drawnSince(start);
    });
    strip.rewindTo(std::nullopt);

    QTest::keyClick(window.windowHandle(), Qt::Key_H);
    auto& timeline = *view.findChild<TimelineView*>();
    for (const Duration length : {1h, 6h, 24h, 30 * 24h}) {
        printTimes(3, [&](int) {
            const auto show = [&timeline](Duration wanted) {
                timeline.setLength(wanted);
                waitUntil([&] { return timeline.timeline().lines > 0; });
            };
            show(1min);
            const auto start = Stopwatch::now();
            show(length);
            return drawnSince(start);
        });
    }
}

} // namespace rackglass::bench
