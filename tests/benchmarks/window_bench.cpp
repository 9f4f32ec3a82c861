#include "models/cluster/poll_once.h"
#include "models/core/files.h"
#include "models/core/format.h"
#include "models/store/incident_store.h"
#include "tests/benchmarks/pause_meter.h"
#include "widgets/charts/history_strip.h"
#include "widgets/dialogs/export_dialog.h"
#include "widgets/heatmap/heatmap.h"
#include "widgets/pages/faults_page.h"
#include "widgets/panels/filter_box.h"

#include <QComboBox>
#include <QElapsedTimer>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTest>

#include <iostream>

namespace rackglass::bench {
namespace {

void press(QWidget& window, const QString& name)
{
    const QKeyCombination key = QKeySequence(name)[0];
    QTest::keyClick(window.windowHandle(), key.key(), key.keyboardModifiers());
}

} // namespace

void exportFromWindow(const QString& nodesFile)
{
    MainWindow window;
    openFleet(window, nodesFile);
    spin(2s);
    ExportDialog dialog(window.findChild<ClusterView*>()->cluster(), nullptr);
    dialog.show();
    spin(500ms);
    PauseMeter meter;
    const QLabel* state = dialog.findChild<QLabel*>(u"exportState"_s);
    for (const QString& length : {u"2 h"_s, format::age(24h)}) {
        dialog.findChild<QComboBox*>()->setCurrentText(length);
        meter.print(1, [&](int) {
            dialog.saveTo(nodesFile + u".csv"_s);
            return [state] { return state->text().startsWith(u"Saved"); };
        });
    }
}

void interact(const QString& nodesFile)
{
    MainWindow window;
    FleetPage& page = openFleet(window, nodesFile);
    window.activateWindow();
    spin(8s);
    PauseMeter meter;
    const auto atOnce = [] { return true; };
    constexpr int rounds = 200;

    meter.print(rounds, [&](int) {
        auto* map = window.findChild<Heatmap*>();
        map->setView(page.view());
        return atOnce;
    });
    meter.print(rounds, [&](int round) {
        press(window, round % 20 < 10 ? u"+"_s : u"-"_s);
        return atOnce;
    });
    meter.print(rounds, [&](int round) {
        const int layer = (round + 1) % 5;
        press(window, QString::number(layer + 1));
        return [&page, layer] { return page.view()->layer == Layer(layer); };
    });
    press(window, u"/"_s);
    window.findChild<FilterBox*>()->setText(u"temp>6"_s);
    spin(1s);
    meter.print(rounds, [&](int round) {
        const bool narrows = round % 2 == 0;
        press(window, narrows ? u"5"_s : u"Backspace"_s);
        return [&page, narrows] {
            return (page.view()->summary.devices < page.view()->total.devices * 9 / 10) == narrows;
        };
    });
    press(window, u"Esc"_s);
    press(window, u"T"_s);
    for (int column = 0; column < int(table::Column::Power); ++column)
        press(window, u"Right"_s);
    spin(1s);
    meter.print(rounds, [&](int round) {
        press(window, u"R"_s);
        return [&page, round] {
            return (page.view()->lines.front().device->reading(Metric::Power) < 200) == (round % 2 == 0);
        };
    });
    press(window, u"M"_s);
    spin(1s);
    meter.print(20, [&](int round) {
        press(window, round % 2 == 0 ? u"Ctrl+A"_s : u"Esc"_s);
        return atOnce;
    });
    meter.print(20, [&](int) {
        press(window, u"N"_s);
        return atOnce;
    });
    meter.print(5, [&](int round) {
        const Time moment = systemClock().now() - 10s - (round * 5s);
        window.findChild<HistoryStrip*>()->rewindTo(moment);
        return [&page, moment] { return page.view()->snapshot->time == moment; };
    });
}

void incidents(const QString& nodesFile, int count)
{
    const ClusterSetup setup = PreparedSource::from({.config = {.nodesFile = nodesFile}}).value().setup;
    const SnapshotPointer fleet = pollOnce(setup);
    makePrivateFolder(setup.files.store);
    {
        IncidentStore store(setup.files.store, Database::Access::Write);
        Database::Transaction transaction(store.database());
        const Time now = systemClock().now();
        for (int id = 1; id <= count; ++id) {
            // The window lists only the latest of those that have ended, so these stand, as a kernel log's do.
            const Node& node = *fleet->nodes[size_t(id / 8) % fleet->nodes.size()];
            Fault fault = setup.tables->xids.faultFor(std::array{13, 31, 48, 63, 74, 79, 94, 119}[size_t(id / 7) % 8]);
            fault.slot = id % 8;
            fault.since = fault.last = now - ((count - id) * 20s);
            Incident incident{.id = id,
                              .node = node.name,
                              .slot = fault.slot,
                              .index = *fault.slot,
                              .cardKey = node.deviceAt(*fault.slot)->cardKey,
                              .symptoms = {Symptom::of(fault)},
                              .events = {{fault.since, Event::Type::Log, fault.severity, fault.summary}},
                              .isAcknowledged = id % 3 == 0};
            incident.symptoms.front().mergedAt = fault.since;
            store.save(incident);
        }
        transaction.commit();
    }

    MainWindow window;
    std::cout << timeOf([&] { openFleet(window, nodesFile); }) << '\n' << std::flush;
    window.activateWindow();
    spin(3s);
    PauseMeter meter;
    const QAbstractItemModel* rows = nullptr;
    meter.print(1, [&](int) {
        press(window, u"F"_s);
        press(window, u"3"_s);
        rows = window.findChild<FaultsPage*>()->findChild<QTableView*>()->model();
        return [&] { return rows->rowCount() >= count; };
    });
    meter.print(10, [&](int round) {
        window.findChild<FaultsPage*>()
            ->findChild<QLineEdit*>(u"search"_s)
            ->setText(round % 2 == 0 ? u"bus"_s : QString());
        return [&, round] { return (rows->rowCount() < count) == (round % 2 == 0); };
    });
}

} // namespace rackglass::bench
