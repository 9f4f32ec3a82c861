#include "models/core/files.h"
#include "tests/app/program.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QRandomGenerator>

#include <csignal>

namespace rackglass::test {

/// `watch`, `faults` and `export`, as real processes in real time.
class WatchTest : public QObject
{
    Q_OBJECT

    struct Watcher : QProcess
    {
        explicit Watcher(const QStringList& arguments)
        {
            test::start(*this, QStringList{"watch", "--json", "--interval", "0.2"} + arguments);
        }
        ~Watcher() override { stop(); }
        Q_DISABLE_COPY_MOVE(Watcher)

        void stop()
        {
            terminate();
            waitForFinished();
        }

        QJsonObject next()
        {
            soon([this] { return canReadLine(); });
            return QJsonDocument::fromJson(readLine()).object();
        }

        bool says(const QByteArray& text)
        {
            return soon([&] { return (said += readAllStandardError()).contains(text); });
        }

        QByteArray said;
    };

    static QString brief(const QJsonObject& fault)
    {
        return u"%1 %2 %3 %4"_s
            .arg(fault[u"event"].toString(), fault[u"id"].toString(), fault[u"kind"].toString(),
                 fault[u"state"].toString())
            .trimmed();
    }

    static QStringList stored(const QString& target)
    {
        QStringList list;
        for (const auto& fault : run({"faults", target, "--json"}).json()[u"faults"].toArray())
            list << brief(fault.toObject());
        return list;
    }

private Q_SLOTS:
    void cleanup() { clearConfigFolder(); }

    void printsChangesAndTakesActionsFromAnotherProcess()
    {
        TestServer node(dcgm({{0, {{"XID_ERRORS", 79}}}}));
        const TestServer heart(Response{});
        Watcher watcher({node.target(), "--heartbeat", u"http://"_s + heart.target()});
        const QJsonObject opened = watcher.next();
        QCOMPARE(brief(opened), u"opened 1 xid open"_s);
        QCOMPARE(opened[u"code"].toInt(), 79);
        QCOMPARE(opened[u"device_uuid"].toString(), u"GPU-a-0"_s);
        QVERIFY(opened[u"age_unknown"].toBool()
                && QDateTime::fromString(opened[u"time"].toString(), Qt::ISODate).isValid());
        QTRY_COMPARE(heart.requests().size(), 1U);

        QCOMPARE(run({"faults", node.target(), "--ack", "1", "--note", "mine"}).status, 0);
        QCOMPARE(brief(watcher.next()), u"updated 1 xid acknowledged"_s);
        QCOMPARE(run({"check", node.target()}).status, 2);
        QCOMPARE(run({"faults", node.target(), "--silence", "127.0.0.1", "--for", "1h"}).status, 0);
        QCOMPARE(brief(watcher.next()), u"updated 1 xid silenced"_s);
        QCOMPARE(run({"check", node.target()}).status, 0);
        run({"faults", node.target(), "--unsilence", "127.0.0.1"});
        watcher.next();
        VERIFY_CONTAINS(run({"faults", node.target(), "--resolve", "1"}).out, u": mine");
        QCOMPARE(brief(watcher.next()), u"resolved 1 xid resolved"_s);
        QCOMPARE(run({"check", node.target()}).status, 0);
        QCOMPARE(stored(TestServer::deadTarget()), QStringList());
    }

    void losesNothingThatItPrintedToAKill()
    {
        std::atomic<int> polls = 0;
        const TestServer node(
            [&polls](const Request&) { return Response{dcgm({{0, {{"XID_ERRORS", 300 + ++polls}}}})}; }, {});
        QStringList printed;
        for (int round = 0; round < 8; ++round) {
            Watcher watcher({node.target()});
            printed << brief(watcher.next());
            QTest::qWait(round % 2 * QRandomGenerator::global()->bounded(250));
            watcher.kill();
            watcher.waitForFinished();
            while (watcher.canReadLine())
                printed << brief(watcher.next());
        }
        QCOMPARE(printed.removeDuplicates(), 0);
        const QStringList kept = stored(node.target());
        for (const QString& line : std::as_const(printed))
            QVERIFY2(kept.contains(line.section(u' ', 1)), qPrintable(line));
    }

