#include "models/alerts/courier.h"
#include "models/core/files.h"
#include "models/faults/incident_book.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QProcess>
#include <QScopeGuard>
#include <QStandardPaths>

namespace rackglass::test {

/// Stands in for a desktop's notification service, on a real bus.
class NotificationService : public QDBusVirtualObject
{
public:
    QString introspect(const QString& /*path*/) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& connection) override
    {
        const std::scoped_lock lock(mutex);
        calls << message.signature() + u'|' + message.arguments().value(3).toString() + u'|'
                     + message.arguments().value(4).toString();
        return connection.send(message.createReply(1U));
    }

    std::mutex mutex;
    QStringList calls;
};

class AlertsTest : public QObject
{
    Q_OBJECT

    static void sendTo(const QList<std::pair<Receiver::Type, QString>>& receivers)
    {
        AlertSettings settings;
        for (const auto& [type, url] : receivers)
            settings.receivers.push_back({type, url});
        QVERIFY(settings.save(configFolder() + u"/alerts/lab.json"_s));
    }

    /// "opened n0 79" for each incident of each message.
    static QStringList heardBy(const TestServer& hook)
    {
        QStringList messages;
        for (const Request& request : hook.requests()) {
            QStringList items;
            for (const auto& item : QJsonDocument::fromJson(request.body)[u"faults"].toArray()) {
                const QJsonObject fault = item.toObject();
                items << u"%1 %2 %3"_s.arg(fault[u"event"].toString(), fault[u"node"].toString(),
                                           fault[u"kind"].toString());
            }
            messages << sorted(items).join(u", ");
        }
        return messages;
    }

    static bool untilHeard(Scenario& fleet, const TestServer& hook, size_t messages)
    {
        return soon([&] { return hook.requests().size() >= messages || (fleet.step(), QTest::qWait(20), false); });
    }

    QProcess m_bus;

private Q_SLOTS:
    void initTestCase()
    {
        const QString config =
            scratchFile(u"bus.conf"_s, "<busconfig><type>session</type><listen>" + qgetenv("DBUS_SESSION_BUS_ADDRESS")
                                           + "</listen><policy context='default'><allow own='*'/><allow "
                                             "send_destination='*'/><allow receive_sender='*'/></policy></busconfig>");
        m_bus.start(u"dbus-daemon"_s, {u"--config-file="_s + config, u"--nofork"_s, u"--print-address"_s});
        m_bus.waitForReadyRead();
    }

    void cleanupTestCase()
    {
        m_bus.terminate();
        m_bus.waitForFinished();
    }

    void groupsAndKeepsTextAsText()
    {
        const TestServer hook(Response{});
        const TestServer slack(Response{});
        sendTo({{Receiver::Type::Webhook, u"http://me:secret@"_s + hook.target()},
                {Receiver::Type::Slack, u"http://"_s + slack.target()}});
        Scenario fleet(2);
        fleet.start();
        fleet.set(0, 0, {{"XID_ERRORS", 79}});
        fleet.set(0, 1, {{"XID_ERRORS", 13}});
        fleet.set(1, 0, {{"GPU_TEMP", 88}});
        QVERIFY(untilHeard(fleet, hook, 1) && untilHeard(fleet, slack, 1));
        QCOMPARE(heardBy(hook), QStringList("opened n0 xid, opened n1 temperature"));
        QCOMPARE(hook.requests()[0].headers["authorization"], "Basic bWU6c2VjcmV0");
        QCOMPARE(hook.requests()[0].headers["content-type"], "application/json");
        VERIFY_CONTAINS(QJsonDocument::fromJson(slack.requests()[0].body)[u"text"].toString(),
                        u"lab: 1 critical, 1 warning\nCRITICAL n0 #0: Xid 79");
        QVERIFY(!Message::test(u"<!channel>"_s, {}).asSlack().contains('<'));
        QCOMPARE(QFile::permissions(configFolder() + u"/alerts/lab.json"_s) & (QFile::ReadGroup | QFile::ReadOther),
                 QFile::Permissions());

        fleet.set(1, 0, {{"GPU_TEMP", 50}});
        QVERIFY(untilHeard(fleet, hook, 2));
        QCOMPARE(heardBy(hook).at(1), u"resolved n1 temperature"_s);
    }

