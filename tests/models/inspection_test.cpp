#include "models/cluster/named_nodes.h"
#include "models/cluster/node_home.h"
#include "models/core/files.h"
#include "models/inspection/inspection_report.h"
#include "models/store/run_store.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "tests/support/test_sshd.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

namespace rackglass::test {

/// Inspecting and changing a node, through a real sshd and stand-in tools.
class InspectionTest : public QObject
{
    Q_OBJECT

    static ClusterSetup setupOf(const QString& target, bool isAgentless = false)
    {
        ClusterConfig config{.name = u"lab"_s, .targets = {target}, .ssh = TestSshd::settings(), .interval = 200ms};
        config.ssh.isAgentless = isAgentless;
        ClusterSetup setup = ClusterSetup::prepare(config).value();
        setup.poll.tick = 10ms;
        if (!setup.useStore())
            qFatal("no store");
        return setup;
    }
    static Inspection inspected(Cluster& cluster)
    {
        soon([&] {
            return !cluster.snapshot()->nodes.empty() && cluster.snapshot()->nodes[0]->state != NodeState::Pending;
        });
        cluster.remote().inspect(u"node"_s, true);
        soon([&] { return cluster.remote().inspectionOf(u"node"_s)->isFinished; });
        return *cluster.remote().inspectionOf(u"node"_s);
    }
    static Inspection inspected()
    {
        Cluster cluster(setupOf(u"node"_s, true));
        return inspected(cluster);
    }
    static QString textOf(const Inspection& found)
    {
        return InspectionReport::of(found).toText(found.time).simplified();
    }
    static QString storyOf(const Cluster& cluster)
    {
        QStringList lines;
        const auto list = cluster.snapshot()->incidents;
        for (const IncidentPointer& incident : list ? list->incidents : std::vector<IncidentPointer>()) {
            for (const Event& event : incident->events)
                lines << u"%1: %2, %3"_s.arg(incident->place(), event.text, event.detail);
        }
        return lines.join(u'\n');
    }
    static Result<Run> changed(Cluster& cluster, const NodeChange& change)
    {
        Result<Run> last = Run();
        cluster.remote().change(change, &cluster, [&last](const Result<Run>& run) { last = run; });
        soon([&] { return !last || last->outcome != Run::Outcome::Started; });
        return last;
    }

private Q_SLOTS:
    void cleanup() { clearConfigFolder(); }

    void judgesVersions_data()
    {
        QTest::addColumn<QString>("node"); // model|capability|driver|toolkits|GCC
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* node, const char* expected) {
            QTest::newRow(node) << QString::fromUtf8(node) << QString::fromUtf8(expected);
        };
        row("RTX 3080||470.82|11.4|10", "ready||");
        row("RTX 3080||470.82|11.4|11",
            "doubtful|CUDA 11.4 takes GCC 10 or older.|sudo apt-get install g++-10;nvcc -ccbin g++-10 YOUR_FILE.cu");
        row("RTX 3080||470.82|11.4|12",
            "not_ready|CUDA 11.4 takes GCC 10 or older.|sudo apt-get install g++-10;nvcc -ccbin g++-10 YOUR_FILE.cu");
        row("RTX 3080||470.82|11.0|9",
            "not_ready|CUDA 11.1 to 11.4 would fit these GPUs and this driver. The packages come from NVIDIA's "
            "repository.|"
            "sudo apt-get install cuda-toolkit-11-4;export PATH=/usr/local/cuda-11.4/bin:$PATH");
        row("V100|7.0|580.82.07|13.0 12.4|13",
            "not_ready|CUDA 11.0 to 12.9 would fit these GPUs and this driver.|export PATH=/c/12.4:$PATH");
        row("H100|9.0|535.54.03|12.4 12.2|12",
            "doubtful|CUDA 11.8 to 12.2 would fit these GPUs and this driver.|export PATH=/c/12.2:$PATH");
        row("H100|9.0|550.54.15||", "ready||");
        row("H100|9.0|550.54.15|12.4|",
            "not_ready|CUDA 12.4 takes GCC 13 or older.|sudo apt-get install g++-13;nvcc -ccbin g++-13 YOUR_FILE.cu");
        row("B200|10.0|550.54.15|12.4|12",
            "not_ready|Driver 580 would fit these GPUs, and with it CUDA 12.8 to 13.0. The packages come from NVIDIA's "
            "repository.|sudo apt-get install nvidia-driver-pinning-580;sudo apt-get install nvidia-open;sudo apt-get "
            "install cuda-toolkit-13-0;export PATH=/usr/local/cuda-13.0/bin:$PATH");
        row("Next|99.0|550.54.15|12.4|12", "unknown||");
    }
    void judgesVersions()
    {
        QFETCH(QString, node);
        const QStringList given = node.split(u'|');
        const CudaTable& table = builtInSetup().tables->cuda;
        SystemFacts system{.gcc = Version::fromString(given[4])};
        for (const QString& version : given[3].split(u' ', Qt::SkipEmptyParts))
            system.toolkits.push_back({u"/c/%1/nvcc"_s.arg(version), Version::fromString(version)});
        const Device device{std::make_shared<Card>(Card{.model = given[0], .driver = given[2]})};
        const DeviceFacts devices{
            .boards = {{device, given[1].isEmpty() ? table.capabilityOfModel(given[0]) : given[1]}},
            .cuda = table.newestFor(given[2])};
        const Readiness readiness = Readiness::of(system, devices, table);
        QTEST(QStringList({nameOf(readiness.level()), readiness.advice, readiness.commands.join(u';')}).join(u'|'),
              "expected");
    }

