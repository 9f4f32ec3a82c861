#include "app/demo/demo_fleet.h"
#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "tests/app/program.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/test_server.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QScopeGuard>

namespace rackglass::test {

class CommandLineTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void exitsByTheWorstFault()
    {
        for (const auto& [xid, status, start] :
             {std::tuple{0, 0, "OK"}, {13, 0, "OK"}, {94, 1, "WARNING"}, {79, 2, "CRITICAL"}}) {
            const TestServer server(dcgm({{0, {{"XID_ERRORS", xid}}}}));
            const Outcome outcome = run({"check", server.target()});
            QCOMPARE(outcome.status, status);
            QCOMPARE(outcome.out.section(u':', 0, 0), QString::fromUtf8(start));
            QCOMPARE(outcome.err, QString());
        }
    }

    void carriesOnPastBadNodes()
    {
        const TestServer good(healthyDcgm(1));
        const QString dead = TestServer::deadTarget();
        const Outcome outcome = run({"check", good.target(), dead, "127.0.0.1:port"});
        QCOMPARE(outcome.status, 2);
        VERIFY_CONTAINS(outcome.out, u"1 device on 1 of 3 nodes");
        VERIFY_CONTAINS(outcome.out.simplified(), u"127.0.9.9 No answer: connection refused");
        VERIFY_CONTAINS(outcome.out.simplified(), u"127.0.0.1:port Not a valid target");
        QCOMPARE(run({"check", dead}).status, 3);
    }

    void waitsOutA429()
    {
        const TestServer server(
            [count = 0](const Request&) mutable { return Response{gaudiReply(), ++count == 1 ? 429 : 200}; }, {});
        QCOMPARE(run({"check", server.target()}).status, 0);
    }

    void printsTheJsonContract()
    {
        const TestServer server(dcgm({{3, {{"XID_ERRORS", 79}, {"POWER_USAGE", 612.4}}}}));
        const QJsonObject json = run({"check", "--json", server.target(), "name=n", "rack=r 02"}).json();
        const auto verifyHas = [](const QJsonValue& actual, const char* expected) {
            const QJsonObject fields = QJsonDocument::fromJson(expected).object();
            QVERIFY(!fields.isEmpty());
            for (const QString& key : fields.keys())
                QCOMPARE(actual[key], fields[key]);
        };
        verifyHas(json["nodes"][0], R"({"name": "n", "state": "up", "error": null, "labels": {"rack": "r 02"}})");
        verifyHas(json["nodes"][0]["devices"][0],
                  "{\"index\": 3, \"uuid\": \"GPU-a-3\", \"vendor\": \"nvidia\", \"model\": \"NVIDIA H100 80GB HBM3\","
                  "\"health\": \"critical\", \"temperature_c\": 53, \"memory_temperature_c\": null, \"power_w\": "
                  "612.4, \"utilization_pct\": 90, \"memory_used_mib\": 20000}");
        verifyHas(
            json["faults"][0],
            R"({"node": "n", "device": 3, "device_uuid": "GPU-a-3", "kind": "xid", "code": 79, "severity": "critical"})");
        VERIFY_CONTAINS(json["faults"][0]["action"].toString(), u"reboot");
    }

    void printsNoSecret()
    {
        const TestServer server(Response{"hunter2", 401});
        const QString target = "http://u:hunter2@" + server.target() + "/metrics?key=hunter2";
        for (const QStringList& arguments : {QStringList{"check", target},
                                             {"check", "--json", target},
                                             {"demo", target},
                                             {"check", "--password=hunter2"},
                                             {"check", "--password", "hunter2"}}) {
            const Outcome outcome = run(arguments);
            QCOMPARE(outcome.status, 3);
            QVERIFY2(!(outcome.out + outcome.err).contains(u"hunter2"), qPrintable(outcome.out + outcome.err));
        }
    }

