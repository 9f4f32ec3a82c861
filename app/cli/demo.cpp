#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "models/core/format.h"
#include "models/core/text.h"

#include <QCoreApplication>

namespace rackglass::cli {

int run(const DemoCommand& command)
{
    using Kind = demo::Simulation::Kind;
    const auto application = makeApplication<QCoreApplication>();
    const auto fleet = demo::DemoFleet::start({command.size, command.isPlain ? Kind::Plain : Kind::Mixed});
    if (!fleet)
        return fail(fleet.error());

    const QStringList& targets = command.withLabels ? (*fleet)->config().targets : (*fleet)->addresses();
    if (!print(targets.join(u'\n').toStdString() + '\n'))
        return exitFailure;
    warn(u"Serving %1 on loopback until interrupted"_s.arg(format::count(command.size, u"simulated node")));
    return QCoreApplication::exec();
}

} // namespace rackglass::cli