    void limitsAFlappingFaultButEndsOnTheTruth()
    {
        const TestServer hook(Response{});
        sendTo({{Receiver::Type::Webhook, u"http://"_s + hook.target()}});
        Scenario fleet;
        fleet.start();
        fleet.run(10min, [&](int step) { fleet.set(0, 0, {{"GPU_TEMP", step % 4 < 2 ? 50 : 90}}); });
        fleet.run(1min);
        QTRY_COMPARE(heardBy(hook).back(), u"opened n0 temperature"_s);
        QVERIFY2(hook.requests().size() <= 7, qPrintable(heardBy(hook).join(u"; ")));
    }

    void givesNoAllClearForAFoldedIncidentAndTellsOfAGrowingOutage()
    {
        for (const auto type : {Receiver::Type::Slack, Receiver::Type::Webhook}) {
            IncidentBook book;
            ManualClock clock;
            Outbox outbox({type}, {});
            const auto lose = [&](const QString& names, bool isSent) {
                for (const QChar name : names) {
                    book.observe(*downNode(name), clock.now());
                }
                book.settle(clock.now());
                outbox.collect(book.list(), clock.now());
                clock.advance(11s);
                const auto message = isSent ? outbox.takeDue(clock.now()) : std::nullopt;
                if (message)
                    outbox.report(*message, {}, clock.now());
                return message ? message->headline() : QString();
            };
            QCOMPARE(lose(u"a"_s, true), u": 1 critical"_s);
            lose(u"b"_s, false);
            QCOMPARE(lose(u"c"_s, true),
                     type == Receiver::Type::Slack ? u": 1 critical"_s : u": 1 critical, 1 folded into another"_s);
            QCOMPARE(lose(u"d"_s, true), QString());
            QCOMPARE(lose(u"efg"_s, true), u": 1 critical"_s);
        }
    }

    void retriesAndDeliversOnceAfterARestart()
    {
        TestServer hook(Response{.status = 503});
        sendTo({{Receiver::Type::Webhook, u"http://%1/T0/secret"_s.arg(hook.target())}});
        Scenario fleet;
        fleet.set(0, 0, {{"XID_ERRORS", 79}});
        fleet.start();
        QVERIFY(untilHeard(fleet, hook, 3));
        const QString problem = fleet.cluster().status().problems.value(0);
        QVERIFY2(problem.contains(u"HTTP 503") && !problem.contains(u"secret"), qPrintable(problem));
        fleet.stop();

        hook.setResponse({});
        hook.forgetRequests();
        fleet.start();
        const Cluster second(fleet.setup(), fleet.clock());
        QVERIFY(untilHeard(fleet, hook, 1));
        QTest::qWait(700);
        fleet.start();
        fleet.run(2min);
        QTest::qWait(700);
        QCOMPARE(heardBy(hook), QStringList("opened n0 xid"));
    }

    void notifiesTheDesktop()
    {
        if (m_bus.state() != QProcess::Running)
            QSKIP("dbus-daemon is not installed");
        NotificationService service;
        QDBusConnection bus = QDBusConnection::connectToBus(QDBusConnection::SessionBus, u"desktop"_s);
        QVERIFY(bus.registerVirtualObject(u"/org/freedesktop/Notifications"_s, &service)
                && bus.registerService(u"org.freedesktop.Notifications"_s));
        const auto leave = qScopeGuard([] { QDBusConnection::disconnectFromBus(u"desktop"_s); });
        Scenario fleet;
        fleet.set(0, 0, {{"XID_ERRORS", 79}});
        fleet.start();
        QVERIFY(soon([&] {
            fleet.step();
            const std::scoped_lock lock(service.mutex);
            return !service.calls.isEmpty();
        }));
        VERIFY_CONTAINS(service.calls[0], u"susssasa{sv}i|lab: 1 critical|CRITICAL n0 #0: Xid 79");
    }

