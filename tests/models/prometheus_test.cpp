#include "models/cluster/check_report.h"
#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "models/cluster/saved_clusters.h"
#include "models/core/text.h"
#include "models/fleet/plot.h"
#include "models/fleet/rewind.h"
#include "models/fleet/timeline.h"
#include "models/prometheus/feed.h"
#include "models/reports/readings_export.h"
#include "tests/support/fixtures.h"
#include "tests/support/metrics_server.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "tests/support/test_server.h"
#include "tests/support/test_sshd.h"

#include <QTest>

namespace rackglass::test {
namespace {

QByteArray scraped(const QByteArray& instance, const QByteArray& more = {}, const QByteArray& job = "dcgm")
{
    return "job=\"" + job + "\",instance=\"" + instance + '"' + (more.isEmpty() ? more : ',' + more);
}

QByteArray labelled(const QByteArray& name, const QByteArray& value)
{
    return name + "=\"" + value + '"';
}

/// A line for each node: its state, its devices' temperatures and its faults.
QStringList outlineOf(const Snapshot& snapshot)
{
    QStringList lines;
    for (const NodePointer& node : snapshot.nodes) {
        QStringList parts{node->name, nameOf(node->state)};
        for (const Device& device : node->devices) {
            const auto temperature = device.reading(Metric::Temperature);
            parts << (temperature ? QString::number(*temperature) : nameOf(device.state));
        }
        for (const Fault& fault : node->faults)
            parts << nameOf(fault.kind);
        lines << parts.join(u' ');
    }
    return lines;
}

SnapshotPointer readOnce(const ClusterConfig& config)
{
    return pollOnce(ClusterSetup::prepare(config).value());
}

/// Stands before a real server, as a gateway or a query frontend does.
TestServer::Handler frontOf(const MetricsServer& server, std::function<void(const Request&, Response&)> alter)
{
    return [&server, alter = std::move(alter)](const Request& request) {
        Response response{
            server.ask(request.target.sliced(std::max<qsizetype>(request.target.indexOf("/api/v1"), 0)), request.body)};
        alter(request, response);
        return response;
    };
}

} // namespace

/// Against real servers, which are given their past.
class PrometheusTest : public QObject
{
    Q_OBJECT

    static MetricsServer serverWith(const Planting& planting, const QStringList& flags = {})
    {
        QFETCH_GLOBAL(QString, program);
        return {program, {.planting = planting, .flags = flags}};
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("program");
        for (const QString& program : {MetricsServer::prometheus, MetricsServer::victoria})
            QTest::newRow(qPrintable(program)) << program;
    }
    void init() { clearConfigFolder(); }

    void goesByUpAndByTheRealAgeOfSamples()
    {
        Planting past;
        past.add(scraped("fine:9400"), healthyDcgm(2, "a"))
            .add(scraped("dead:9400"), healthyDcgm(2, "b"), {5min, 30s})
            .add(scraped("dead:9400"), {}, {15s})
            .add(scraped("hiccup:9400"), healthyDcgm(2, "c"), {5min, 15s})
            .add(scraped("hiccup:9400"), {}, {0s})
            .add(scraped("left:9400"), healthyDcgm(2, "d"), {9min, 3min})
            .add(scraped("long-dead:9400", {}, "other"), {})
            .add(scraped("mute:9400"), "go_goroutines 5\n")
            .add(scraped("shrunk:9400"), healthyDcgm(2, "e"), {5min, 2min})
            .add(scraped("shrunk:9400"), healthyDcgm(1, "e"), {105s})
            .push(scraped("pushed", {}, "agent"), healthyDcgm(1, "f"), {})
            .add(scraped("database:5432", {}, "sql"), {})
            .add(scraped("fine:10250", {}, "kubelet"), "go_goroutines 5\n");
        const MetricsServer server = serverWith(past);
        QCOMPARE(outlineOf(*readOnce(server.config())),
                 (QStringList{"dead down no_answer no_answer node_down", "fine up 50 51", "hiccup up 50 51",
                              "left stale stale stale not_scraped", "long-dead down node_down",
                              "mute no_devices no_devices", "pushed up 50", "shrunk up 50"}));
    }

