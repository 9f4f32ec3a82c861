// The parts of the benchmarks that must look inside the program. run.py starts it and reads one line of numbers.

#include "tests/benchmarks/bench.h"

#include "app/desktop/main_window.h"
#include "models/core/text.h"
#include "models/remote/questions.h"
#include "widgets/heatmap/heatmap.h"
#include "widgets/pages/fleet_page.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>

#include <ctime>
#include <iostream>

namespace rackglass::bench {
namespace {

/// Prints the devices drawn.
void start(const QString& nodesFile)
{
    MainWindow window;
    std::cout << openFleet(window, nodesFile).view()->total.reporting << '\n' << std::flush;
}

/// Prints the devices, and the median and the 99th percentile in ms of drawing them all again.
void repaint(const QString& nodesFile)
{
    MainWindow window;
    const ViewPointer view = openFleet(window, nodesFile).view();
    const QSize size = window.findChild<Heatmap*>()->size();
    delete window.takeCentralWidget();
    window.hide();

    Selection selection;
    Heatmap map(selection, systemClock());
    map.resize(size);
    map.show();
    spin(500ms);
    std::vector<double> times;
    for (int round = 0; round < 300; ++round) {
        QElapsedTimer timer;
        timer.start();
        map.setView(view);
        map.viewport()->repaint();
        times.push_back(double(timer.nsecsElapsed()) / 1e6);
        spin(20ms);
    }
    std::ranges::sort(times);
    std::cout << view->total.devices << ' ' << times[times.size() / 2] << ' ' << times[times.size() * 99 / 100] << '\n';
}

} // namespace
} // namespace rackglass::bench

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): a failed setup should abort
{
    rackglass::Questions::relayIfAsked(argc, argv);
    using namespace rackglass;
    const bool hasWindow =
        argc > 1
        && std::ranges::count(std::array<std::string_view, 4>{"collect", "discard", "ages", "relayed"}, argv[1]) == 0;
    const auto application =
        hasWindow ? std::make_unique<QApplication>(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
    if (hasWindow)
        Theme::apply(ThemeChoice::Dark);

    const QStringList arguments = QCoreApplication::arguments();
    const QString mode = arguments.value(1);
    const Duration length = arguments.value(3).toInt() * 1s;
    if (mode == u"start")
        bench::start(arguments.value(2));
    else if (mode == u"repaint")
        bench::repaint(arguments.value(2));
    else if (mode == u"latency")
        bench::latency(arguments.value(2));
    else if (mode == u"fill")
        bench::fill(arguments.value(2));
    else if (mode == u"browse")
        bench::browse(arguments.value(2));
    else if (mode == u"export")
        bench::exportFromWindow(arguments.value(2));
    else if (mode == u"ssh")
        bench::sshCommand();
    else if (mode == u"tunnel")
        bench::tunnel(arguments.value(2));
    else if (mode == u"agentless")
        bench::agentless(arguments.value(2).toInt());
    else if (mode == u"moody-sshd")
        bench::moodySshd(arguments.value(2).toInt() * 1min);
    else if (mode == u"diagnose")
        bench::diagnose(arguments.value(2).toInt());
    else if (mode == u"launch")
        bench::launch(arguments.value(2).toInt());
    else if (mode == u"job")
        bench::job(arguments.value(2).toInt());
    else if (mode == u"interact")
        bench::interact(arguments.value(2));
    else if (mode == u"incidents")
        bench::incidents(arguments.value(2), arguments.value(3).toInt());
    else if (mode == u"inspect")
        bench::inspect(arguments.value(2).toInt());
    else if (mode == u"log")
        bench::longLog(arguments.value(2).toInt());
    else if (mode == u"ages")
        bench::ages(arguments.value(2));
    else if (mode == u"discard")
        bench::discard(arguments.value(2), length);
    else if (mode == u"relayed")
        bench::relayed(arguments.value(2), length);
    else if (mode.startsWith(u"collect"))
        bench::countPolls({.nodesFile = arguments.value(2), .interval = arguments.value(4).toInt() * 1s}, length,
                          mode == u"collect"          ? bench::Screen::None
                          : mode == u"collect-hidden" ? bench::Screen::Hidden
                                                      : bench::Screen::Shown);
    else
        return 2;
    return 0;
}