    void aCardThatTheDriverMissesIsNoAllClear()
    {
        const CudaTable& table = builtInSetup().tables->cuda;
        const SystemFacts system{.accelerators = {{Vendor::Nvidia}, {Vendor::Nvidia}}, .hasBoundDriver = true};
        const Device device{std::make_shared<Card>(Card{.driver = "550.54.15"})};
        const Readiness one = Readiness::of(system, {.boards = {{device, "9.0"}}, .cuda = Version(12, 4)}, table);
        QCOMPARE(one.level(), Readiness::Level::Doubtful);
        QCOMPARE(one.checks.back().text, "The driver shows 1 of the 2 on its PCI bus");
        const Readiness none = Readiness::of(system, {.error = "nvidia-smi: No devices were found"}, table);
        QCOMPARE(none.checks.back().text, "nvidia-smi: No devices were found");
        QCOMPARE(none.commands, QStringList());
    }

    void readsANode()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(2);
        const QByteArray pid = QByteArray::number(QCoreApplication::applicationPid());
        node.write(u"apps.csv"_s, "gpu_bus_id, pid, process_name, used_gpu_memory [MiB]\n00000000:11:00.0, " + pid
                                      + ", train, again\x1b[2J, 2048\n");
        node.write(u"table"_s, "| NVIDIA-SMI 550.54.15  Driver Version: 550.54.15  CUDA Version: 12.4 |\n");
        node.install(u"nvcc"_s, "Cuda compilation tools, release 12.2, V12.2.140\n");
        node.install(u"gcc"_s, "13.2.0\n");
        node.install(u"dcgmi"_s, "\ndcgmi  version: 3.3.9\n");
        node.write(u"dcgmi.discovery"_s, "2 GPUs found.\n+--+\n0 NvSwitches found.\n");
        node.install(u"nv-fabricmanager"_s, "Fabric Manager version is : 550.54.15\n");
        node.install(u"nvidia-ctk"_s, {});
        node.write(u"docker.--version"_s, "Docker version 27.1.1, build 6312585\n");
        node.write(u"docker.info"_s, "runtimes: nvidia runc\n");
        node.write(u"scontrol.-d"_s, "NodeName=n7 Arch=x86_64\n   GresUsed=gpu:h100:1(IDX:0)\n   State=MIXED+DRAIN "
                                     "T=1\n   Reason=bad fan [root@2027-01-01T10:00:00]\n");
        node.setJournal({{1h, "NVRM: Xid (PCI:0000:11:00): 13, pid=1, Graphics Exception"}});

