#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/cluster/check_report.h"
#include "models/cluster/cluster.h"
#include "models/cluster/poll_once.h"
#include "models/core/text.h"

#include <QCoreApplication>

namespace rackglass::cli {

int run(const CheckCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    auto source = PreparedSource::from(command.source);
    if (!source)
        return fail(source.error());

    const ClusterConfig config = source->setup.config;
    const bool isSimulated = config.isSimulated;
    TerminalSignIn signIn;
    source->setup.isAttended = signIn.canAsk();
    const ViewPointer view =
        FleetView::build(pollOnce(std::move(source->setup), systemClock(), warn), {.grouping = Grouping()});
    print(command.asJson ? reportAsJson(*view, isSimulated) : reportAsText(*view, isSimulated).toStdString());
    const Verdict verdict = verdictOn(*view);
    return verdict == Verdict::CouldNotCheck ? fail(whyNotChecked(*view, config)) : int(verdict);
}

} // namespace rackglass::cli