    void explainsWrongUsage_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("chek") << "Did you mean check?";
        QTest::newRow("check") << "No nodes given";
        QTest::newRow("check --jsno") << "--jsno";
        QTest::newRow("check --demo --cluster a") << "excludes";
        QTest::newRow("check --demo --ssh") << "demo";
        QTest::newRow("check --cluster a") << "No cluster is saved";
        QTest::newRow("check --nodes /no/file") << "/no/file";
        QTest::newRow("check --demo --timeout 0") << "timeout must be";
        QTest::newRow("check 127.0.[0-255].[0-255]") << "the limit is 50,000";
        QTest::newRow("--demo check") << "subcommand goes first";
        QTest::newRow("--demo") << "no display";
        QTest::newRow("snapshot --demo") << "--output";
        QTest::newRow("snapshot --demo -o /no/folder/a.png") << "Cannot write /no/folder/a.png";
        QTest::newRow("snapshot --demo -o /no/a.png --metric heat") << "temperature, power";
        QTest::newRow("snapshot --demo -o /no/a.png --group row") << "row";
        QTest::newRow("demo --size 12501") << "12500";
    }

    void explainsWrongUsage()
    {
        QFETCH(QString, message);
        const Outcome outcome = run(QString::fromUtf8(QTest::currentDataTag()).split(u' '));
        QCOMPARE(outcome.status, 3);
        QCOMPARE(outcome.out, QString());
        VERIFY_CONTAINS(outcome.err, message);
    }

    void checksASavedCluster()
    {
        const TestServer server(healthyDcgm(2));
        writeConfigFile(u"clusters/lab.json"_s, "{\"targets\": [\"" + server.target().toUtf8() + "\"]}");
        const auto tidy = qScopeGuard(clearConfigFolder);
        VERIFY_CONTAINS(run({"check", "--cluster", "lab"}).out, u"2 devices");
        VERIFY_CONTAINS(run({"check"}).out, u"2 devices");
    }

    void savesAPicture()
    {
        const QString file = scratchFile(u"map.png"_s, {});
        QCOMPARE(run({"snapshot", "--demo", "-o", file, "--size", "1280x720"}).status, 0);
        const QImage temperature(file);
        QCOMPARE(temperature.size(), QSize(1280, 720));
        QCOMPARE(run({"snapshot", "--demo", "-o", file, "--size", "1280x720", "--metric", "errors"}).status, 0);
        const QRect map(0, 150, 1280, 400);
        QVERIFY(QImage(file).copy(map) != temperature.copy(map));
    }

    void checksTheFleetThatDemoServes()
    {
        QProcess demo;
        start(demo, {"demo", "--size", "16"});
        const auto stop = qScopeGuard([&demo] {
            demo.terminate();
            demo.waitForFinished();
        });
        QByteArray targets;
        QTRY_COMPARE(targets.append(demo.readAllStandardOutput()).count('\n'), 16);
        QSet<QString> vendors;
        const QJsonObject json = run({"check", "--json", "--nodes", scratchFile(u"demo.txt"_s, targets)}).json();
        for (const QJsonValue node : json["nodes"].toArray()) {
            QCOMPARE(node["devices"].toArray().size(), 8);
            QCOMPARE(node["exporters"][0]["bad_lines"], 0);
            vendors << node["devices"][0]["vendor"].toString();
        }
        QCOMPARE(vendors.size(), 3);
    }

    void needsFewFilesForManyNodes()
    {
        const auto fleet = demo::DemoFleet::start({600, demo::Simulation::Kind::Plain}).value();
        const QString dead = u"127.0.[10-19].[1-200]:"_s + TestServer::deadTarget().section(u':', 1);
        const QString nodes = scratchFile(u"many.txt"_s, (QStringList(dead) + fleet->addresses()).join(u'\n').toUtf8());
        QProcess process;
        process.start(u"sh"_s, {"-c", "ulimit -n 200 && exec \"$0\" check --nodes \"$1\"", RACKGLASS_PROGRAM, nodes});
        QVERIFY(process.waitForFinished(60'000));
        VERIFY_CONTAINS(QString::fromUtf8(process.readLine()), u"on 600 of 2,600 nodes");
    }

    void unfoldsTheDemosFaultsAndNoOthers()
    {
        ManualClock clock;
        const auto fleet = demo::DemoFleet::start({128, demo::Simulation::Kind::Mixed}, clock).value();
        const auto alarms = [&fleet] {
            QStringList places;
            const SnapshotPointer snapshot = pollOnce(setupFor(fleet->config().targets));
            for (const NodePointer& node : snapshot->nodes) {
                if (!node->faults.empty() && node->faults[0].severity > Severity::Notice)
                    places << node->placeName(node->faults[0].slot);
            }
            return places.join(u", ");
        };
        QCOMPARE(alarms(), u"gpu-071 #1, gpu-103 #5"_s);
        clock.advance(40s);
        QCOMPARE(alarms(), u"gpu-021 #3, gpu-037 #6, gpu-071 #1, gpu-090, gpu-103 #5"_s);
        for (int round = 0; round < 10; ++round) {
            clock.advance(17min);
            QCOMPARE(alarms(), u"gpu-037 #6, gpu-071 #1, gpu-090, gpu-103 #5"_s);
        }
    }
};

const Suite commandLineSuite = Suite::of<CommandLineTest>();

} // namespace rackglass::test

#include "command_line_test.moc"