    void replicasAndPodsDoNotDuplicateDevices()
    {
        const auto pod = [](const QByteArray& address, const QByteArray& node, const QByteArray& more = {}) {
            return scraped(address + ":9400", labelled("node", node) + ',' + labelled("pod", "exporter-" + address)
                                                  + ',' + labelled("namespace", "gpu-operator") + ','
                                                  + labelled("rack", "r1") + more);
        };
        const QByteArray busy =
            healthyDcgm(1, "b").replace("{gpu", "{exported_pod=\"train-7\",exported_namespace=\"ml\",gpu");
        Planting past;
        past.add(pod("p1", "a", ',' + labelled("replica", "0")), healthyDcgm(2, "a"))
            .add(pod("p1", "a", ',' + labelled("replica", "1")), healthyDcgm(2, "a"), {5min, 7s})
            .add(pod("p1", "a", ',' + labelled("replica", "2")), {}, {5min, 2s})
            .add(pod("p2", "b"), dcgm({{0, {{"GPU_TEMP", 80}}}}, "b"), {5min, 75s})
            .add(pod("p2", "b"), {}, {60s, 45s})
            .add(pod("p3", "b"), busy, {30s})
            .add(scraped("h1:9100", labelled("node", "a"), "node"), nodeExporterReply())
            .add(scraped("h9:9100", labelled("node", "web"), "node"), nodeExporterReply());
        const MetricsServer server = serverWith(past);

        const SnapshotPointer named = readOnce(server.config(u"node"_s));
        QCOMPARE(outlineOf(*named), (QStringList{"a up 50 51", "b up 50"}));
        QCOMPARE(labelsInWords(named->nodes[0]->labels), u"rack=r1"_s);
        QCOMPARE(named->nodes[0]->devices[0].card->pods, QStringList());
        QCOMPARE(named->nodes[1]->devices[0].card->pods, QStringList{"ml/train-7"});
        QVERIFY(named->nodes[0]->host);
        QCOMPARE(named->nodes[0]->host->load, scrapeOf(nodeExporterReply()).host->load);

        QCOMPARE(outlineOf(*readOnce(server.config())), (QStringList{"p1 up 50 51", "p3 up 50"}));
        QCOMPARE(outlineOf(*readOnce(server.config({}, u"{node='b'}"_s))), QStringList{"p3 up 50"});
        VERIFY_CONTAINS(readOnce(server.config(u"nod"_s))->nodes[0]->error, u"no device's series has the label nod");
    }

    void machinesThatShareANameAreToldApart()
    {
        Planting past;
        past.add(scraped("localhost:9400", labelled("cluster", "x")), healthyDcgm(1, "a"))
            .add(scraped("localhost:9400", labelled("cluster", "y")), dcgm({{0, {{"GPU_TEMP", 70}}}}, "b"))
            .add(scraped("gate:9401"), healthyDcgm(1, "c"))
            .add(scraped("gate:9402"), healthyDcgm(2, "d"))
            .add(scraped("odd\\\"one|.*:9400"), healthyDcgm(1, "e"));
        const MetricsServer server = serverWith(past);
        const QStringList expected{"gate:9401 up 50", "gate:9402 up 50 51", "localhost (cluster=x) up 50",
                                   "localhost (cluster=y) up 70", "odd\"one|.* up 50"};
        const RelayedPast fleet(ClusterSetup::prepare(server.config()).value());
        QCOMPARE(outlineOf(**fleet.fleet()), expected);
        QCOMPARE(outlineOf(*rewound(**fleet.fleet(), past.now() - 2min)), expected);
    }

    void otherTargetsAndJobsRaiseNoAlarm()
    {
        Planting past;
        past.add(scraped("a:9400"), dcgm({{0, {{"GPU_TEMP", 99}}}}, "a"), {5min, 5s})
            .add(scraped("a:9400", {}, "billing"), "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\",UUID=\"GPU-a-0\"} 5\n")
            .add(scraped("b:9400"), healthyDcgm(1, "b"))
            .add(scraped("web:8080"), {})
            .add(scraped("crashed-pod:9400", {}, "old"), {}, {8min, 4min})
            .add(scraped("c", labelled("pod", "1"), "pods"), healthyDcgm(1, "c"), {5min, 5s})
            .add(scraped("c", labelled("pod", "2"), "pods"), nodeExporterReply());
        QCOMPARE(outlineOf(*readOnce(serverWith(past).config())),
                 (QStringList{"a up 99 temperature", "b up 50", "c up 50"}));
    }

