#include "models/core/text.h"
#include "models/store/diagnosis_store.h"
#include "tests/benchmarks/bench.h"
#include "tests/support/test_sshd.h"

#include <QElapsedTimer>
#include <QPushButton>
#include <QTableView>

#include <iostream>

namespace rackglass::bench {
namespace {

using test::TestSshd;

/// The ms until the Diagnostics page shows the stored run, and the longest that the GUI thread stands still then and in
/// the next seconds.
std::pair<double, double> browseRun(const ClusterConfig& config)
{
    MainWindow window;
    window.showFleet(PreparedSource::from({.config = config}).value());
    window.show();
    spin(1500ms);
    QElapsedTimer sinceTick;
    QElapsedTimer sinceClick;
    qint64 longest = 0;
    QTimer ticker;
    ticker.callOnTimeout([&] { longest = std::max(longest, sinceTick.restart()); });
    ticker.start(1ms);
    sinceTick.start();
    sinceClick.start();
    for (QPushButton* tab : window.findChildren<QPushButton*>()) {
        if (tab->text() == u"Diagnostics")
            tab->click();
    }
    const auto* table = window.findChild<ClusterView*>()->currentPage()->findChild<QTableView*>(u"diagnoses"_s);
    waitUntil([table] { return table->model()->rowCount() > 0; });
    window.repaint();
    const qint64 opening = sinceClick.elapsed();
    spin(4s);
    return {opening, longest};
}

} // namespace

void diagnose(int storedNodes)
{
    const TestSshd node(u"node"_s);
    node.write(u"scontrol.-d"_s, "Node here not found\n");
    node.installCuda(8);
    ClusterConfig config{.targets = {u"node"_s}, .ssh = TestSshd::settings()};
    config.ssh.isAgentless = true;
    QStringList plain{u"-nF"_s, config.ssh.configFile, u"node"_s, qEnvironmentVariable("RACKGLASS_PROBE_FILE")};
    for (int index = 0; index < 8; ++index)
        plain << u"--device"_s << TestSshd::cudaUuid(index);
    const QStringList ours{u"diagnose"_s, u"node"_s, u"--ssh-config"_s, config.ssh.configFile};
    for (const auto& [program, words] :
         {std::pair{u"ssh"_s, plain}, {QCoreApplication::applicationDirPath() + u"/../rackglass"_s, ours}}) {
        QElapsedTimer timer;
        timer.start();
        QProcess process;
        process.start(program, words);
        if (!process.waitForFinished(-1) || process.exitCode() != 0)
            qFatal("%s failed: %s", qPrintable(program), process.readAll().constData());
        std::cout << timer.elapsed() << ' ';
    }

    const QString store = ClusterFiles::of(config).store;
    NodeDiagnosis result = storedDiagnoses(store, storedDiagnosisRuns(store).value().at(0).run).value().at(0);
    result.run += 1s;
    for (int number = 0; number < storedNodes; ++number) {
        result.node = u"gpu%1"_s.arg(number);
        std::ignore = saveDiagnosis(store, result);
    }
    const auto [opening, pause] = browseRun(config);
    std::cout << opening << ' ' << pause << '\n' << std::flush;
}

} // namespace rackglass::bench
