#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/sign_in.h"
#include "models/cluster/diagnosis_batch.h"
#include "models/cluster/named_nodes.h"
#include "models/core/files.h"
#include "models/core/text.h"
#include "models/fleet/diagnosis_table.h"
#include "models/reports/diagnosis_report.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace rackglass::cli {

int run(const DiagnoseCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    auto nodes = NamedNodes::find(command.nodes, command.source.savedName, command.source.config);
    if (!nodes)
        return fail(nodes.error());
    // Found out now, and not after an hour's burn.
    if (const QFileInfo report(command.report);
        !command.report.isEmpty() && (report.isDir() || !QFileInfo(report.path()).isWritable()))
        return fail(u"Cannot write "_s + command.report);

    TerminalSignIn signIn;
    DiagnosisBatch batch(command.plan, nodes->targets(command.indices, signIn.canAsk()), nodes->tables(),
                         systemClock());
    quitOnSignals();
    QString told;
    QObject::connect(&batch, &DiagnosisBatch::progressed, [&] {
        if (const QString progress = progressOf(batch.results());
            batch.question().isEmpty() && std::exchange(told, progress) != progress)
            warn(progress);
    });
    QObject::connect(&batch, &DiagnosisBatch::asked, [&] {
        warn(batch.question());
        if (!command.isConfirmed && !signIn.canAsk())
            warn(u"Add --yes to go ahead"_s);
        command.isConfirmed || signIn.confirm(u"Go ahead?"_s) ? batch.confirm() : batch.cancel();
    });
    QObject::connect(&batch, &DiagnosisBatch::reported, [&](const NodeDiagnosis& result) {
        if (const auto recorded = nodes->record(result, systemClock().now()); !recorded)
            warn(u"%1: its incidents were not saved. %2"_s.arg(result.node, recorded.error()));
    });
    QObject::connect(&batch, &DiagnosisBatch::finished, [] { QCoreApplication::exit(); });
    // A signal ends the loop, but what has been found by then is still recorded and shown.
    for (QCoreApplication::exec(); !batch.isFinished(); QCoreApplication::exec())
        batch.cancel();
    QThreadPool::globalInstance()->waitForDone();

    const auto results = batch.results();
    print(command.asJson ? diagnosisAsJson(results) : diagnosisAsText(results).toStdString());
    if (const auto written =
            command.report.isEmpty() ? Result<>() : writeFile(command.report, acceptanceReport(results));
        !written)
        return fail(written.error());
    const Grade grade = gradeOf(results);
    return grade == Grade::HardwareFault ? 2 : grade == Grade::Warning ? 1 : grade == Grade::Pass ? 0 : exitFailure;
}

} // namespace rackglass::cli
