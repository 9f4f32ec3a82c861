#include "models/core/files.h"
#include "models/inspection/inspection.h"
#include "tests/support/bare_node.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <csignal>

namespace rackglass::test {

namespace {

QByteArray mlLog(const QByteArray& accuracy, bool isSuccess)
{
    const auto line = [](const QByteArray& time, const QByteArray& key, const QByteArray& value,
                         const QByteArray& more) {
        return R"(:::MLLOG {"time_ms": )" + time + R"(, "key": )" + ('"' + key + '"') + R"(, "value": )" + value
               + R"(, "metadata": {"lineno": 1)" + more + "}}\n";
    };
    return line("1700000000000", "init_start", "null", {}) + line("1700000060000", "run_start", "null", {}) + "noise\n"
           + line("1700000500000", "eval_accuracy", "0.5", {}) + line("1700000954000", "eval_accuracy", accuracy, {})
           + line("1700000954000", "run_stop", accuracy, !isSuccess ? QByteArray() : R"(, "status": "success")"_ba);
}

} // namespace

/// Each built-in job, on stand-in tools.
class JobsTest : public QObject
{
    Q_OBJECT

    void prepareFor(const QString& job)
    {
        if (job.startsWith("gaudi") || job == "mlperf-bert")
            m_node->addGaudi("1.24.2");
        else if (job != "nvidia-stack")
            m_node->addDriver();
        if (job.endsWith("exporter") || job == "mlperf-bert")
            m_node->addDocker(job == "dcgm-exporter" ? "nvidia" : "");
        m_node->addTorch("nvidia");
        m_node->write("mllog", mlLog("0.72047", true));
    }
    Values onFreePort(Values values = {}) const
    {
        values.insert("port", m_port);
        return values;
    }
    QString textOf(const QString& file) const { return QString::fromUtf8(m_node->read(file)); }
    QString containers() const
    {
        QStringList all;
        for (const QString& name : QDir(m_node->path("containers")).entryList(QDir::Files))
            all << name
                       + (m_node->read("containers/" + name).contains(R"("running": "yes")") ? u" runs"_s
                                                                                             : u" is stopped"_s);
        return all.join(", ");
    }

    std::optional<BareNode> m_node;
    std::optional<JobDriver> m_driver;
    QString m_port;

private Q_SLOTS:
    void init()
    {
        m_node.emplace();
        m_driver.emplace();
        m_port = ServingNode::freePort();
    }

    void cleanup()
    {
        m_driver.reset();
        m_node.reset();
        clearConfigFolder();
    }

    void survivesAFailureACutAndASecondRun_data()
    {
        QTest::addColumn<QByteArray>("call"); // in the middle
        QTest::addColumn<QString>("failed");
        QTest::addColumn<QString>("resumed");
        QTest::addColumn<QString>("notAgain");
        QTest::newRow("nvidia-stack") << "cuda-toolkit-13-0"_ba << "failed DDDSWWWW"
                                      << "succeeded KKKDDDDD: A kernel ran right on all 4 GPUs" << "apt-get";
        QTest::newRow("dcgm") << "nvidia-dcgm"_ba << "failed DDDSW" << "succeeded KKKDD: DCGM finds all 4 GPUs"
                              << "cuda-keyring";
        QTest::newRow("containers") << "install nvidia-container-toolkit"_ba << "failed DDDSW"
                                    << "succeeded KKDD: A container sees all 4 devices" << "restart docker";
        QTest::newRow("gaudi-stack") << "--type dependencies"_ba << "failed DDSWW"
                                     << "succeeded KKDDD: hl-smi shows all 8 cards" << "--type pytorch";
        QTest::newRow("dcgm-exporter") << "/metrics"_ba << "failed DS" << "succeeded KD: It exports 4 devices"
                                       << "docker create";
        QTest::newRow("gaudi-exporter") << "/metrics"_ba << "failed DS" << "succeeded KD: It exports "
                                        << "docker create";
        QTest::newRow("smoke-test") << "python3 -uc"_ba << "failed S"
                                    << "succeeded D: trained on nvidia 0 1 2 3 with 0,1,2,3" << "docker";
        QTest::newRow("mlperf-bert") << "launch_bert"_ba << "failed DDDDDS"
                                     << "succeeded DDDKKD: Time to train 14.90 min, to an accuracy of 0.7205"
                                     << "prepare_data";
    }
    void survivesAFailureACutAndASecondRun()
    {
        QFETCH(QByteArray, call);
        QFETCH(QString, failed);
        QFETCH(QString, resumed);
        QFETCH(QString, notAgain);
        const QString job = QString::fromUtf8(QTest::currentDataTag());
        const Values values = job.endsWith("exporter") ? onFreePort()
                              : job == "mlperf-bert"   ? Values{{"disk_gib", "0"}}
                                                       : Values();
        prepareFor(job);
        m_node->write("fail", call);
        m_node->write("complaint", "It went wrong\n");
        m_node->write("crashes", "It went wrong\n");
        QCOMPARE(m_driver->run(job, values).section(':', 0, 0), failed);

        m_node->remove("fail");
        m_node->remove("crashes");
        m_node->takeCalls();
        m_node->write("hold", call);
        const auto watch = m_driver->start(job, values);
        QVERIFY(m_node->reaches(call));
        m_node->signalConnections(SIGKILL);
        m_node->remove("hold");
        VERIFY_CONTAINS(JobDriver::outcomeOf(watch.get()), resumed);

        QVERIFY(!m_node->takeCalls().contains("reboot"));
        VERIFY_CONTAINS(m_driver->run(job, values), "succeeded D");
        const QString calls = m_node->takeCalls();
        QVERIFY2(!calls.contains(notAgain), qPrintable(calls));
    }