    void anExportNamesTheNodesThatItLeavesOut()
    {
        Planting past;
        past.add(scraped("a:9400"), healthyDcgm(1, "a")).add(scraped("dead:9400"), healthyDcgm(1, "d"), {40min, 30min});
        const MetricsServer server = serverWith(past);
        const RelayedPast held(ClusterSetup::prepare(server.config()).value());
        const auto exported = [&](const QStringList& nodes) {
            const ExportRequest request{held.fleet().value(), nodes, past.now() - 1h, past.now()};
            return exportReadings(request, [](const QByteArray&) { return true; });
        };
        VERIFY_CONTAINS(exported({})->caveat, "no longer scrapes dead");
        VERIFY_CONTAINS(exported({"dead"}).error(), "no longer scrapes dead");
        QCOMPARE(exported({"a"})->caveat, QString());
    }

    void whatWasStoredOutlastsNewPodsAndLostTargets()
    {
        ClusterConfig config;
        const auto watch = [&config](const Planting& past) {
            const MetricsServer server = serverWith(past);
            config = server.config();
            config.name = u"hall"_s;
            ClusterSetup setup = ClusterSetup::prepare(config).value();
            std::ignore = setup.useStore();
            setup.alerts.notifiesDesktop = false;
            const Cluster cluster(setup);
            soon([&] {
                return !cluster.snapshot()->nodes.empty()
                       && std::ranges::count(cluster.snapshot()->nodes, NodeState::Pending, &Node::state) == 0;
            });
            return outlineOf(*cluster.snapshot());
        };
        const QByteArray x = scraped("localhost:9400", labelled("cluster", "x"));
        const QByteArray y = scraped("localhost:9400", labelled("cluster", "y"));
        QCOMPARE(watch(Planting()
                           .add(scraped("p1:9400"), healthyDcgm(4, "a"))
                           .add(x, healthyDcgm(1, "m"))
                           .add(y, healthyDcgm(1, "y"))
                           .add(scraped("dead:9400"), healthyDcgm(1, "d"), {5min, 30s})
                           .add(scraped("dead:9400"), {}, {15s}))
                     .size(),
                 4);
        QCOMPARE(watch(Planting()
                           .add(scraped("p1:9400"), healthyDcgm(4, "a"), {30min, 20min})
                           .add(scraped("p2:9400"), healthyDcgm(3, "a"))
                           .add(x, healthyDcgm(1, "m"))
                           .add(y, {})
                           .add(scraped("dead:9400"), healthyDcgm(1, "d"), {30min, 20min})),
                 (QStringList{"dead down node_down", "localhost (cluster=x) up 50",
                              "localhost (cluster=y) down node_down", "p2 up 50 51 52 vanished device_missing"}));
    }

    void anAddressCanPassToAnotherNode()
    {
        const auto of = [](const QByteArray& node) { return healthyDcgm(1, node).replace("some-pod", node); };
        Planting past;
        past.add(scraped("p2:9400"), of("n2"), {5min, 1min})
            .add(scraped("p2:9400"), of("n1"), {45s, 30s})
            .add(scraped("p2:9400"), {}, {15s})
            .add(scraped("p3:9400"), of("n2"), {45s});
        QCOMPARE(outlineOf(*readOnce(serverWith(past).config(u"Hostname"_s))),
                 (QStringList{"n1 down no_answer node_down", "n2 up 50"}));
    }