    void takesOverFromAKilledRecorderAndAlertsOnce()
    {
        TestServer node(dcgm({{0, {{"XID_ERRORS", 79}}}, {1}}));
        const TestServer hook(Response{});
        const QStringList arguments{node.target(), "--webhook", u"http://"_s + hook.target()};
        Watcher first(arguments);
        first.next();
        Watcher second(arguments);
        QVERIFY(second.says("Another Rackglass is recording"));
        QTRY_COMPARE(hook.requests().size(), 1U);
        QTest::qWait(1200);
        first.kill();
        QVERIFY(second.says("Recording from now on"));
        node.setResponse({dcgm({{0, {{"XID_ERRORS", 79}}}, {1, {{"GPU_TEMP", 99}}}})});
        QCOMPARE(brief(second.next()), u"opened 2 temperature open"_s);
        QTRY_COMPARE(hook.requests().size(), 2U);
        QCOMPARE(QJsonDocument::fromJson(hook.requests()[1].body)[u"faults"].toArray().size(), 1);
    }

    void standsInForASuspendedRecorder()
    {
        TestServer node(dcgm({{0, {{"XID_ERRORS", 79}}}, {1}}));
        Watcher first({node.target()});
        first.next();
        Watcher second({node.target()});
        QVERIFY(second.says("Another Rackglass is recording"));
        ::kill(pid_t(first.processId()), SIGSTOP);
        node.setResponse({dcgm({{0, {{"XID_ERRORS", 79}}}, {1, {{"XID_ERRORS", 48}}}})});
        const QString heard = brief(second.next());
        ::kill(pid_t(first.processId()), SIGCONT);
        QCOMPARE(heard, u"opened 2 xid open"_s);
        QCOMPARE(brief(first.next()), heard);
        QCOMPARE(stored(node.target()).size(), 2);
    }

    void exportsWhatItRecorded()
    {
        const TestServer node(healthyDcgm(2));
        const QString nodes = scratchFile(u"nodes.txt"_s, node.target().toUtf8() + " name==SUM(A1)");
        Watcher watcher({"--nodes", nodes});
        QTRY_VERIFY(node.requests().size() >= 4);
        watcher.stop();
        QCOMPARE(watcher.exitCode(), 0);

        const QString path = scratchFile(u"out.csv"_s, "old");
        QCOMPARE(run({"export", "--nodes", nodes, "--node", "nobody", "-o", path}).status, 3);
        QCOMPARE(readTextFile(path).value(), u"old"_s);
        QCOMPARE(run({"export", "--nodes", nodes, "--since", "2h", "-o", path}).status, 0);
        const QStringList lines = readTextFile(path)->split(u"\r\n"_s, Qt::SkipEmptyParts);
        QVERIFY(lines.size() >= 7);
        QVERIFY(lines[0].startsWith(
            u"time,node,device,device_uuid,statistic,state,health,temperature_c,memory_temperature_c,power_w,"));
        QCOMPARE(lines[2].section(u',', 1), u"'=SUM(A1),1,GPU-a-1,sample,reporting,ok,51,,300,90,20000,80000,,,0"_s);
    }

    void sendsATestAndSaysWhenItCannot()
    {
        const TestServer hook(Response{});
        const QString dead = TestServer::deadTarget();
        const Outcome outcome = run({"watch", dead, "--test-alerts", "--slack", u"http://"_s + hook.target(),
                                     "--webhook", u"http://me:secret@%1/secret"_s.arg(dead)});
        QCOMPARE(outcome.status, 3);
        VERIFY_CONTAINS(outcome.out, u"Sent a test to slack");
        QVERIFY(outcome.err.contains(u"connection refused") && !outcome.err.contains(u"secret"));
        QCOMPARE(hook.requests().size(), 1U);
    }

    void refusesWrongUsage()
    {
        const QString dead = TestServer::deadTarget();
        for (const auto& [words, cause] : {std::pair{u"export --since 2"_s, u"with its unit"_s},
                                           {u"faults --resolve 9"_s, u"no incident 9"_s},
                                           {u"faults --silence n1"_s, u"--for"_s},
                                           {u"faults --silence n1 --for 1h"_s, u"no node or group"_s},
                                           {u"faults --unsilence n1"_s, u"not silenced"_s},
                                           {u"faults --note x"_s, u"needs an action"_s},
                                           {u"watch --webhook nowhere"_s, u"whole URL"_s},
                                           {u"watch --history-mib 1"_s, u"from 16"_s},
                                           {u"check --thresholds /nonexistent"_s, u"no such file"_s}}) {
            const Outcome outcome = run(words.split(u' ') << dead);
            QCOMPARE(outcome.status, 3);
            VERIFY_CONTAINS(outcome.err, cause);
        }
    }
};

const Suite watchSuite = Suite::of<WatchTest>();

} // namespace rackglass::test

#include "watch_test.moc"
