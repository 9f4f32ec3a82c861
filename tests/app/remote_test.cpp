#include "app/desktop/main_window.h"
#include "models/cluster/saved_clusters.h"
#include "models/core/files.h"
#include "tests/app/window_driver.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "tests/support/test_sshd.h"
#include "widgets/dialogs/sign_in_dialog.h"
#include "widgets/dialogs/slurm_dialog.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QApplication>
#include <QComboBox>
#include <QJsonArray>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QTest>

#include <csignal>
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

namespace rackglass::test {

/// SSH as the user meets it, in the window and on the command line.
class RemoteTest : public QObject, WindowDriver
{
    Q_OBJECT

    const QByteArray m_slurm = "NodeName=n7 Arch=x86_64\n   State=IDLE T=1\n";

private Q_SLOTS:
    void init()
    {
        m_window = std::make_unique<MainWindow>();
        m_window->show();
    }
    void cleanup()
    {
        m_window.reset();
        clearConfigFolder();
    }

    void signsInOnceAndLaterOnlyWhenAsked()
    {
        const TestSshd node(u"node"_s, "PasswordAuthentication yes\nPubkeyAuthentication no");
        node.installNvidia(2);
        const auto answer = [this] {
            QVERIFY(soon([this] { return shown<SignInDialog>(); }));
            auto* secret = shown<SignInDialog>()->findChild<QLineEdit*>();
            QCOMPARE(secret->echoMode(), QLineEdit::Password);
            secret->setText(QString::fromUtf8(TestSshd::password));
            shown<SignInDialog>()->accept();
        };
        m_window->showWelcome();
        shown<QComboBox>(u"Read them from"_s)->setCurrentIndex(1);
        push(u"SSH settings…"_s);
        shown<QLineEdit>(u"SSH config file"_s)->setText(TestSshd::settings().configFile);
        shown<QPlainTextEdit>(u"Nodes"_s)->setPlainText(u"node"_s);
        shown<QLineEdit>(u"Cluster name"_s)->setText(u"lab"_s);
        QTest::qWait(200);
        QCOMPARE(node.logged("Connection from"), 0);
        push(u"Check now"_s);
        answer();
        QVERIFY(says(u"probeHeadline"_s, u"1 of 1 node answering, with 2 devices"_s));
        push(u"Save and open"_s);
        QVERIFY(isUp());
        QCOMPARE(node.logins(), 1);
        QVERIFY(saved::loadCluster(u"lab"_s)->ssh.isAgentless);

        node.signalConnections(SIGKILL);
        QVERIFY(says(u"signInText"_s, u"Not signed in to node: it asks for a password"_s));
        QVERIFY(!shown<SignInDialog>());
        push(u"Sign in"_s);
        answer();
        QVERIFY(isUp());
        QVERIFY(soon([this] { return !shown<QLabel>(u"signInText"_s); }));

        m_window.reset();
        QCOMPARE(QProcess::execute(u"grep"_s,
                                   {u"-rq"_s, QString::fromUtf8(TestSshd::password), configFolder(), stateFolder()}),
                 1);
    }

    void suggestsSshWhenNoNodeAnswers()
    {
        open({.config = {.targets = {TestServer::deadTarget()}}});
        push(u"Choose another way…"_s);
        QVERIFY(shown<QLineEdit>(u"Jump host"_s));
        VERIFY_CONTAINS(run({"check", TestServer::deadTarget()}).err, u"--via HOST");
    }