    void theHistoryIsThereAtFirstStart()
    {
        const auto reply = [](double temperature, double xid, const QByteArray& job, const QByteArray& card = {}) {
            return dcgm({{0,
                          {{"GPU_TEMP", temperature},
                           {"XID_ERRORS", xid},
                           {"FB_USED", temperature * 500},
                           {"FB_FREE", 80000 - (temperature * 500)}}},
                         {1, {}, card}})
                .replace("{gpu", '{' + labelled("hpc_job", job) + ",gpu");
        };
        const QByteArray target = scraped("n:9400");
        Planting past;
        past.add(target, reply(40, 0, "1", "old"), {5h, 3h + 30s, 1min})
            .add(target, reply(77, 0, "2"), {3h, 3h})
            .add(target, reply(2147483632, 0, "2"), {3h - 15s, 3h - 15s})
            .add(target, reply(2147483632, 0, "2"), {3h + 15s, 3h + 15s})
            .add(target, reply(60, 79, "3"), {3h - 30s, 2h})
            .add(target, {}, {2h - 15s, 1h})
            .add(target, "go_goroutines 5\n", {1h - 15s, 50min})
            .add(target, reply(50, 0, "4"), {50min - 15s, 30s})
            .add(target, reply(52, 0, "4"), {15s});
        const MetricsServer server = serverWith(past);
        const RelayedPast held(ClusterSetup::prepare(server.config()).value());
        const SnapshotPointer fleet = held.fleet().value();
        const auto at = [&](Duration age) { return rewound(*fleet, past.now() - age); };
        QCOMPARE(outlineOf(*at(6h)), QStringList{"n unrecorded"});
        QCOMPARE(outlineOf(*at(4h)), QStringList{"n up 40 51"});
        QCOMPARE(at(4h)->nodes[0]->devices[1].card->model, u"An earlier card"_s);
        QCOMPARE(outlineOf(*at(150min)), QStringList{"n up 60 51 xid"});
        QCOMPARE(at(150min)->nodes[0]->devices[0].health, Health::Critical);
        QCOMPARE(outlineOf(*at(90min)), QStringList{"n down no_answer no_answer node_down"});

        QCOMPARE(outlineOf(*at(55min)), QStringList{"n no_devices vanished vanished no_devices"});
        QCOMPARE(outlineOf(*at(5s)), QStringList{"n up 52 51"});

        const auto plots = [&](Duration length, int slot) {
            return plotsOf(*fleet->history, {{u"n"_s, slot},
                                             fleet->nodes[0]->devices[size_t(slot)].cardTag,
                                             {},
                                             {Channel::Temperature, Channel::MemoryUsed},
                                             {past.now() - length, past.now()},
                                             240})
                .value();
        };
        const auto highest = [](const Plot& plot) {
            return std::ranges::max(plot.runs.front(), {}, &Plot::Point::high).high;
        };
        const std::vector<Plot> day = plots(24h, 0);
        QCOMPARE(day[0].runs.size(), 2); // the outage is a gap
        QCOMPARE(highest(day[0]), 77); // and a peak of one scrape is not lost
        QCOMPARE(highest(day[1]), 100 * 77 * 500 / 80000.0);
        QCOMPARE(day[0].runs[0].front().low, 40);
        QVERIFY(plots(24h, 1)[0].runs[0].front().time
                > past.now() - 3h - 10min); // nor is the earlier card's past this one's
        QCOMPARE(plots(15min, 0)[0].last, 52);
        QCOMPARE(plots(15min, 0)[0].runs.size(), 1);

        const std::atomic<bool> never = false;
        const Timeline timeline =
            Timeline::build(*FleetView::build(fleet, {}), {past.now() - 5h, past.now()}, {100, 100}, never).value();
        const auto spot = [&](Duration age) {
            return timeline.at(0, int(timeline.span.fractionOf(past.now() - age) * timeline.columns)).cell;
        };
        QCOMPARE(spot(4h).value, 40);
        QCOMPARE(spot(4h).health, Health::Ok);
        QCOMPARE(spot(150min).health, Health::Critical);
        QCOMPARE(spot(90min).state, CellState::NoAnswer);
        QCOMPARE(spot(30min).value, 50);
    }

    void splitsQueriesToStayUnderTheServersLimits()
    {
        Planting past;
        for (int node = 0; node < 40; ++node)
            past.add(scraped('n' + QByteArray::number(node) + ":9400"), healthyDcgm(2, QByteArray::number(node)),
                     {3min});
        QFETCH_GLOBAL(QString, program);
        const MetricsServer server =
            serverWith(past, {program == MetricsServer::prometheus ? u"--query.max-samples=400"_s
                                                                   : u"-search.maxUniqueTimeseries=250"_s});
        const RelayedPast held(ClusterSetup::prepare(server.config()).value());
        const SnapshotPointer fleet = held.fleet().value();
        QCOMPARE(outlineOf(*fleet).filter(u" up 50 51"_s).size(), 40);
        QCOMPARE(fleet->caveat, QString());
        QCOMPARE(outlineOf(*rewound(*fleet, past.now() - 1min)), outlineOf(*fleet));
    }

