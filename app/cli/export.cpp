#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "models/core/format.h"
#include "models/reports/readings_export.h"

#include <QCoreApplication>

namespace rackglass::cli {
namespace {

int write(const ExportCommand& command, const decltype(ExportRequest::source)& source, const QString& ifEmpty)
{
    const Time now = systemClock().now();
    const ExportRequest request{source, command.nodes, now - command.since, now};
    const auto toOutput = [](const QByteArray& text) { return print({text.data(), size_t(text.size())}); };
    const auto exported =
        command.output.isEmpty() ? exportReadings(request, toOutput) : saveReadings(request, command.output);
    if (!exported)
        return fail(exported.error());
    if (!exported->caveat.isEmpty())
        warn(u"Readings may be missing. "_s + exported->caveat);
    if (exported->rows == 0)
        warn(ifEmpty);
    return 0;
}

} // namespace

int run(const ExportCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto config = command.source.resolved();
    if (!config)
        return fail(config.error());
    const QString span = format::age(command.since);
    if (!config->prometheus.isUsed()) {
        return write(
            command, ClusterFiles::of(*config).store,
            u"No readings of %1 are stored for the last %2. The window and `rackglass watch` store them, each minute"_s
                .arg(config->title(), span));
    }

    auto setup = ClusterSetup::prepare(*config);
    if (!setup)
        return fail(setup.error());
    TerminalSignIn signIn;
    setup->isAttended = signIn.canAsk();
    const RelayedPast past(std::move(*setup));
    const auto fleet = past.fleet();
    return fleet ? write(command, *fleet, u"The server has no readings of the last "_s + span) : fail(fleet.error());
}

} // namespace rackglass::cli
