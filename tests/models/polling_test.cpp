#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "models/fleet/rewind.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/test_server.h"

#include <QProcess>
#include <QScopeGuard>
#include <QSemaphore>
#include <QStandardPaths>

#include <unistd.h>

namespace rackglass::test {

class PollingTest : public QObject
{
    Q_OBJECT

    static Node pollOne(const QString& target, const Access& access = {})
    {
        return *pollOnce(setupFor({target}, access))->nodes.at(0);
    }

    static QStringList statesOf(const QStringList& targets)
    {
        QStringList states;
        const SnapshotPointer snapshot = pollOnce(setupFor(targets));
        for (const NodePointer& node : snapshot->nodes)
            states << u"%1 %2"_s.arg(nameOf(node->state)).arg(node->devices.size());
        states.sort();
        return states;
    }

    static NodeState stateIn(const Cluster& cluster, const QString& name)
    {
        const SnapshotPointer snapshot = cluster.snapshot();
        return snapshot->find(name) ? snapshot->find(name)->state : NodeState::Pending;
    }

    static TestServer::Handler requiring(const QByteArray& authorization)
    {
        return [authorization](const Request& request) {
            return request.headers["authorization"] == authorization ? Response{healthyDcgm(1)} : Response{{}, 401};
        };
    }

    /// The usual ports of an address that a service of the developer's own is unlikely to have taken.
    static TestServer::Options usualPort(quint16 port) { return {QHostAddress(u"127.0.9.1"_s), port}; }

private Q_SLOTS:
    void namesTheCause_data()
    {
        using Manner = Response::Manner;
        QTest::addColumn<Response>("response");
        QTest::addColumn<QString>("state");
        QTest::addColumn<QString>("cause");
        const QByteArray tooMuch(qsizetype(maxReplyBytes) + 1, '\n');
        QTest::newRow("HTML") << Response{"<!DOCTYPE html>\nError 404\n</html>"} << "down" << "HTML page";
        QTest::newRow("JSON") << Response{R"({"a": 1})"} << "down" << "not in the Prometheus text format";
        QTest::newRow("empty") << Response{} << "no_devices" << "empty";
        QTest::newRow("other metrics") << Response{"go_threads 5\n"} << "no_devices" << "none about a device";
        QTest::newRow("401") << Response{{}, 401} << "down" << "401";
        QTest::newRow("500") << Response{healthyDcgm(1), 500} << "down" << "500";
        QTest::newRow("cut short") << Response{.body = healthyDcgm(1), .manner = Manner::CutShort} << "down"
                                   << "cut short";
        QTest::newRow("large") << Response{tooMuch} << "down" << "16 MiB";
        QTest::newRow("large once unpacked")
            << Response{.body = tooMuch, .manner = Manner::Gzipped} << "down" << "16 MiB";
        QTest::newRow("endless") << Response{.body = tooMuch.first(65536), .manner = Manner::Endless} << "down"
                                 << "16 MiB";
        QTest::newRow("loop") << Response{{}, 302, "Location: /metrics\r\n"} << "down" << "too many redirects";
        QTest::newRow("elsewhere") << Response{{}, 302, "Location: http://127.0.9.9:1/\r\n"} << "down"
                                   << "not followed";
    }

    void namesTheCause()
    {
        QFETCH(Response, response);
        QFETCH(QString, cause);
        const TestServer bad(response);
        const TestServer good({.body = healthyDcgm(2), .manner = Response::Manner::Gzipped});
        const SnapshotPointer snapshot = pollOnce(setupFor({bad.target() + " name=bad", good.target() + " name=good"}));
        QTEST(nameOf(snapshot->nodes.at(0)->state), "state");
        VERIFY_CONTAINS(snapshot->nodes[0]->error, cause);
        VERIFY_CONTAINS(snapshot->nodes[0]->faults.at(0).summary, cause);
        QCOMPARE(snapshot->nodes.at(1)->devices.size(), 2U);
    }

    void namesWhatCannotBeReached()
    {
        QCOMPARE(pollOne(TestServer::deadTarget()).error, u"connection refused"_s);
        QCOMPARE(pollOne(u"nowhere.invalid:1"_s).error, u"host name not found"_s);
        const TestServer silent({.manner = Response::Manner::Silent});
        ClusterSetup setup = setupFor({silent.target()});
        setup.poll.timeout = 300ms;
        VERIFY_CONTAINS(pollOnce(setup)->nodes.at(0)->error, u"timed out");
    }