    void setUpIsOnlyForUbuntu()
    {
        m_node->addDriver();
        m_node->write("config/os-release", "PRETTY_NAME='Rocky Linux 9.4'\nID=\"rocky\"\n");
        for (const QString& job : QStringList{"nvidia-stack", "containers", "dcgm"})
            QCOMPARE(m_driver->plan(job).obstacle, "this job is for Ubuntu, and the node runs Rocky Linux 9.4");
    }

    void installsTheStackThatFits_data()
    {
        QTest::addColumn<QByteArray>("card");
        QTest::addColumn<QString>("packages");
        QTest::newRow("H100") << "10DE:2330"_ba << "nvidia-driver-pinning-580 nvidia-open cuda-toolkit-13-0 g++-13";
        QTest::newRow("V100") << "10DE:1DB5"_ba << "nvidia-driver-pinning-580 cuda-drivers cuda-toolkit-12-9 g++-13";
        QTest::newRow("H100 on 550") << ""_ba << "nvidia-driver-pinning-580 nvidia-open cuda-toolkit-13-0 g++-13";
        QTest::newRow("H100 on 570") << ""_ba << "cuda-toolkit-12-8 g++-13";
    }
    void installsTheStackThatFits()
    {
        QFETCH(QByteArray, card);
        if (card.isEmpty())
            m_node->addDriver();
        else
            m_node->setCards(4, card);
        if (QByteArray(QTest::currentDataTag()).endsWith("570"))
            m_node->write("gpus.csv", m_node->read("gpus.csv").replace("550.54.15", "570.86.10"));
        VERIFY_CONTAINS(m_driver->run("nvidia-stack"), "succeeded");
        QTEST(textOf("packages").split('\n').filter(QRegularExpression("^(nvidia|cuda|g\\+)")).join(' '), "packages");
        const QString calls = m_node->takeCalls();
        VERIFY_CONTAINS(calls, "/cuda/repos/ubuntu2404/");
        VERIFY_CONTAINS(calls, "\nnvcc -ccbin g++-13");
    }

