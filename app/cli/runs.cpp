#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "models/reports/run_report.h"
#include "models/store/run_store.h"

#include <QCoreApplication>

namespace rackglass::cli {

int run(const RunsCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto config = command.source.resolved();
    const auto runs =
        config.and_then([](const ClusterConfig& each) { return storedRuns(ClusterFiles::of(each).store); });
    if (!runs)
        return fail(runs.error());
    if (runs->empty())
        warn(u"No run is recorded for %1. Those on a node that is in no cluster are under --ssh NODE"_s.arg(
            config->title()));
    print(command.asJson ? runsAsJson(*runs) : runsAsText(*runs));
    return 0;
}

} // namespace rackglass::cli