    void retriesOnce()
    {
        const TestServer server(
            [count = 0](const Request&) mutable { return Response{healthyDcgm(1), ++count == 1 ? 500 : 200}; }, {});
        QCOMPARE(pollOne(server.target()).state, NodeState::Up);
        QCOMPARE(server.requests().size(), 2U);
    }

    /// The others never end, so the good node can be read only if it does not wait for them.
    void letsNoNodeHoldUpAnother()
    {
        const TestServer good(healthyDcgm(1));
        const TestServer silent({.manner = Response::Manner::Silent});
        const TestServer endless({.body = "#\n", .manner = Response::Manner::Endless});
        ClusterSetup setup = setupFor({u"hung[1-100].test:1"_s, u"silent[1-200].test:%1"_s.arg(silent.port()),
                                       endless.target(), u"good.test:%1"_s.arg(good.port())});
        setup.poll.timeout = 10min;
        const auto release = std::make_shared<QSemaphore>();
        const auto releaser = qScopeGuard([release] { release->release(100); });
        setup.http.lookup = [release](const QString& host) -> Result<Addresses> {
            release->acquire(host.startsWith(u"hung") ? 1 : 0);
            return "127.0.0.1";
        };
        const Cluster cluster(setup);
        QTRY_COMPARE_WITH_TIMEOUT(stateIn(cluster, u"good.test"_s), NodeState::Up, 30'000);
        QCOMPARE(stateIn(cluster, u"hung1.test"_s), NodeState::Pending);
        QCOMPARE(stateIn(cluster, u"silent1.test"_s), NodeState::Pending);
    }

    void pollsMoreNodesThanItMayHaveSockets()
    {
        const TestServer server(healthyDcgm(1));
        ClusterSetup setup = setupFor({u"n[1-100].test:%1"_s.arg(server.port())});
        setup.http.maxSockets = 8;
        QCOMPARE(std::ranges::count(pollOnce(setup)->nodes, NodeState::Up, &Node::state), 100);
    }

    void givesForwardedPortsTheirOwnLabels()
    {
        const TestServer a(healthyDcgm(1, "a"));
        const TestServer b(healthyDcgm(1, "b"));
        const SnapshotPointer snapshot = pollOnce(setupFor({a.target() + " rack=a", b.target() + " rack=b"}));
        QCOMPARE(snapshot->find(a.target())->labels.value(u"rack"_s), u"a"_s);
        QCOMPARE(snapshot->find(b.target())->labels.value(u"rack"_s), u"b"_s);
    }

    void keepsPollingOnOneConnection()
    {
        TestServer server(healthyDcgm(1));
        ManualClock clock;
        const Cluster cluster(setupFor({server.target() + " name=n"}), clock);
        QTRY_COMPARE(stateIn(cluster, u"n"_s), NodeState::Up);
        server.setResponse({dcgm({{0, {{"GPU_TEMP", 70}}}})});
        clock.advance(10s);
        QTRY_COMPARE(cluster.snapshot()->nodes[0]->devices[0].reading(Metric::Temperature), 70);
        QCOMPARE(server.requests().size(), 2U);
        QCOMPARE(server.connections(), 1);
        const SnapshotPointer before = rewound(*cluster.snapshot(), clock.now() - 5s);
        QCOMPARE(before->nodes.at(0)->devices.at(0).reading(Metric::Temperature), 50);

        server.setResponse({.manner = Response::Manner::Silent});
        clock.advance(1min);
        QTRY_COMPARE(stateIn(cluster, u"n"_s), NodeState::Stale);
    }

    void speaksIpv6()
    {
        const TestServer server(TestServer::always({healthyDcgm(1)}), {QHostAddress::LocalHostIPv6});
        if (server.port() == 0)
            QSKIP("This machine has no IPv6 loopback");
        QCOMPARE(pollOne(server.target()).state, NodeState::Up);
    }

    void looksUpNamesWithTheSystem()
    {
        VERIFY_CONTAINS(QString::fromStdString(systemLookup(u"localhost"_s).value()), u"127.0.0.1");
    }

    void verifiesTheServer()
    {
        const TestServer server(TestServer::always({healthyDcgm(1)}), {.security = TestServer::Security::Tls});
        const Access trusting{.caFile = Certificates::get().authority};
        QCOMPARE(pollOne("https://" + server.target(), trusting).state, NodeState::Up);
        VERIFY_CONTAINS(pollOne("https://" + server.target()).error, u"certificate is not trusted");
        VERIFY_CONTAINS(pollOne(u"https://other.test:%1"_s.arg(server.port()), trusting).error,
                        u"certificate is not trusted");
    }

    void showsAClientCertificate()
    {
        const Certificates& files = Certificates::get();
        const TestServer server(TestServer::always({healthyDcgm(1)}),
                                {.security = TestServer::Security::ClientCertificate});
        const QString target = "https://" + server.target();
        QCOMPARE(pollOne(target, {.caFile = files.authority}).state, NodeState::Down);
        QCOMPARE(
            pollOne(target, {.caFile = files.authority, .certificateFile = files.client, .keyFile = files.clientKey})
                .state,
            NodeState::Up);
    }

    void authenticates()
    {
        const QString secret = scratchFile(u"secret"_s, "p@ss\r\n");
        const TestServer basic(requiring("Basic " + QByteArray("u:p@ss").toBase64()), {});
        QCOMPARE(pollOne(basic.target(), {.user = u"u"_s, .passwordFile = secret}).state, NodeState::Up);
        QCOMPARE(pollOne("http://u:p%40ss@" + basic.target()).state, NodeState::Up);
        const TestServer bearer(requiring("Bearer p@ss"), {});
        QCOMPARE(pollOne(bearer.target(), {.tokenFile = secret}).state, NodeState::Up);
    }

    void sendsNoCredentialsAfterARedirectOrToAProxy()
    {
        const TestServer proxy(healthyDcgm(1));
        qputenv("http_proxy", proxy.target().toUtf8());
        const TestServer second(healthyDcgm(1));
        const TestServer first({{}, 307, "Location: http://" + second.target().toUtf8() + "/metrics\r\n"});
        QCOMPARE(pollOne(first.target(), {.tokenFile = scratchFile(u"token"_s, "t")}).state, NodeState::Up);
        QCOMPARE(pollOne("http://u:p@" + first.target()).state, NodeState::Up);
        qunsetenv("http_proxy");
        QVERIFY(first.requests().at(1).headers.contains("authorization"));
        for (const Request& request : second.requests())
            QVERIFY(!request.headers.contains("authorization"));
        QVERIFY(proxy.requests().empty());
    }

    void findsABareHostsExporters()
    {
        const TestServer gpus(requiring("Bearer t"), usualPort(9400));
        const TestServer gaudi(TestServer::always({gaudiReply()}), usualPort(41611));
        const TestServer stranger(TestServer::always({"<html>"}), usualPort(5000));
        const TestServer host(
            [](const Request& request) {
                return Response{nodeExporterReply(), request.target.contains("collect") ? 400 : 200};
            },
            usualPort(9100));
        if (!gpus.port() || !gaudi.port() || !stranger.port() || !host.port())
            QSKIP("One of the usual ports is in use on this machine");

        const Node node = pollOne(u"127.0.9.1"_s, {.tokenFile = scratchFile(u"token"_s, "t")});
        QCOMPARE(node.devices.size(), 2U);
        QCOMPARE(node.exporters.size(), 3U);
        QCOMPARE(node.host->load, 1.5);
        QVERIFY(node.faults.empty());
        QVERIFY(!stranger.requests().at(0).headers.contains("authorization"));
        QCOMPARE(host.requests().size(), 2U);
    }

    void advisesByTheMostTellingCause_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("advice");
        QTest::newRow("401") << 401 << "Check the credentials";
        QTest::newRow("404") << 404 << "the exporter's port and path";
        QTest::newRow("503") << 503 << "the exporter's log";
    }
    void advisesByTheMostTellingCause()
    {
        QFETCH(int, status);
        QFETCH(QString, advice);
        const QString closed = TestServer::deadTarget();
        const TestServer server(Response{{}, status});
        const Node node = pollOne(u"%1 %2"_s.arg(closed, server.target()));
        VERIFY_CONTAINS(node.faults.at(0).summary, u"Bad reply: HTTP %1"_s.arg(status));
        VERIFY_CONTAINS(node.faults.at(0).action, advice);
    }

