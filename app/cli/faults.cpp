#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "models/cluster/cluster_files.h"
#include "models/cluster/stored_incidents.h"
#include "models/reports/incident_report.h"

#include <QCoreApplication>
#include <QFile>

namespace rackglass::cli {

int run(const FaultsCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto config = command.source.resolved();
    if (!config)
        return fail(config.error());
    const Time now = systemClock().now();
    if (command.action) {
        if (const auto applied = applyToStored(*config, *command.action, now); !applied)
            return fail(applied.error());
    } else if (!QFile::exists(ClusterFiles::of(*config).store)) {
        warn(u"Nothing has been recorded for %1. The window and `rackglass watch` record; `check` does not"_s.arg(
            config->title()));
    }

    const auto list = storedIncidents(*config);
    if (!list)
        return fail(list.error());
    print(command.asJson ? incidentsAsJson(*list, !command.isOpenOnly, now)
                         : incidentsAsText(*list, !command.isOpenOnly, now).toStdString());
    return 0;
}

} // namespace rackglass::cli
