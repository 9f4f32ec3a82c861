#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "models/cluster/ledger.h"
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
    const QString folder = ClusterFiles::of(*config).store;
    const Time now = systemClock().now();

    if (command.action) {
        Ledger ledger(folder, Database::Access::Write);
        if (command.action->type == IncidentAction::Type::Silence) {
            const auto checked = ClusterSetup::prepare(*config).and_then(
                [&](const ClusterSetup& setup) { return setup.checkScopes(command.action->scopes, ledger.recall()); });
            if (!checked)
                return fail(checked.error());
        }
        const auto applied = ledger.problem().isEmpty() ? ledger.apply(*command.action, now) : Result<>();
        if (!applied || !ledger.problem().isEmpty())
            return fail(applied ? ledger.problem() : applied.error());
    } else if (!QFile::exists(folder)) {
        warn(u"Nothing has been recorded for %1. The window and `rackglass watch` record; `check` does not"_s.arg(
            config->title()));
    }

    IncidentList list;
    const auto read = attempt([&] {
        IncidentStore store(folder, Database::Access::Read);
        list = IncidentList(store.all(), store.silences());
    });
    if (!read)
        return fail(read.error());
    const bool isPrinted = print(command.asJson ? incidentsAsJson(list, !command.isOpenOnly, now)
                                                : incidentsAsText(list, !command.isOpenOnly, now).toStdString());
    return isPrinted ? 0 : fail(u"Cannot write the report"_s);
}

} // namespace rackglass::cli
