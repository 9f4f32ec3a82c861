#pragma once

#include "app/desktop/main_window.h"
#include "models/core/text.h"
#include "widgets/pages/fleet_page.h"

#include <QApplication>
#include <QProcess>

namespace rackglass::bench {

inline void spin(Duration duration)
{
    QEventLoop loop;
    QTimer::singleShot(duration, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
}

inline void waitUntil(const std::function<bool()>& isSo)
{
    while (!isSo())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// In ms.
inline double timeOf(const std::function<void()>& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline void runQuietly(const QString& program, const QStringList& words)
{
    QProcess process;
    process.start(program, words);
    process.waitForFinished(120'000);
}

inline QString programPath()
{
    return QCoreApplication::applicationDirPath() + u"/../rackglass"_s;
}

inline double percentile(std::vector<double> values, size_t rank)
{
    std::ranges::sort(values);
    return values[(((values.size() * rank) + 99) / 100) - 1];
}

/// Opens the window as the program does, and returns once every device has been drawn.
inline FleetPage& openFleet(MainWindow& window, const QString& nodesFile, ClusterConfig config = {})
{
    config.nodesFile = nodesFile;
    window.showFleet(PreparedSource::from({.config = config}).value());
    window.show();
    auto& page = *window.findChild<FleetPage*>();
    waitUntil([&page] { return page.view()->total.nodes > 0 && page.view()->total.nodesPending == 0; });
    window.repaint();
    return page;
}

/// Prints the median and the longest time in ms from a reply that shows a new Xid to the window having drawn it.
void latency(const QString& nodesFile);
/// Stores a month of that fleet, with every device busy.
void fill(const QString& nodesFile);
/// Prints, for each way of looking at that month, the median and the longest time in ms until it is drawn.
void browse(const QString& nodesFile);
/// Prints the longest pause and the ms of exporting 2 h, and then 24 h, of that month.
void exportFromWindow(const QString& nodesFile);
/// Prints the median ms of a command on an open connection: by plain ssh, by ours, and by ours with a new shell.
void sshCommand();
enum class Screen : quint8 { None, Shown, Hidden };
/// Prints an empty line before and after a steady stretch. Then its polls, those missed, its CPU seconds, the seconds
/// until all were first read, the peak MiB, and how often a hidden window was painted.
void countPolls(const ClusterConfig& config, Duration length, Screen screen = Screen::None);
/// The same for only downloading the replies, at the same pace and by the same client.
void discard(const QString& nodesFile, Duration length);
/// Of the nodes whose names end in -sound: the seconds until all are read, and their readings' median and highest age.
void ages(const QString& nodesFile);
/// Through a metrics server: the refreshes in a stretch, its CPU seconds, the peak MiB, and the ms that a chart, a
/// rewind and a timeline take.
void relayed(const QString& url, Duration length);
/// Prints a line of times for each thing that a user does while polling goes on.
void interact(const QString& nodesFile);
/// Stores that many incidents. Prints the ms until the map is drawn, and times for the Faults page and its search.
void incidents(const QString& nodesFile, int count);
/// With a kernel log of that many lines: the ms of `inspect`, and of reading that log and nvidia-smi by plain ssh.
void inspect(int lines);
/// With a server's log of that many MB: the ms of `servers logs`, and until the window shows its last line.
void longLog(int megabytes);
/// These print as countPolls() does.
void tunnel(const QString& nodesFile);
void agentless(int nodes);
/// Prints an SSH config, whose server then cuts and freezes its connections and goes down, and whose tool hangs and
/// fails.
void moodySshd(Duration length);
/// Prints the ms of a quick run on 8 stand-in GPUs by plain ssh and by `diagnose`; then, for a stored run of that many
/// nodes, the ms until its page is drawn, and the longest pause.
void diagnose(int storedNodes);
/// On a node that runs that many other processes, prints the ms of a preflight; of a start by hand and by `launch`; the
/// longest pause while a log floods; and from an exit to the page.
void launch(int otherProcesses);
/// Prints the ms of the smoke test on that many nodes by plain ssh and by `launch`, then two lines for the window.
void job(int nodeCount);

} // namespace rackglass::bench
