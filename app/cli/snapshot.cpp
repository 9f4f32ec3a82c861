#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/cluster/check_report.h"
#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "models/core/files.h"
#include "models/core/text.h"
#include "widgets/pages/fleet_picture.h"

#include <QApplication>
#include <QBuffer>

namespace rackglass::cli {

int run(const SnapshotCommand& command)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME"); // GTK's needs a display
    const auto application = makeApplication<QApplication>();
    const auto filter = Filter::parse(command.filter);
    if (!filter)
        return fail(u"--filter: "_s + filter.error());
    auto source = PreparedSource::from(command.source);
    if (!source)
        return fail(source.error());

    const ClusterConfig config = source->setup.config;
    TerminalSignIn signIn;
    source->setup.isAttended = signIn.canAsk();
    ViewOptions options{.layer = command.layer, .filter = *filter};
    if (!command.grouping.isEmpty())
        options.grouping = Grouping(command.grouping);
    const ViewPointer view = FleetView::build(pollOnce(std::move(source->setup), systemClock(), warn), options);
    if (!view->filterError.isEmpty())
        return fail(u"--filter: "_s + view->filterError);
    if (const auto checked = view->grouping.check(*view->snapshot); !checked)
        return fail(u"--group: "_s + checked.error());

    Theme::apply(command.theme);
    QBuffer png;
    pictureOf(view, config, command.filter, command.size).save(&png, "PNG");
    if (const auto written = writeFile(command.output, png.data()); !written)
        return fail(written.error());
    if (verdictOn(*view) == Verdict::CouldNotCheck)
        return fail(whyNotChecked(*view, config));
    if (!view->snapshot->caveat.isEmpty())
        warn(u"Nodes or readings may be missing. "_s + view->snapshot->caveat);
    for (const Finding& finding : view->findings) {
        if (!finding.fault->slot)
            warn(finding.place() + u": "_s + finding.fault->summary);
    }
    return 0;
}

} // namespace rackglass::cli