    void inspectsDrainsAndRecords()
    {
        const TestSshd node(u"node"_s);
        node.installNvidia(2);
        node.setJournal({{0s, "NVRM: Xid (PCI:0000:11:00): 48, <b>DBE</b>"}});
        node.write(u"scontrol.-d"_s, m_slurm);
        node.write(u"scontrol.update"_s, {});
        open({.config = agentless()});
        QVERIFY(isUp());
        view().open({u"node"_s, 1});
        push(u"Read kernel log"_s);
        QVERIFY(says(u"verdict"_s, u"Xid 48"_s));
        VERIFY_CONTAINS(shown<ReportView>()->toPlainText(), u"<b>DBE</b>");

        push(u"Drain or resume…"_s);
        QVERIFY(soon([this] { return shown<SlurmDialog>(); }));
        const QString command = shown<QPlainTextEdit>(u"Command"_s)->toPlainText();
        QCOMPARE(command, u"scontrol update NodeName=n7 State=DRAIN 'Reason=Rackglass incident 1: node #1: Xid 48: "
                          u"Double-bit ECC error: data was lost'");
        QVERIFY(!node.read(u"scontrol.calls"_s).contains("update"));
        push(u"Drain"_s);
        QVERIFY(says(u"remoteStatus"_s, u"succeeded"_s));

        push(u"Inspect"_s);
        QVERIFY(says(u"inspectionStatus"_s, u"As of"_s));
        VERIFY_CONTAINS(shown<ReportView>(u"inspection"_s)->toPlainText(), u"serial 16501a");

        node.install(u"terminal"_s, {});
        qputenv("NODE", node.path({}).toUtf8());
        qputenv("TERMINAL", node.path(u"bin/terminal"_s).toUtf8());
        push(u"Terminal"_s);
        QVERIFY(soon([&] {
            return node.read(u"terminal.calls"_s)
                .endsWith("[ssh][-F][" + TestSshd::settings().configFile.toUtf8() + "][--][node]\n");
        }));

        push(u"Runs"_s);
        QVERIFY(says(u"runsCaption"_s, u"1 action"_s));
        QCOMPARE(shown<QTableWidget>()->item(0, 5)->text(), command);
    }

    void changesNothingWhenReadOnlyOrSimulated()
    {
        const TestSshd node(u"node"_s);
        ClusterConfig config = agentless();
        config.ssh.isReadOnly = true;
        open({.config = config});
        view().open({u"node"_s});
        QVERIFY(!shown<QPushButton>(u"Drain or resume…"_s)->isEnabled()
                && !shown<QPushButton>(u"Terminal"_s)->isEnabled());

        open({.config = {.ssh = TestSshd::settings()}, .demoSize = 4});
        QVERIFY(isUp());
        view().open({view().cluster().snapshot()->nodes[0]->name});
        for (const auto& [button, answer] : {std::pair{u"Inspect"_s, u"Not read"_s},
                                             {u"Drain or resume…"_s, u"Cannot drain or resume"_s},
                                             {u"Terminal"_s, u"No terminal"_s}}) {
            push(button);
            QVERIFY(says(u"remoteStatus"_s, answer + u": the demo's nodes are simulated"_s));
        }
    }