    void reportsABrokenExporterOnAUsualPort()
    {
        TestServer gpus(TestServer::always({{}, 500}), usualPort(9400));
        TestServer smi(TestServer::always({"nvidia_smi_temperature_gpu{uuid=\"a-0\"} 51\n"}), usualPort(9835));
        const TestServer stranger(TestServer::always({{}, 429}), usualPort(5000));
        if (!gpus.port() || !smi.port() || !stranger.port())
            QSKIP("One of the usual ports is in use on this machine");
        for (const QString& target : {u"127.0.9.1"_s, u"127.0.9.1:9400 127.0.9.1:9835"_s}) {
            const Node node = pollOne(target);
            QCOMPARE(node.faults.size(), 1U);
            VERIFY_CONTAINS(node.faults[0].summary, u"dcgm-exporter on port 9400: HTTP 500");
        }
        smi.setResponse({nodeExporterReply()});
        QCOMPARE(pollOne(u"127.0.9.1"_s).state, NodeState::Down);
    }

    void treatsNodeExporterGentlyWhateverItCarries()
    {
        const TestServer host(TestServer::always({nodeExporterReply() + healthyDcgm(1)}), usualPort(9100));
        if (!host.port())
            QSKIP("Port 9100 is in use on this machine");
        QCOMPARE(pollOne(host.target()).exporters.at(0).interval, 60s);
        VERIFY_CONTAINS(QString::fromUtf8(host.requests().at(0).target), u"=textfile");
    }

