#include "models/cluster/job_desk.h"
#include "models/cluster/server_desk.h"
#include "tests/app/window_driver.h"
#include "tests/support/bare_node.h"
#include "widgets/dialogs/job_dialog.h"
#include "widgets/heatmap/heatmap.h"
#include "widgets/pages/fleet_page.h"
#include "widgets/panels/report_view.h"

#include <QCheckBox>
#include <QJsonArray>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTableWidget>

namespace rackglass::test {

/// Jobs as the user meets them, in the window and on the command line.
class JobWindowTest : public QObject, WindowDriver
{
    Q_OBJECT

    void typePassword(const QString& text)
    {
        QVERIFY(soon([this] { return shown<QLineEdit>("Password for sudo"); }));
        shown<QLineEdit>("Password for sudo")->setText(text);
    }
    static QStringList withPassword()
    {
        return {"--yes", "--sudo-password-file", scratchFile("password", BareNode::sudoPassword)};
    }

    std::optional<BareNode> m_node;

private Q_SLOTS:
    void init() { m_node.emplace(); }

    void cleanup()
    {
        m_window.reset();
        m_node.reset();
        clearConfigFolder();
    }

    void leadsFromABlankNodeToItsReadings()
    {
        m_node->addDriver();
        const QString port = ServingNode::freePort();
        // So long that only the job's end brings the next poll.
        openWindow({.config = {.targets = {"127.0.0.1:" + port + " name=node ssh=node"},
                               .ssh = TestSshd::settings(),
                               .interval = 10min}});
        QVERIFY(soon([this] { return view().fleet().view()->snapshot->nodes[0]->state == NodeState::Down; }));
        QTest::keyClick(shown<Heatmap>(), Qt::Key_Home);
        push("Start an exporter…");
        QVERIFY(shows<ReportView>("Preflight", "Run the job containers"));
        Q_EMIT shown<ReportView>("Preflight")->anchorClicked(QUrl("#containers"));
        QVERIFY(shows<QPlainTextEdit>("Commands", "Install Docker (as root, by sudo)"));
        QVERIFY(!shown<QPushButton>("Agree and run")->isEnabled());
        typePassword("typo");
        push("Agree and run");
        QVERIFY(shows<ReportView>("Preflight", "incorrect password"));
        typePassword(BareNode::sudoPassword);
        push("Agree and run");
        QVERIFY(shows<ReportView>("Steps", "A container sees all 4 devices"));
        QVERIFY(!shown<JobDialog>());

        m_node->addTorch("nvidia");
        JobDialog::offer(view().cluster(), {"node"}, {"smoke-test"}, &view());
        push("Run");
        QVERIFY(shows<ReportView>("Steps", "trained on nvidia 0 1 2 3"));

        view().open({"node"});
        push("Start an exporter…");
        shown<QLineEdit>("port")->setText(port);
        QVERIFY(shows<ReportView>("Preflight", "Port " + port + " is free"));
        push("Agree and run");
        QVERIFY(shows<ReportView>("Steps", "Rackglass is reading it"));
        QCOMPARE(view().cluster().snapshot()->nodes[0]->devices.size(), 4U);
    }

    void asksBeforeAStartIsCutShort()
    {
        m_node->addDriver();
        m_node->addTorch("nvidia");
        openWindow({.config = agentless()});
        QVERIFY(soon([this] { return view().cluster().snapshot()->find("node"); }));
        JobDialog::offer(view().cluster(), {"node"}, {"smoke-test"}, &view());
        QVERIFY(soon([this] { return shown<QPushButton>("Run")->isEnabled(); }));
        auto* dialog = shown<JobDialog>();
        dialog->accept();
        dialog->reject();
        QVERIFY(dialog->isVisible());
        VERIFY_CONTAINS(dialog->findChild<QMessageBox*>()->text(), "still being started");
        QVERIFY(shows<ReportView>("Steps", "trained on nvidia"));
    }

    void aReportCatchesUpOnceItsTextIsLetGo()
    {
        ReportView report;
        report.setAccessibleName("Report");
        report.show();
        QVERIFY(QTest::qWaitForWindowActive(&report));
        const auto present = [&report](const QString& text) {
            report.addText(text, {});
            report.finish();
        };
        present("Under way");
        report.selectAll();
        present("Hardware fault");
        VERIFY_CONTAINS(report.toPlainText(), "Under way");
        report.moveCursor(QTextCursor::Start);
        QTRY_VERIFY(report.toPlainText().contains("Hardware fault"));
    }