        const Inspection found = inspected();
        const QString text = textOf(found);
        for (const char* part :
             {"Not ready", "GCC 13 is too new for CUDA 12.2", "serial 16500a · GPU-a-0 allocated by Slurm #1",
              "n7 · MIXED+DRAIN · bad fan", "550.54.15 · CUDA up to 12.4", "docker 27.1.1", "runtimes: nvidia, runc",
              "nvidia-ctk", "3.3.9 · 2 GPUs found, 0 NvSwitches found", "550.54.15 · not running", "Free disk",
              "Kernel log (journal): 1 error line", "notice: #1: Xid 13"})
            VERIFY_CONTAINS(text, QString::fromUtf8(part));
        QVERIFY(!text.contains(u'\x1b'));
        const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(inspectionAsJson(found))).object();
        QCOMPARE(json[u"driver_version"], "550.54.15");
        const QJsonValue device = json[u"devices"][1];
        QCOMPARE(device[u"temperature_c"], 51);
        QCOMPARE(device[u"health"], "ok");
        QCOMPARE(device[u"processes"][0][u"memory_mib"], 2048);
        QCOMPARE(device[u"processes"][0][u"user"], QFileInfo(u"/proc/self/status"_s).owner());
        QVERIFY(json[u"devices"][0][u"processes"].toArray().isEmpty());
    }

    void tellsAProcesssContainerAndJob()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        const QByteArray id(64, 'c');
        node.write(u"apps.csv"_s,
                   "gpu_bus_id, pid, process_name, used_gpu_memory [MiB]\n00000000:10:00.0, 1, a, [N/A]\n");
        node.install(u"stat"_s, "ann\n0::/system.slice/slurmstepd.scope/job_88/docker-" + id + ".scope\n");
        node.write(u"docker.ps"_s, id + " vllm\n");
        VERIFY_CONTAINS(textOf(inspected()), u"a (1) · ann · in vllm · job 88");
    }

    void readsAGaudiNode()
    {
        const TestSshd node(u"node"_s);
        node.install(u"hl-smi"_s, "| HL-SMI Version:   hl-1.21.0-fw-59.2.1.0 |\n| Compute Processes:   AIP Memory |\n| "
                                  "  1   N/A   N/A   N/A   N/A |\n|   0   4194999   C   ray::Serve   26330MiB\n");
        node.write(u"hl-smi.-Q"_s,
                   "index, uuid, name, bus_id, driver_version, module_id, temperature.aip [C]\n1, B, HL-225, "
                   "0000:1a:00.0, 1.20.1-a, 2, 30 C\n0, A, HL-225, 0000:19:00.0, 1.20.1-a, 6, 41 C\n");
        node.remove(u"dmesg"_s);
        node.write(u"dmesg.error"_s, "dmesg: read kernel buffer failed: Operation not permitted\n");
        const QString text = textOf(inspected());
        for (const char* part : {"Driver 1.20.1 and software 1.21.0 are of different releases",
                                 "#0 HL-225 · 0000:19:00.0 · module 6 · A ray::Serve (4194999)",
                                 "module 2 · B no process", "not permitted"})
            VERIFY_CONTAINS(text, QString::fromUtf8(part));
    }

    void readsARealRecordingOfProcesses()
    {
        if (qEnvironmentVariableIsEmpty("RACKGLASS_CAPTURES"))
            QSKIP("RACKGLASS_CAPTURES is not set");
        const QString recording = readTextFile(qEnvironmentVariable("RACKGLASS_CAPTURES")
                                               + u"/exporters/nvidia-smi-H200-590-transcript.txt"_s)
                                      .value();
        const auto block = [&recording](const char* title) {
            return recording.section(u"# load :: "_s + QString::fromUtf8(title), 1).section(u"####\n"_s, 1, 1).toUtf8();
        };
        const TestSshd node(u"node"_s);
        node.installNvidia(0);
        node.write(u"gpus.csv"_s, block("query-gpu").split('\n').mid(0, 2).join('\n') + '\n');
        node.write(u"apps.csv"_s, block("query-compute-apps"));
        node.write(u"table"_s, block("nvidia-smi (default"));
        const DeviceFacts devices = inspected().devices.value();
        QCOMPARE(devices.cuda, Version(13, 1));
        QCOMPARE(devices.boards.at(0).capability, u"9.0");
        QCOMPARE(devices.boards[0].processes->size(), 3);
        QCOMPARE(devices.boards[0].processes->back().memoryMib, 28234);
    }

    void savesTheLogOfACriticalIncidentOnceSshHasBeenUsed()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(2);
        TestServer exporter(dcgm({{0}, {1}}));
        auto cluster = std::make_unique<Cluster>(setupOf(exporter.target() + u" name=node ssh=node"_s));
        exporter.setResponse({dcgm({{0, {{"XID_ERRORS", 48}}}, {1}})});
        QVERIFY(soon([&] { return storyOf(*cluster).contains(u"Xid 48"); }));
        QTest::qWait(300);
        QCOMPARE(node.logged("Connection from"), 0);
        QCOMPARE(inspected(*cluster).error, QString());

        cluster.reset();
        cluster = std::make_unique<Cluster>(setupOf(exporter.target() + u" name=node ssh=node"_s));
        node.setJournal({{0s, "NVRM: Xid (PCI:0000:11:00): 79, GPU has fallen off the bus."}});
        exporter.setResponse({dcgm({{0, {{"XID_ERRORS", 48}}}, {1, {{"XID_ERRORS", 79}}}})});
        QVERIFY(soon([&] {
            return storyOf(*cluster).contains(u"node #1: Xid 79: The GPU has fallen off the bus, Kernel log: NVRM");
        }));
    }

    void findsXidsWithoutAnExporter()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(2);
        node.setJournal({{0s, "NVRM: Xid (PCI:0000:11:00): 95, Uncontained"}});
        const Cluster cluster(setupOf(u"node"_s, true));
        QVERIFY(soon([&] { return storyOf(cluster).contains(u"node #1: Xid 95"); }));
        QCOMPARE(cluster.snapshot()->nodes[0]->devices[1].health, Health::Critical);
    }

    void findsTheCauseBehindAStormAndABrokenDriver()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(1);
        node.write(u"failure"_s, "Failed to initialize NVML: Driver/library version mismatch\n");
        node.write(
            u"dmesg"_s,
            "[ 1.000000] NVRM: Xid (PCI:0000:10:00): 79, gone\n"
                + QByteArray(
                      "[ 2.000000] NVRM: rpcSendMessage failed\n[ 2.000000] NVRM: Xid (PCI:0000:10:00): 45, Ch 1\n")
                      .repeated(21'000));
        const QString text = textOf(inspected());
        for (const char* part :
             {"Not ready Driver × nvidia-smi: Failed to initialize", "critical: Xid 79", "× 1,001 or more"})
            VERIFY_CONTAINS(text, QString::fromUtf8(part));
    }

    void mergesNothingFromAnotherMachine()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(2, "other");
        node.setJournal({{0s, "NVRM: Xid (PCI:0000:11:00): 79, gone"}});
        const TestServer exporter(healthyDcgm(2));
        Cluster cluster(setupOf(exporter.target() + u" name=node ssh=node"_s));
        QCOMPARE(inspected(cluster).error, Inspection::anotherMachine());
        cluster.apply({IncidentAction::Type::Note}).waitForFinished();
        QCOMPARE(storyOf(cluster), QString());
    }

    void recordsEachChangeAndMakesNoneItCannotRecord()
    {
        const TestSshd node(u"node"_s);
        const NodeChange drain = NodeChange::drain(u"node"_s, {u"n7"_s}, u"it's $(id); State=DOWN\n-x"_s);
        ClusterSetup setup = setupOf(TestServer::deadTarget() + u" name=node ssh=node"_s);
        const QString store = setup.files.store;
        {
            Cluster cluster(setup);
            node.write(u"scontrol.error"_s, "slurm_update error: Invalid user id\n");
            QCOMPARE(changed(cluster, drain)->output, u"slurm_update error: Invalid user id\nExit status 1");
            node.write(u"scontrol.update"_s, {});
            QCOMPARE(changed(cluster, drain)->outcome, Run::Outcome::Succeeded);
            QCOMPARE(changed(cluster, {u"node"_s, u"Cut"_s, u"kill -KILL $1; sleep 9"_s})->outcome,
                     Run::Outcome::Unknown);
        }
        QCOMPARE(node.read(u"scontrol.calls"_s),
                 QByteArray("[update][NodeName=n7][State=DRAIN][Reason=it's $(id); State=DOWN -x]\n").repeated(2));
        const std::vector<Run> runs = storedRuns(store).value();
        QCOMPARE(runs.size(), 3);
        QVERIFY(runs[1].commands == drain.commands && runs[1].node == u"node" && !runs[1].user.isEmpty());
        QCOMPARE(runs[2].outcome, Run::Outcome::Failed);

        node.remove(u"scontrol.calls"_s);
        QVERIFY(writeFile(store + u"/runs.db"_s, QByteArray(4096, 'x')));
        {
            Cluster cluster(setup);
            VERIFY_CONTAINS(changed(cluster, drain).error(), u"damaged");
        }
        {
            writeConfigFile(u"clusters/other.json"_s, R"({"targets": ["n7"], "read_only": true})");
            ClusterSetup unnamed = setup;
            unnamed.config.name.clear();
            Cluster cluster(unnamed);
            QCOMPARE(changed(cluster, drain).error(), u"it is a node of other, which is read-only");
        }
        setup.config.ssh.isReadOnly = true;
        Cluster cluster(setup);
        QCOMPARE(changed(cluster, drain).error(), u"the cluster is read-only");
        QCOMPARE(node.read(u"scontrol.calls"_s), QByteArray());
    }

    void findsTheClusterOfANode()
    {
        writeConfigFile(u"clusters/a.json"_s,
                        R"({"targets": ["gpu[1-2].test", "both"], "read_only": true, "ssh_user": "ops"})");
        writeConfigFile(u"clusters/b.json"_s, R"({"targets": ["both"]})");
        for (const char* name : {"gpu1.test", "GPU1", "root@gpu1.test", "gpu1.test:22"}) {
            const NodeHome home = NodeHome::find(QString::fromUtf8(name), {}, {}).value();
            QVERIFY2(home.node == u"gpu1.test" && home.config.ssh.isReadOnly, name);
        }
        VERIFY_CONTAINS(NodeHome::find(u"both"_s, {}, {}).error(), u"--cluster");
        QVERIFY(!NodeHome::find(u"both"_s, u"b"_s, {})->config.ssh.isReadOnly);
        VERIFY_CONTAINS(NodeHome::find(u"gpu1"_s, u"b"_s, {}).error(), u"no node of b");
        QVERIFY(NodeHome::find(u"alone"_s, {}, {})->config.name.isEmpty());
        writeConfigFile(u"clusters/c.json"_s, R"({"targets": ["short"]})");
        for (const char* name : {"gpu1.test:2222", "short.elsewhere.test"})
            VERIFY_CONTAINS(NodeHome::find(QString::fromUtf8(name), {}, {}).error(), u"may or may not be");
        writeConfigFile(u"clusters/d.json"_s, R"({"targets": ["short.here.test"]})");
        QCOMPARE(NodeHome::find(u"short.here.test"_s, {}, {})->config.name, u"d");
        VERIFY_CONTAINS(NamedNodes::find({"root@gpu1.test", "gpu2.test"}, u"a"_s, {}).error(), u"another user");
        QVERIFY(NamedNodes::find({"root@gpu1.test", "root@gpu2.test"}, u"a"_s, {}));
    }
};

const Suite inspectionSuite = Suite::of<InspectionTest>();

} // namespace rackglass::test

#include "inspection_test.moc"