    void tellsForwardedPortsFromOneNode()
    {
        const TestServer a(healthyDcgm(2, "a"));
        const TestServer b(healthyDcgm(3, "b"));
        const TestServer host(nodeExporterReply());
        const TestServer smi(
            "nvidia_smi_temperature_gpu{uuid=\"a-1\"} 51\nnvidia_smi_remapped_rows_failure{uuid=\"a-1\"} 1\n");
        const TestServer broken(Response{{}, 500});
        QCOMPARE(statesOf({a.target(), b.target()}), QStringList({"up 2", "up 3"}));
        QCOMPARE(statesOf({a.target(), broken.target()}), QStringList({"down 0", "up 2"}));
        QCOMPARE(statesOf({host.target(), a.target(), smi.target()}), QStringList("up 2"));

        const Node merged = pollOne(a.target() + u' ' + smi.target());
        QCOMPARE(merged.name, u"127.0.0.1"_s);
        QCOMPARE(merged.devices.at(1).reading(Metric::Power), 300);
        QCOMPARE(merged.devices[1].health, Health::Critical);
        QCOMPARE(pollOne(a.target() + u' ' + broken.target() + " name=n").faults.at(0).kind, FaultKind::ExporterDown);
    }

    void readsARealNodeExporter()
    {
        const QString program = QStandardPaths::findExecutable(u"prometheus-node-exporter"_s);
        if (program.isEmpty())
            QSKIP("prometheus-node-exporter is not on the PATH; ./dev test provides it");
        const QString target = TestServer::deadTarget();
        QProcess exporter;
        exporter.start(program, {"--web.listen-address=" + target});
        const auto stop = qScopeGuard([&exporter] {
            exporter.kill();
            exporter.waitForFinished();
        });
        QTRY_VERIFY_WITH_TIMEOUT(pollOne(target).host, 20'000);

        // The second poll knows the exporter, and asks it for less.
        ManualClock clock;
        const Cluster cluster(setupFor({target + " name=n"}), clock);
        QTRY_COMPARE(stateIn(cluster, u"n"_s), NodeState::NoDevices);
        QTest::qWait(100); // for the kernel's CPU counters to move
        clock.advance(66s);
        QTRY_VERIFY(cluster.snapshot()->nodes[0]->host->cpuPercent);
        const Node node = *cluster.snapshot()->nodes[0];
        QCOMPARE(node.exporters.at(0).badLines, 0);
        QCOMPARE(node.host->cpuCount, sysconf(_SC_NPROCESSORS_ONLN));
        QVERIFY(node.host->memoryUsedMib > 0 && node.host->memoryUsedMib < node.host->memoryTotalMib);
        QVERIFY(node.host->bootTime < systemClock().now());
    }
};

const Suite pollingSuite = Suite::of<PollingTest>();

} // namespace rackglass::test

#include "polling_test.moc"
