#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/alerts/sender.h"
#include "models/cluster/cluster.h"
#include "models/core/format.h"
#include "models/reports/incident_report.h"

#include <QCoreApplication>

namespace rackglass::cli {

namespace {

int sendTests(const ClusterConfig& config, const std::vector<Receiver>& receivers)
{
    if (receivers.empty())
        return fail(u"No receiver of alerts is set up, and there is no desktop to notify"_s);
    Sender sender;
    QEventLoop loop;
    int status = 0;
    for (const Receiver& receiver : receivers) {
        sender.send(receiver, Message::test(config.title(), systemClock().now()), [&](const Result<>& outcome) {
            if (outcome)
                print(u"Sent a test to %1\n"_s.arg(receiver.title()).toStdString());
            else
                status = fail(u"The test did not reach %1: %2"_s.arg(receiver.title(), outcome.error()));
            QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection);
        });
        loop.exec();
    }
    return status;
}

void tellChanges(const WatchStatus& before, const WatchStatus& now)
{
    if (before.isRecorder != now.isRecorder)
        warn(now.isRecorder ? u"Recording from now on"_s
                            : u"Another Rackglass is recording this cluster; this one takes over when that ends"_s);
    if (now.gap && (!before.gap || before.gap->to != now.gap->to))
        warn(now.gapInWords(systemClock().now()));
    for (const QString& problem : now.problems) {
        if (!before.problems.contains(problem))
            warn(problem);
    }
    if (now.problems.isEmpty() && !before.problems.isEmpty())
        warn(u"Saving and alerting work again"_s);
}

} // namespace

int run(const WatchCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    quitOnSignals();
    auto source = PreparedSource::from(command.source);
    if (!source)
        return fail(source.error());
    ClusterSetup& setup = source->setup;
    setup.alerts.receivers = command.receivers;
    setup.alerts.heartbeatUrl = command.heartbeatUrl;
    setup.sendsHeartbeat = true;
    // Nobody is there to see a banner, so bad settings stop it before it seems to be on guard.
    const auto settings = AlertSettings::load(setup.files.alerts).transform([&setup](const AlertSettings& loaded) {
        return loaded.with(setup.alerts);
    });
    if (const auto checked = settings.and_then(&AlertSettings::check); !checked)
        return fail(checked.error());
    if (command.isTest)
        return sendTests(setup.config, Sender::receiversOf(*settings));

    warn(u"Watching %1%2; recording in %3"_s.arg(
        setup.config.title(), setup.config.isSimulated ? u" (simulated)"_s : QString(), setup.files.store));
    TerminalSignIn signIn;
    setup.isAttended = signIn.canAsk();
    const Cluster cluster(std::move(setup));
    QString refusals;
    QObject::connect(&cluster.gateway(), &Gateway::refusalsChanged, &cluster, [&] {
        if (std::exchange(refusals, cluster.gateway().refusals()).isEmpty() && !refusals.isEmpty())
            warn(refusals + u". That is not tried again until a restart"_s);
    });
    std::optional<qint64> mark;
    QObject::connect(&cluster, &Cluster::incidentsChanged, [&](const std::shared_ptr<const IncidentList>& list) {
        if (const auto open = list->openCount(); !mark && open > 0)
            warn(u"Still open: %1, which `rackglass faults` lists"_s.arg(format::count(open, u"incident")));
        // Whoever read this has gone, as when a pipe is closed.
        if (mark && !print(changesSince(*mark, *list, command.asJson, cluster.clock().now())))
            QCoreApplication::exit(exitFailure);
        mark = list->mark;
    });
    WatchStatus status;
    QObject::connect(&cluster, &Cluster::changed, [&] {
        const WatchStatus latest = cluster.status();
        tellChanges(std::exchange(status, latest), latest);
    });
    return QCoreApplication::exec();
}

} // namespace rackglass::cli