    void firesAndEndsAlertsInARealAlertmanager()
    {
        const QString program = QStandardPaths::findExecutable(u"prometheus-alertmanager"_s);
        if (program.isEmpty())
            QSKIP("prometheus-alertmanager is not installed");
        const QString address = TestServer::deadTarget();
        const QString config = scratchFile(u"am/am.yml"_s, "route: {receiver: none}\nreceivers: [{name: none}]\n");
        QProcess alertmanager;
        alertmanager.start(program, {u"--config.file="_s + config, u"--storage.path="_s + QFileInfo(config).path(),
                                     u"--web.listen-address="_s + address, u"--cluster.listen-address="_s});
        const auto stop = qScopeGuard([&alertmanager] {
            alertmanager.kill();
            alertmanager.waitForFinished();
        });
        QNetworkAccessManager network;
        network.setProxy(QNetworkProxy::NoProxy);
        const auto firing = [&] {
            const std::unique_ptr<QNetworkReply> reply(
                network.get(QNetworkRequest(QUrl(u"http://%1/api/v2/alerts"_s.arg(address)))));
            soon([&] { return reply->isFinished(); });
            QStringList alerts;
            for (const auto& alert : QJsonDocument::fromJson(reply->readAll()).array()) {
                const QJsonObject labels = alert.toObject()[u"labels"].toObject();
                alerts << u"%1 %2 %3"_s.arg(labels[u"node"].toString(), labels[u"kind"].toString(),
                                            labels[u"severity"].toString());
            }
            return sorted(alerts);
        };

        sendTo({{Receiver::Type::Alertmanager, u"http://%1/"_s.arg(address)}});
        Scenario fleet(2);
        // Alertmanager goes by the real time. Our clock stays just behind that for the length of the test.
        fleet.clock().advance(systemClock().now() - 12h - fleet.clock().now());
        fleet.reloadDriver(0);
        fleet.reloadDriver(1);
        fleet.set(0, 0, {{"GPU_TEMP", 87}});
        fleet.start();
        const auto until = [&](const QStringList& expected) {
            return soon([&] { return fleet.step(), QTest::qWait(20), firing() == expected; });
        };
        QVERIFY(until({"n0 temperature warning"}));
        fleet.set(0, 0, {{"GPU_TEMP", 95}});
        fleet.set(1, 0, {{"XID_ERRORS", 79}});
        QVERIFY(until({"n0 temperature critical", "n1 xid critical"}));
        fleet.stop();
        fleet.set(0, 0, {{"GPU_TEMP", 50}});
        fleet.start();
        QVERIFY(until({"n1 xid critical"}));
        fleet.act({.type = IncidentAction::Type::Silence, .scopes = {Scope::parse(u"n1"_s)}, .length = 10h});
        QVERIFY(until({}));
    }

    void whatHasOnlyNowBecomeBadEnoughOpens()
    {
        const TestServer hook(Response{});
        const AlertSettings settings{
            .receivers = {{Receiver::Type::Webhook, u"http://"_s + hook.target(), Severity::Critical}}};
        QVERIFY(settings.save(configFolder() + u"/alerts/lab.json"_s));
        Scenario fleet;
        fleet.start();
        fleet.set(0, 0, {{"GPU_TEMP", 87}});
        fleet.run(1min);
        QTest::qWait(200);
        fleet.set(0, 0, {{"GPU_TEMP", 99}});
        QVERIFY(untilHeard(fleet, hook, 1));
        QCOMPARE(heardBy(hook).front(), u"opened n0 temperature"_s);
    }

    void aTokenStaysWithItsServer()
    {
        const Receiver receiver{.url = "https://a.test/one", .tokenFile = "/token"};
        QCOMPARE(receiver.movedTo("https://a.test/two").tokenFile, "/token");
        for (const char* address : {"https://b.test/one", "http://a.test/one", "https://a.test:8443/one"})
            QCOMPARE(receiver.movedTo(QString::fromUtf8(address)).tokenFile, QString());
    }

    void refusesBadSettings()
    {
        for (const auto& [content, cause] :
             {std::pair{R"({"receivers": [{"type": "slack", "url": "hooks.test/secret"}]})", u"whole URL"_s},
              {R"({"receivers": [{"type": "mail", "url": "x"}]})", u"not one of"_s},
              {R"({"heartbeat": "x"})", u"unknown field"_s},
              {R"({"version": 2})", u"newer"_s}}) {
            const QString error = AlertSettings::load(scratchFile(u"alerts.json"_s, content)).error();
            QVERIFY2(error.contains(cause) && !error.contains(u"secret"), qPrintable(error));
        }
    }
};

const Suite alertsSuite = Suite::of<AlertsTest>();

} // namespace rackglass::test

#include "alerts_test.moc"