    void goesThroughAPrefixATenantALoginAndAJumpHost()
    {
        const MetricsServer server = serverWith(Planting().add(scraped("n:9400"), healthyDcgm(1)));
        const TestServer front(frontOf(server,
                                       [](const Request& request, Response& response) {
                                           if (request.headers.value("x-scope-orgid") != "team-a"
                                               || request.headers.value("authorization") != "Bearer s3cret")
                                               response = {"no org id", 401};
                                           else if (!request.target.startsWith("/select/0/prometheus/api/v1/"))
                                               response = {{}, 404};
                                       }),
                               {});
        const TestSshd gate(u"gate"_s);
        ClusterConfig config{.name = u"far"_s,
                             .access = {.tokenFile = scratchFile(u"token"_s, "s3cret\n")},
                             .ssh = TestSshd::settings(),
                             .prometheus = {.url = front.target() + u"/select/0/prometheus/vmui/?#/g0.expr=up"_s}};
        config.ssh.via = u"gate"_s;
        VERIFY_CONTAINS(readOnce(config)->nodes[0]->error, u"it needs a tenant");
        config.prometheus.tenant = u"team-a"_s;
        QVERIFY(saved::saveCluster(config, saved::IfTaken::Refuse));
        QCOMPARE(saved::loadCluster(u"far"_s)->prometheus, config.prometheus);
        const size_t before = front.requests().size();
        QCOMPARE(outlineOf(*readOnce(*saved::loadCluster(u"far"_s))), QStringList{"n up 50"});
        QVERIFY(gate.logins() > 0);
        QVERIFY(front.requests().size() - before <= 7);
    }

    void aPartialAnswerIsNoAllClearAndNoAlarm()
    {
        Planting past;
        past.add(scraped("a:9400"), healthyDcgm(2, "a"))
            .add(scraped("b:9400"), healthyDcgm(2, "b"), {5min, 1min})
            .add(scraped("b:9400"), "go_goroutines 5\n", {45s});
        const MetricsServer server = serverWith(past);
        for (const QByteArray& mark :
             {QByteArray("\"warnings\":[\"store 2 is down\"],"), QByteArray("\"isPartial\":true,")}) {
            const TestServer front(
                frontOf(server, [&](const Request&, Response& response) { response.body.insert(1, mark); }), {});
            const SnapshotPointer snapshot = readOnce({.prometheus = {front.target()}});
            VERIFY_CONTAINS(snapshot->caveat, u"partial");
            QCOMPARE(outlineOf(*snapshot).filter(u"no_devices"_s), QStringList());
            QCOMPARE(verdictOn(*FleetView::build(snapshot, {})), Verdict::Warning);
        }
    }

    void theServersFailureIsOneIncidentAndClosesNoOther()
    {
        Planting past;
        past.add(scraped("a:9400"), dcgm({{0, {{"XID_ERRORS", 79}}}}, "a"), {9min, 30s, 30s})
            .add(scraped("b:9400"), healthyDcgm(1, "b"), {9min, 30s, 30s});
        MetricsServer server = serverWith(past);
        ClusterConfig config = server.config();
        config.interval = 200ms;
        const auto open = [&] {
            ClusterSetup setup = ClusterSetup::prepare(config).value();
            std::ignore = setup.useStore();
            setup.alerts.notifiesDesktop = false;
            return std::make_unique<Cluster>(setup);
        };
        auto cluster = open();
        const auto shows = [&](const QStringList& nodes, const QStringList& incidents) {
            QStringList found;
            const bool isSo = soon([&] {
                found = outlineOf(*cluster->snapshot());
                const auto list = cluster->snapshot()->incidents;
                for (const IncidentPointer& each : list ? list->incidents : std::vector<IncidentPointer>())
                    found << nameOf(each->lead().kind) + u' ' + nameOf(each->handling());
                return found == nodes + incidents;
            });
            if (!isSo)
                qWarning() << found;
            return isSo;
        };
        QVERIFY(shows({"a up 50 xid", "b up 50"}, {"xid open"}));
        server.stop();
        QVERIFY(shows({"a stale stale xid", "b stale stale"}, {"xid open", "cluster_unreachable open"}));
        VERIFY_CONTAINS(cluster->status().gap->cause, u"Prometheus server: connection refused");
        cluster.reset();
        cluster = open();
        QVERIFY(shows({"a stale", "b stale"}, {"xid open", "cluster_unreachable open"}));
        server.start();
        QVERIFY(shows({"a up 50 xid", "b up 50"}, {"xid open", "cluster_unreachable resolved"}));
    }

