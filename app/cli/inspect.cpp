#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/cluster/node_home.h"
#include "models/core/format.h"
#include "models/inspection/inspection_report.h"

#include <QCoreApplication>

namespace rackglass::cli {

int run(const InspectCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto home = command.node.home();
    const auto setup = home.and_then([](const NodeHome& found) { return ClusterSetup::prepare(found.config); });
    if (!setup)
        return fail(setup.error());

    TerminalSignIn signIn;
    const auto gateway = setup->makeGateway();
    QEventLoop loop;
    Inspection found;
    inspect(*gateway, setup->tables, systemClock(), home->node, {}, &loop, [&](const Inspection& progress) {
        found = progress;
        if (found.isFinished)
            loop.quit();
    });
    loop.exec();
    if (!found.log)
        return fail(home->node + u": "_s + found.error);

    const Time now = systemClock().now();
    if (const auto recorded = home->record(found, now); !recorded)
        found.error = format::dotted({found.error, recorded.error()});
    print(command.asJson ? inspectionAsJson(found) : InspectionReport::of(found).toText(now).toStdString());
    return found.error.isEmpty() ? 0 : fail(home->node + u": "_s + found.error);
}

} // namespace rackglass::cli