    void doesTheSameOnTheCommandLine()
    {
        const TestSshd gate(u"gate"_s);
        const TestSshd node(u"node"_s);
        node.installNvidia(2);
        node.write(u"scontrol.-d"_s, m_slurm);
        node.write(u"scontrol.update"_s, {});
        const Outcome checked = runWithSsh({"check", "--ssh", "node", "--via", "gate", "--json"});
        QCOMPARE(checked.status, 0);
        QCOMPARE(checked.json()[u"nodes"][0][u"devices"][1][u"temperature_c"], 51);
        QCOMPARE(runWithSsh({"inspect", "node", "--json"}).json()[u"driver_version"], "550.54.15");
        VERIFY_CONTAINS(runWithSsh({"inspect", "nowhere"}).err, u"nowhere: connection refused");
        QCOMPARE(run({"inspect", "--", "-oProxyCommand=x"}).status, 3);

        VERIFY_CONTAINS(runWithSsh({"slurm", "drain", "node", "--reason", "fan"}).err,
                        u"add --yes to run: scontrol update NodeName=n7");
        VERIFY_CONTAINS(runWithSsh({"slurm", "drain", "node", "--yes"}).err, u"give a --reason");
        VERIFY_CONTAINS(runWithSsh({"slurm", "resume", "node", "--yes", "--read-only"}).err, u"read-only");
        writeConfigFile(u"clusters/lab.json"_s, R"({"targets": ["node"], "read_only": true})");
        VERIFY_CONTAINS(runWithSsh({"slurm", "resume", "node", "--yes"}).err, u"read-only");
        writeConfigFile(u"clusters/lab.json"_s, R"({"targets": ["n7"], "read_only": true})");
        VERIFY_CONTAINS(runWithSsh({"slurm", "resume", "node-alias", "--yes"}).err,
                        u"a node of lab, which is read-only");
        QVERIFY(!node.read(u"scontrol.calls"_s).contains("update"));
        writeConfigFile(u"clusters/lab.json"_s, R"({"targets": ["node"]})");
        QCOMPARE(runWithSsh({"slurm", "resume", "node", "--yes"}).status, 0);
        QCOMPARE(run({"runs", "--cluster", "lab", "--json"}).json()[u"runs"][0][u"commands"],
                 "scontrol update NodeName=n7 State=RESUME");
    }

    void asksOnTheTerminalAndStillEndsWhenTold()
    {
        const TestSshd node(u"node"_s, "PasswordAuthentication yes\nPubkeyAuthentication no");
        QFile terminal;
        QVERIFY(terminal.open(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK), QFile::ReadWrite | QFile::Unbuffered,
                              QFile::AutoCloseHandle));
        unlockpt(terminal.handle());
        QProcess watch;
        watch.setChildProcessModifier([name = QByteArray(ptsname(terminal.handle()))] {
            setsid();
            dup2(dup2(::open(name.constData(), O_RDWR), STDIN_FILENO), STDERR_FILENO);
        });
        start(watch, {"watch", "--ssh", "node", "--ssh-config", TestSshd::settings().configFile});
        QByteArray screen;
        const auto prompts = [&] { return screen.append(terminal.read(4096)).count("password: "); };
        QVERIFY(soon([&] { return prompts() == 1; }));
        terminal.write("wr0ng\n");
        QVERIFY(soon([&] { return prompts() == 2; }));
        QVERIFY(!screen.contains("wr0ng"));
        QCOMPARE(node.logged("Failed password"), 1);

        watch.terminate();
        QVERIFY(watch.waitForFinished());
        termios settings{};
        tcgetattr(terminal.handle(), &settings);
        QVERIFY(settings.c_lflag & ECHO);
    }

    void leavesNothingRunningWhenKilled()
    {
        const TestSshd gate(u"gate"_s);
        const TestSshd node(u"node"_s);
        node.write(u"bin/nvidia-smi"_s, "#!/bin/sh\ntrap '' TERM HUP\nsleep 100\n");
        QFile::setPermissions(node.path(u"bin/nvidia-smi"_s), QFile::ReadOwner | QFile::ExeOwner);
        QProcess watch;
        start(watch, {"watch", "--ssh", "node", "--via", "gate", "--ssh-config", TestSshd::settings().configFile});
        QVERIFY(soon([&] { return !processesWith(node.path(u"bin/"_s)).isEmpty(); }));
        const QString folder = processesWith(u"-oControlMaster=yes"_s)
                                   .filter(TestSshd::settings().configFile)
                                   .at(0)
                                   .section(u" -S "_s, 1)
                                   .section(u' ', 0, 0)
                                   .section(u'/', 0, -2);
        watch.kill();
        watch.waitForFinished();
        QVERIFY(soon([&] { return processesWith(node.path(u"bin/"_s)).isEmpty() && processesWith(folder).isEmpty(); }));
        QDir().rmdir(folder);
    }
};

const Suite remoteSuite = Suite::of<RemoteTest>();

} // namespace rackglass::test

#include "remote_test.moc"