    void startsTheFabricOfAnHgxB200()
    {
        m_node->setCards(8, "10DE:2901");
        m_node->write("pci/9/uevent", "PCI_CLASS=20700\nPCI_ID=15B3:101E\nMODALIAS=pci\n");
        QVERIFY(!m_driver->plan("nvidia-stack").commands.contains("nvlsm"));
        m_node->write("pci/9/uevent", "PCI_CLASS=20700\nPCI_ID=15B3:1021\nMODALIAS=pci\n");
        m_node->write("infiniband/mlx5_0/device/vpd", "a network card");
        VERIFY_CONTAINS(m_driver->run("nvidia-stack"), "succeeded");
        QVERIFY(!textOf("packages").contains("fabricmanager"));

        m_node->write("infiniband/mlx5_1/device/vpd", "\x82\0SMDL=SW_MNG"_ba);
        VERIFY_CONTAINS(m_driver->run("nvidia-stack"), "succeeded");
        QVERIFY(m_node->takeCalls().contains(QRegularExpression(
            "nvlsm infiniband-diags\n.*nvidia-fabricmanager=.*\n.*enable --now nvidia-fabricmanager\n")));
        QCOMPARE(textOf("config/modules-load.d/rackglass-nvlsm.conf"), "ib_umad\n");
    }

    void goesByWhatTheVendorsHaveForUbuntu2604()
    {
        m_node->write("config/os-release", "PRETTY_NAME='Ubuntu 26.04'\nID=ubuntu\nVERSION_ID=26.04\n");
        m_node->setCards(4, "10DE:2330");
        const QString commands = m_driver->plan("nvidia-stack").commands;
        VERIFY_CONTAINS(commands, "new_driver=620");
        VERIFY_CONTAINS(commands, "new_toolkit=13.5");
        m_node->addGaudi("1.24.2");
        VERIFY_CONTAINS(m_driver->plan("gaudi-stack").refusal(false), "not known to have packages for Ubuntu 26.04");
    }

    void installsNoDriverOverOneThatIsLoadedWithoutItsTool()
    {
        m_node->setCards(4, "10DE:2330");
        const auto batch = m_driver->check("nvidia-stack");
        LaunchFacts facts = batch->entries().front().facts;
        facts.job.isModuleLoaded = true;
        VERIFY_CONTAINS(JobPlan::of(m_driver->catalog.request("nvidia-stack").value(), facts).refusal(false),
                        "One is loaded");
    }

    void startsTheFabricManagerOfBranch620()
    {
        m_node->addDriver();
        m_node->write("gpus.csv", m_node->read("gpus.csv").replace("550.54.15", "620.70.10"));
        m_node->write("pci/9/uevent", "PCI_CLASS=68000\nPCI_ID=10DE:22A3\nMODALIAS=pci\n");
        VERIFY_CONTAINS(m_driver->run("nvidia-stack"), "succeeded");
        VERIFY_CONTAINS(m_node->takeCalls(), "nvidia-fabricmanager-direct libnvidia-fmdrv1=620.70.10-*");
    }

    void aDriverThatStaysIsPinnedUntilANewOneIsWanted()
    {
        const QString pin = "config/apt/preferences.d/rackglass-keep-driver";
        m_node->addDriver();
        VERIFY_CONTAINS(m_driver->run("dcgm"), "succeeded");
        VERIFY_CONTAINS(textOf(pin), "Pin-Priority: 100");
        VERIFY_CONTAINS(m_driver->run("nvidia-stack", {{"driver", "580"}}), "succeeded");
        QVERIFY(!QFile::exists(m_node->path(pin)));
    }

    void waitsForAnotherUpdateOfTheLists()
    {
        m_node->addDriver();
        m_node->write("fail", " update");
        m_node->write("complaint", "E: Could not get lock /var/lib/apt/lists/lock\n");
        const auto watch = m_driver->start("dcgm");
        QVERIFY(soon([&] { return watch->log().linesAfter(0).join(' ').contains("Could not get lock"); }));
        m_node->remove("fail");
        VERIFY_CONTAINS(JobDriver::outcomeOf(watch.get()), "succeeded");
    }

    void refusesWhatCannotFit()
    {
        m_node->setCards(4, "10DE:1DB5");
        QCOMPARE(m_driver->plan("nvidia-stack", {{"driver", "595"}}).obstacle,
                 "the last driver for these GPUs is of branch 580");
        VERIFY_CONTAINS(m_driver->plan("nvidia-stack", {{"cuda", "13.0"}}).obstacle, "not known to serve");
        VERIFY_CONTAINS(m_driver->plan("gaudi-stack").obstacle, "not for this node's devices");
        m_node->addDriver();
        m_node->write("apps.csv",
                      "gpu_bus_id, pid, process_name, used_gpu_memory [MiB]\n00000000:11:00.0, 1, train, 2048\n");
        VERIFY_CONTAINS(m_driver->check("nvidia-stack")->entries().front().plan.refusal(false), "train");
    }