    void aServerWithoutNewSamplesIsNotItsNodesFault()
    {
        Planting past;
        past.add(scraped("a:9400"), healthyDcgm(1, "a"), {9min, 4min})
            .add(scraped("b:9400"), healthyDcgm(1, "b"), {9min, 4min + 5s});
        const MetricsServer server = serverWith(past);
        const ViewPointer view = FleetView::build(readOnce(server.config()), {});
        QCOMPARE(verdictOn(*view), Verdict::CouldNotCheck);
        VERIFY_CONTAINS(whyNotChecked(*view, server.config()), u"it has had no new samples since");
        VERIFY_CONTAINS(readOnce(server.config({}, u"rack='none'"_s))->nodes[0]->error,
                        u"no recent series from an exporter");
    }

    void ourClockNeedNotAgreeWithTheServers()
    {
        struct WrongClock : Clock
        {
            Duration error{};
            Time now() const override { return systemClock().now() + error; }
        } clock;
        const MetricsServer server = serverWith(Planting().add(scraped("n:9400"), healthyDcgm(1)));
        for (const Duration error : {2h, -2h}) {
            clock.error = error;
            const SnapshotPointer snapshot = pollOnce(ClusterSetup::prepare(server.config()).value(), clock);
            QCOMPARE(outlineOf(*snapshot), QStringList{"n up 50"});
            QVERIFY(std::chrono::abs(clock.now() - snapshot->nodes[0]->devices[0].readAt) < 1min);
        }
    }

    void waitsForAScrapeThatArrivesInPieces()
    {
        using namespace prometheus;
        const Time start(24h);
        const std::vector<Point> two{{start, "1"}, {start + 15s, "1"}};
        const Series up{"up", {}, two};
        const Series early{"a", {}, two};
        const Series late{"b", {}, std::span(two).first(1)};
        const Dialects& dialects = *builtInSetup().tables->dialects;
        Feed feed;
        QCOMPARE(feed.take({&up, {&early, &late}}, dialects, start + 20s, false).time, start);
        QCOMPARE(feed.take({&up, {&early, &late}}, dialects, start + 40s, true).time, start);
        QCOMPARE(feed.take({&up, {&early, &late}}, dialects, start + 40s, false).time, start + 15s);
        QCOMPARE(feed.replyAt({&up, {&late, &early}}, start + 15s), "a{} 1\n");
    }

    void namesWhatIsWrongWithTheSettingsOrTheReply()
    {
        const auto error = [](const PrometheusSettings& settings) {
            return ClusterSetup::prepare({.prometheus = settings}).error();
        };
        VERIFY_CONTAINS(error({u"ftp://localhost"_s}), u"not an http or https URL");
        VERIFY_CONTAINS(error({.url = u"localhost"_s, .nodeLabel = u"a b"_s}), u"not the name of a label");
        VERIFY_CONTAINS(error({.url = u"localhost"_s, .selector = u"rack=r1"_s}), u"values in quotes");
        VERIFY_CONTAINS(error({.url = u"localhost"_s, .selector = u"a='1'} or {b='2'"_s}), u"values in quotes");
        VERIFY_CONTAINS(error({.url = u"localhost"_s, .tenant = u"a\r\nHost: b"_s}), u"one word");
        for (const QByteArray& body : {QByteArray("<html>"), healthyDcgm(1), QByteArray("{}"), QByteArray()}) {
            const TestServer stranger(body);
            VERIFY_CONTAINS(readOnce({.prometheus = {stranger.target()}})->nodes[0]->error,
                            u"not that of the Prometheus API");
        }
    }
};

const Suite prometheusSuite = Suite::of<PrometheusTest>();

} // namespace rackglass::test

#include "prometheus_test.moc"