    void theVerdictOffersAJobThatIsFoundAgainCancelledAndResumed()
    {
        m_node->write("hold", "pinning");
        openWindow({.config = agentless()});
        view().open({"node"});
        push("Inspect");
        push("Install the NVIDIA driver and CUDA…");
        typePassword(BareNode::sudoPassword);
        push("Agree and run");
        QVERIFY(m_node->reaches("pinning") && shows<ReportView>("Steps", "Running"));

        openWindow({.config = agentless()});
        push("Runs  ▸1");
        QVERIFY(soon([this] { return shown<QTableWidget>("Runs") && shown<QTableWidget>("Runs")->rowCount() == 1; }));
        QCOMPARE(shown<QTableWidget>("Runs")->item(0, 4)->text(), "Step 3 of 8: Install the driver");
        QVERIFY(shows<QPlainTextEdit>("Log", "== Step 3 of 8"));
        push("Cancel the job…");
        push("Cancel it");
        QVERIFY(shows<ReportView>("Steps", "Cancelling"));
        m_node->remove("hold");
        push("Resume…");
        QVERIFY(shows<ReportView>("Preflight", "keeps 3 finished steps"));
        typePassword(BareNode::sudoPassword);
        push("Agree and run");
        QVERIFY(shows<ReportView>("Steps", "A kernel ran right on all 4 GPUs"));
    }

    void theCommandLineAsksFirst()
    {
        const Outcome dry = runWithSsh({"launch", "node", "nvidia-stack", "--dry-run"});
        QCOMPARE(dry.status, 0);
        VERIFY_CONTAINS(dry.out, "new_driver=580");
        const Outcome unasked = runWithSsh({"launch", "node", "nvidia-stack"});
        QCOMPARE(unasked.status, 3);
        VERIFY_CONTAINS(unasked.err, "(as root, by sudo)");
        VERIFY_CONTAINS(unasked.err, "Add --yes");
        VERIFY_CONTAINS(runWithSsh({"launch", "node", "nvidia-stack", "--yes"}).err, "--sudo-password-file");
        VERIFY_CONTAINS(
            runWithSsh({"launch", "node", "vllm", "--set", "model=/m", "--set", "tensor_parallel=1", "--dry-run"}).err,
            "rackglass launch node nvidia-stack");
        QCOMPARE(m_node->takeCalls(), "");
    }

    void theCommandLineRunsOnSeveralAndSkipsTheUnfit()
    {
        const BareNode second(u"other"_s);
        const BareNode third(u"unfit"_s);
        third.write("config/os-release", "PRETTY_NAME=Arch\nID=arch\n");
        second.write("fail", "cuda-toolkit");
        second.write("complaint", "E: Unable to locate package cuda-toolkit-13-0\n");
        const Outcome outcome =
            runWithSsh(QStringList{"launch", "node,other,unfit", "nvidia-stack", "--json"} + withPassword());
        QCOMPARE(outcome.status, 3);
        QCOMPARE(outcome.json()["jobs"][0]["state"].toString(), "succeeded");
        QCOMPARE(outcome.json()["jobs"][1]["result"].toString(),
                 "The node's repositories do not have cuda-toolkit-13-0");
        QCOMPARE(outcome.json()["errors"][0]["node"].toString(), "unfit");
        VERIFY_CONTAINS(outcome.err, "To resume it: rackglass launch other nvidia-stack");
    }

    void theCommandLineDetachesCancelsAndFollows()
    {
        m_node->addTorch("cpu");
        m_node->write("hold", "python3 -uc");
        const QStringList launch{"launch", "node", "smoke-test", "--set", "device=cpu", "--yes", "--detach"};
        QCOMPARE(runWithSsh(launch).status, 0);
        QVERIFY(m_node->reaches("python3 -uc"));
        VERIFY_CONTAINS(runWithSsh({"jobs", "node"}).out, "Step 1 of 1: Train");
        QCOMPARE(runWithSsh({"jobs", "node", "--cancel"}).status, 3);
        VERIFY_CONTAINS(runWithSsh({"jobs", "node", "--cancel", "--yes"}).out, "Cancelled");
        QCOMPARE(runWithSsh({"jobs", "node", "--follow"}).status, 3);
        m_node->remove("hold");
        QCOMPARE(runWithSsh(launch).status, 0);
        QCOMPARE(runWithSsh({"jobs", "node", "--follow"}).status, 0);
        const QJsonObject run = runWithSsh({"runs", "--ssh", "node", "--json"}).json()["runs"][0].toObject();
        QCOMPARE(run["outcome"].toString(), "succeeded");
        VERIFY_CONTAINS(run["job"]["result"].toString(), "trained on cpu");
    }
};

const Suite jobWindowSuite = Suite::of<JobWindowTest>();

} // namespace rackglass::test

#include "job_window_test.moc"