    void waitsForARebootAndMissesAGpu()
    {
        m_node->write("nouveau", {});
        QCOMPARE(m_driver->run("nvidia-stack"),
                 "needs_reboot DDDDDSWW: It cannot go on until the node has been rebooted");
        m_node->write("loaded/version", {});
        VERIFY_CONTAINS(m_driver->check("nvidia-stack")->entries().front().plan.refusal(false), "may be in use");
        m_node->remove("loaded/version");
        QFile module(m_node->path("nouveau"));
        QVERIFY(module.open(QIODevice::ReadOnly)
                && module.setFileTime(QDateTime::fromSecsSinceEpoch(1), QFile::FileModificationTime));
        QCOMPARE(m_driver->run("nvidia-stack"), "failed KKKSWW: The driver does not work, even after a reboot");
        m_node->remove("failure");
        m_node->write("seen", "3");
        QCOMPARE(m_driver->run("nvidia-stack"), "failed DS: CUDA sees 3 of the node's 4 GPUs");
    }

    void theVerdictAndThePreflightOfferTheJob()
    {
        const auto offered = [this] {
            std::optional<Inspection> found;
            const Site& site = m_driver->sites.front();
            QObject context;
            inspect(*site.gateway, site.tables, *site.clock, site.node, {}, &context,
                    [&found](const Inspection& each) { found = each; });
            soon([&found] { return found && found->isFinished; });
            return nameOf(found->readiness->level()) + ' ' + found->readiness->jobs.join(' ');
        };
        const auto remedy = [this](const QString& job) {
            return std::ranges::max(m_driver->plan(job).checks, {}, &LaunchCheck::level).remedy.job;
        };
        QCOMPARE(offered(), "not_ready nvidia-stack");
        QCOMPARE(remedy("dcgm"), "nvidia-stack");
        m_node->addDriver();
        QCOMPARE(offered(), "ready nvidia-stack containers dcgm");
        QCOMPARE(remedy("dcgm-exporter"), "containers");
        QCOMPARE(remedy("gaudi-exporter"), "dcgm-exporter");
    }

    void installsGaudiOnABareNodeAndKeepsDockersSettings()
    {
        m_node->addGaudi("1.24.2");
        QFile::rename(m_node->path("bin/hl-smi"), m_node->path("packed-hl-smi"));
        VERIFY_CONTAINS(m_driver->run("gaudi-stack"), "succeeded DDDDD");
        const QString calls = m_node->takeCalls();
        VERIFY_CONTAINS(calls, "https://vault.habana.ai/artifactory/gaudi-installer/1.24.2/habanalabs-installer.sh");
        VERIFY_CONTAINS(calls, "root: habanalabs-installer install --type base -y");
        VERIFY_CONTAINS(calls, "\nhabanalabs-installer install --type pytorch --venv");

        m_node->addDocker({});
        m_node->write("config/docker/daemon.json", R"({"data-root": "/big"})");
        m_node->write("containers/db", R"({"image": "db", "running": "yes"})");
        VERIFY_CONTAINS(m_driver->check("containers")->entries().front().plan.refusal(false), "would stop db");
        m_node->write("forbidden", {});
        QCOMPARE(m_driver->run("containers"), "failed DDSW: Restarting Docker would stop db");
        QCOMPARE(m_driver->run("containers", {{"stop_containers", "yes"}}),
                 "succeeded DDDD: A container sees all 8 devices");
        VERIFY_CONTAINS(textOf("daemon.json"), "/big");
        VERIFY_CONTAINS(textOf("daemon.json"), "habana-container-runtime");
    }

