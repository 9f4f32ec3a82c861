#include "models/core/text.h"
#include "tests/benchmarks/bench.h"
#include "tests/support/test_sshd.h"

#include <QElapsedTimer>

#include <csignal>
#include <ctime>
#include <iostream>
#include <sys/resource.h>

namespace rackglass::bench {
namespace {

using test::TestSshd;

} // namespace

void sshCommand()
{
    const TestSshd node(u"node"_s);
    Ssh ssh;
    const auto runTogether = [&](int count) {
        QObject context;
        int left = count;
        for (int i = 0; i < count; ++i)
            ssh.run(node.target(), {u"uname"_s}, &context,
                    [&left](const RemoteOutcome& outcome) { left -= outcome.status == 0 ? 1 : 0; });
        waitUntil([&left] { return left == 0; });
    };
    runTogether(1);
    const QString config = TestSshd::settings().configFile;
    const QString socket =
        test::processesWith(u"ControlMaster=yes"_s).filter(config).at(0).section(u" -S "_s, 1).section(u' ', 0, 0);
    std::vector<double> plain;
    std::vector<double> ours;
    std::vector<double> afterCancel;
    for (int round = 0; round < 50; ++round) {
        plain.push_back(timeOf([&] {
            QProcess::execute(u"ssh"_s, {u"-nF"_s, config, u"-S"_s, socket, u"node"_s, u"uname >/dev/null"_s});
        }));
        ours.push_back(timeOf([&] { runTogether(1); }));
        // Cancelling closes the shell, so the next command has to open one.
        {
            QObject context;
            ssh.run(node.target(), {u"sleep 9"_s}, &context, [](const RemoteOutcome&) {});
            spin(20ms);
        }
        spin(50ms);
        afterCancel.push_back(timeOf([&] { runTogether(1); }));
    }
    std::cout << percentile(plain, 50) << ' ' << percentile(ours, 50) << ' ' << percentile(afterCancel, 50) << '\n'
              << std::flush;
}

void inspect(int lines)
{
    const TestSshd node(u"node"_s);
    node.installNvidia(8);
    std::vector<std::pair<Duration, QByteArray>> log;
    log.reserve(size_t(lines));
    for (int line = lines; line > 0; --line) {
        log.emplace_back(
            line * 100ms,
            line % 50 == 0 ? "NVRM: Xid (PCI:0000:10:00): 13, pid=" + QByteArray::number(line) + ", Graphics Exception"
                           : "docker0: port 1(veth" + QByteArray::number(line) + ") entered forwarding state");
    }
    node.setJournal(log);
    const QString config = TestSshd::settings().configFile;
    const auto medianOf = [](const QString& program, const QStringList& words) {
        std::vector<double> times(5);
        std::ranges::generate(times, [&] { return timeOf([&] { runQuietly(program, words); }); });
        return percentile(times, 50);
    };
    std::cout << medianOf(programPath(), {u"inspect"_s, u"node"_s, u"--ssh-config"_s, config}) << ' '
              << medianOf(u"ssh"_s, {u"-nF"_s, config, u"node"_s, u"nvidia-smi; journalctl -k | grep NVRM"_s}) << '\n';
}

void tunnel(const QString& nodesFile)
{
    // The limit that sshd has as a service.
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 1024;
    setrlimit(RLIMIT_NOFILE, &files);
    const TestSshd gate(u"gate"_s);
    ClusterConfig config{.nodesFile = nodesFile, .ssh = TestSshd::settings(), .interval = 10s};
    config.ssh.via = u"gate"_s;
    countPolls(config, 60s);
}

void agentless(int nodes)
{
    const TestSshd node(u"node"_s);
    node.installNvidia(8);
    // All of them are this one machine. They must not wait for each other's lock, or spend its cores on the stand-in.
    node.install(u"flock"_s, {});
    node.remove(u"bin/nvidia-smi"_s);
    node.install(u"nvidia-smi"_s, node.read(u"gpus.csv"_s));
    ClusterConfig config{.targets = {u"node-[1-%1]"_s.arg(nodes)}, .ssh = TestSshd::settings()};
    config.ssh.isAgentless = true;
    countPolls(config, 30s);
}

void moodySshd(Duration length)
{
    TestSshd node(u"node"_s);
    node.installNvidia(8);
    node.install(u"flock"_s, {});
    std::cout << TestSshd::settings().configFile.toStdString() << '\n' << std::flush;
    using Trouble = std::pair<std::function<void()>, std::function<void()>>;
    const auto signal = [&node](int number) { return [&node, number] { node.signalConnections(number); }; };
    const auto file = [&node](const QString& name) {
        return Trouble{[&node, name] { node.write(name, "Failed to initialize NVML\n"); },
                       [&node, name] { node.remove(name); }};
    };
    const std::array troubles{Trouble{signal(SIGKILL), [] {}}, Trouble{signal(SIGSTOP), signal(SIGKILL)},
                              Trouble{[&node] { node.stop(); }, [&node] { node.start(); }}, file(u"hang"_s),
                              file(u"failure"_s)};
    // One a minute, so that every fifth minute finds it in the same state.
    for (int minute = 0; minute < length / 1min; ++minute) {
        const auto& [begin, end] = troubles.at(size_t(minute) % troubles.size());
        spin(5s);
        begin();
        spin(25s);
        end();
        spin(30s);
    }
}

} // namespace rackglass::bench