    void replacesAnothersExporterOnlyIfAskedAndBringsItBack()
    {
        prepareFor("dcgm-exporter");
        m_node->write("containers/theirs",
                      R"({"image": "nvcr.io/nvidia/k8s/dcgm-exporter:3", "running": "yes", "port": )" + m_port.toUtf8()
                          + '}');
        VERIFY_CONTAINS(m_driver->check("dcgm-exporter", onFreePort())->entries().front().plan.refusal(true),
                        "somebody else runs an exporter there, as theirs");
        m_node->write("forbidden", {});
        QCOMPARE(m_driver->run("dcgm-exporter", onFreePort()), "failed DS: Somebody else runs an exporter: theirs");

        const QByteArray theirs = m_node->read("containers/theirs");
        m_node->write("containers/theirs", R"({"rm": "yes", )" + theirs.mid(1));
        VERIFY_CONTAINS(m_driver->run("dcgm-exporter", onFreePort({{"replace", "yes"}})),
                        "stopping it would delete it");
        m_node->write("containers/theirs", theirs);
        m_node->write("crashes", "could not find DCGM field");
        QCOMPARE(m_driver->run("dcgm-exporter", onFreePort({{"replace", "yes"}})),
                 "failed KS: This image does not know one of our counters");
        QCOMPARE(containers(), "theirs runs");
        m_node->remove("crashes");
        QCOMPARE(m_driver->run("dcgm-exporter", onFreePort({{"replace", "yes"}})),
                 "succeeded KD: It exports 4 devices on port " + m_port + ", in place of theirs");
        QCOMPARE(containers(), "rackglass-dcgm-exporter runs, theirs is stopped");
        QCOMPARE(textOf("copied"), readTextFile(":/dcgm-counters.csv").value());
        VERIFY_CONTAINS(m_node->takeCalls(), "counters.csv -c 2000");
        VERIFY_CONTAINS(textOf("containers/rackglass-dcgm-exporter"), "unless-stopped");
    }

    void theSmokeTestTakesFreeDevicesAndNeverFallsBackToTheCpu()
    {
        m_node->addTorch("cpu");
        QVERIFY(m_driver->check("smoke-test")->startable(false).empty());
        m_node->addDriver();
        m_node->addDocker("nvidia");
        m_node->write("apps.csv",
                      "gpu_bus_id, pid, process_name, used_gpu_memory [MiB]\n00000000:11:00.0, 1, train, 2048\n");
        VERIFY_CONTAINS(m_driver->run("smoke-test"), "succeeded DD: trained on nvidia 0 2 3");
        VERIFY_CONTAINS(m_node->takeCalls(), "--gpus \"device=GPU-a-0,GPU-a-2,GPU-a-3\" --ipc=host --entrypoint "
                                             "python3 docker.io/pytorch/pytorch:2.5.1-cuda12.1");

        m_node->write("hold", "python3 -uc");
        const auto watch = m_driver->start("smoke-test");
        QVERIFY(m_node->reaches("\npython3 -uc"));
        watch->cancel([](const Result<>&) {});
        QCOMPARE(JobDriver::outcomeOf(watch.get()), "cancelled DS: ");
        QCOMPARE(containers(), "");
    }

    void mlperfGoesByWhatWasMadeAndLogged()
    {
        prepareFor("mlperf-bert");
        const Values values{{"disk_gib", "0"}};
        VERIFY_CONTAINS(m_driver->run("mlperf-bert"), "failed SWWWWW");
        m_node->write("quota", {});
        QCOMPARE(m_driver->run("mlperf-bert", values),
                 "failed DDDSWW: The data is incomplete, with 0 of 500 parts and 4320 of 4320 shards");
        m_node->remove("quota");
        m_node->write("mllog", mlLog("0.7101", false));
        QCOMPARE(m_driver->run("mlperf-bert", values),
                 "failed DDDDDS: It reached an accuracy of 0.7101, short of 0.720");
        m_node->write("mllog", mlLog("0.7201", true).left(330));
        QCOMPARE(m_driver->run("mlperf-bert", values), "failed DDDKKS: The training broke off");
        QCOMPARE(QDir(m_node->path("mlperf/runs")).entryList(QDir::Dirs | QDir::NoDotAndDotDot).size(), 2);
        VERIFY_CONTAINS(m_driver->plan("mlperf-bert").consents.join(' '), "privileged");
    }
};

const Suite jobsSuite = Suite::of<JobsTest>();

} // namespace rackglass::test

#include "jobs_test.moc"
