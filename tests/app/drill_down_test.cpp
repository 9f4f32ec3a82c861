#include "app/desktop/main_window.h"
#include "models/core/files.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "widgets/charts/chart_grid.h"
#include "widgets/charts/history_strip.h"
#include "widgets/dialogs/counters_dialog.h"
#include "widgets/heatmap/heatmap.h"
#include "widgets/heatmap/timeline_view.h"
#include "widgets/pages/device_page.h"
#include "widgets/pages/faults_page.h"
#include "widgets/pages/fleet_page.h"
#include "widgets/pages/node_page.h"
#include "widgets/panels/report_view.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QChartView>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableWidget>
#include <QThreadPool>

namespace rackglass::test {

/// From a marked cell to what happened and what to do, in the real window.
class DrillDownTest : public QObject
{
    Q_OBJECT

    template <typename T>
    T* shown(const QString& name = {}) const
    {
        const auto all = m_window->findChildren<T*>(name);
        const auto found = std::ranges::find_if(all, &QWidget::isVisible);
        return found == all.end() ? nullptr : *found;
    }
    ClusterView& view() const { return *m_window->findChild<ClusterView*>(); }
    const FleetView& fleetView() const { return *view().fleet().view(); }
    QString text(const char* name) const { return shown<QLabel>(QString::fromUtf8(name))->text(); }
    QString report() const { return shown<ReportView>()->toPlainText().simplified(); }
    IncidentPointer incident(IncidentId id) const { return view().cluster().snapshot()->incidents->find(id); }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(m_window->windowHandle(), key, modifiers);
    }

    void push(const QString& label, const QWidget* within = nullptr)
    {
        for (QPushButton* button : (within ? within : m_window.get())->findChildren<QPushButton*>()) {
            if (button->text() == label && button->isVisible() && button->isEnabled()) {
                button->click();
                return;
            }
        }
        QFAIL(qPrintable(u"No button "_s + label));
    }

    void chooseFromMenu(const QString& label)
    {
        auto* menu = m_window->findChild<QMenu*>(QString(), Qt::FindDirectChildrenOnly);
        Q_EMIT menu->aboutToShow();
        const auto actions = menu->actions();
        (*std::ranges::find(actions, label, &QAction::text))->trigger();
    }

    void step(Duration length = 20s)
    {
        m_fleet->serve();
        m_fleet->clock().advance(length);
        QVERIFY(soon([this] {
            return FleetView::build(view().cluster().snapshot(), {})->total.oldestReading == m_fleet->clock().now();
        }));
        QCoreApplication::processEvents();
    }

    std::unique_ptr<Scenario> m_fleet;
    std::unique_ptr<MainWindow> m_window;
    Time m_hotAt;

private Q_SLOTS:
    /// n0 #0 was hot for a while; then n1 #2 fell off the bus, and n0 #3 had a contained error.
    void init()
    {
        m_fleet = std::make_unique<Scenario>(2);
        m_fleet->serve();
        m_window = std::make_unique<MainWindow>(m_fleet->clock());
        m_window->resize(1280, 720);
        m_window->showFleet({.setup = m_fleet->setup()});
        m_window->show();
        m_window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
        QVERIFY(soon([this] { return fleetView().total.reporting == 8; }));
        for (const int temperature : {50, 88, 88, 50, 50}) {
            m_fleet->set(0, 0, {{"GPU_TEMP", temperature}});
            step();
            m_hotAt = temperature == 88 ? m_fleet->clock().now() : m_hotAt;
        }
        m_fleet->set(1, 2, {{"XID_ERRORS", 79}});
        step();
        m_fleet->set(0, 3, {{"XID_ERRORS", 94}});
        step();
        QVERIFY(soon([this] { return fleetView().findings.size() == 2; }));
    }

    void cleanup()
    {
        m_window.reset();
        QThreadPool::globalInstance()->waitForDone();
        m_fleet.reset();
    }

    void opensTheDeviceFromItsCell()
    {
        auto* map = shown<Heatmap>();
        const QPoint cell = map->rectOf({u"n1"_s, 2}).center().toPoint();
        QTest::mouseClick(map->viewport(), Qt::LeftButton, {}, cell);
        press(Qt::Key_Return);
        QCOMPARE(text("title"), u"n1 #2"_s);
        QCOMPARE(text("verdict"), u"Critical · Xid 79: The GPU has fallen off the bus"_s);
        VERIFY_CONTAINS(text("when"), u"20 s ago · first time in 30 days");
        VERIFY_CONTAINS(report(), u"Corrected ECC not exported · how to turn on");
        QCOMPARE(m_window->size(), QSize(1280, 720));

        const auto charts = shown<DevicePage>()->findChildren<DeviceChart*>();
        QTRY_COMPARE(charts.at(0)->plot().last, 52);
        QCOMPARE(charts[0]->plot().limit, 87);
        QCOMPARE(charts[0]->plot().siblings.at(0).at(0).high, 53);
        QCOMPARE(charts.at(3)->plot().channel, Channel::MemoryUsed); // as replays are not exported

        // One cursor for all, and a drag zooms them all.
        QWidget* canvas = charts[0]->findChild<QChartView*>()->viewport();
        const QPoint from(canvas->width() * 9 / 10, 30);
        QTest::mousePress(canvas, Qt::LeftButton, {}, from);
        QTest::mouseMove(canvas, from + QPoint(15, 0));
        VERIFY_CONTAINS(charts[1]->findChildren<QLabel*>().back()->text(), u"· 300 W");
        QTest::mouseRelease(canvas, Qt::LeftButton, {}, from + QPoint(15, 0));
        QTRY_VERIFY(charts[2]->plot().span.length() < 2min);

        Q_EMIT shown<ReportView>()->anchorClicked({});
        VERIFY_CONTAINS(shown<CountersDialog>()->findChild<QPlainTextEdit*>()->toPlainText(),
                        u"DCGM_FI_DEV_ECC_SBE_VOL_TOTAL");
        shown<CountersDialog>()->close();
        push(u"#0 50°"_s);
        QCOMPARE(text("verdict"), u"No fault"_s);
        push(u"‹ Back"_s);
        QVERIFY(shown<Heatmap>());
    }

    void aChartsScaleStaysWithItsLine()
    {
        for (const auto& [slot, height] : {std::pair{1, 720}, {2, 720}, {1, 720}, {1, 900}, {1, 760}}) {
            m_window->resize(1280, height);
            view().open({u"n1"_s, slot});
            const DeviceChart* chart = shown<DevicePage>()->findChild<DeviceChart*>();
            QTRY_COMPARE(chart->plot().last, 50 + slot);
            QCoreApplication::processEvents();
            auto* canvas = chart->findChild<QChartView*>();
            const QImage image = canvas->grab().toImage();
            QList<int> rules;
            for (int y = 0; y < image.height(); ++y) {
                if (image.pixel(60, y) != image.pixel(60, 0) && image.pixel(60, y) == image.pixel(200, y))
                    rules << y;
            }
            const auto yOf = [canvas](double value) {
                return canvas->chart()->mapToPosition({0.5, value}, canvas->chart()->series().front()).y();
            };
            QCOMPARE_LE(std::abs(rules.front() - yOf(chart->plot().scale.high)), 1.5);
            QCOMPARE_LE(std::abs(rules.back() - yOf(chart->plot().scale.low)), 1.5);
        }
    }

    void takesANoteAndSavesEvidence()
    {
        view().open({u"n1"_s, 2});
        push(u"Note…"_s);
        shown<QPlainTextEdit>()->setPlainText(u"<i>riser</i> reseated"_s);
        push(u"Add the note"_s);
        QTRY_VERIFY(report().contains(u"<i>riser</i> reseated"));

        const QString path = QFileInfo(scratchFile(u"x"_s, {})).dir().filePath(u"case.html"_s);
        push(u"Save evidence…"_s);
        Q_EMIT shown<QFileDialog>()->fileSelected(path);
        QTRY_VERIFY(QFile::exists(path));
        VERIFY_CONTAINS(readTextFile(path).value(), u"GPU-n1-2");
    }

    void exportsReadings()
    {
        const QString path = scratchFile(u"readings.csv"_s, "old");
        const auto save = [this](const QString& nodes, const QString& to) {
            shown<QLineEdit>(u"exportedNodes"_s)->setText(nodes);
            push(u"Save as…"_s);
            Q_EMIT shown<QFileDialog>()->fileSelected(to);
            shown<QFileDialog>()->close();
        };
        chooseFromMenu(u"Export readings…"_s);
        shown<QLineEdit>(u"exportedNodes"_s)->setText(u"n[1-"_s);
        push(u"Save as…"_s);
        VERIFY_CONTAINS(text("exportState"), u"n[1- is not a valid node");
        save(u"n[0-2]"_s, path);
        QTRY_VERIFY(text("exportState").contains(u"Nothing is recorded of a node \"n2\""));
        QCOMPARE(readTextFile(path).value(), u"old"_s);
        save(u"n0"_s, path + u"/below"_s);
        QTRY_VERIFY(text("exportState").startsWith(u"Cannot write"));

        save(u"n0"_s, path);
        QTRY_VERIFY(text("exportState").startsWith(u"Saved"));
        const QStringList lines = readTextFile(path)->split(u"\r\n"_s, Qt::SkipEmptyParts);
        QCOMPARE(text("exportState"), u"Saved %1 rows as %2"_s.arg(lines.size() - 1).arg(path));
        QStringList temperatures;
        for (const QString& line : lines.filter(u",n0,0,GPU-n0-0,"_s))
            temperatures << line.section(u',', 7, 7);
        QCOMPARE(temperatures.mid(1).join(u' '), u"50 88 88 50 50 50 50"_s);
        QVERIFY(lines.filter(u",n1,"_s).isEmpty());
    }

    void showsANodeWithItsRawScrape()
    {
        view().open({u"n1"_s});
        QCOMPARE(shown<QTableWidget>()->rowCount(), 4);
        VERIFY_CONTAINS(report(), u"dcgm-exporter · every 10 s");
        QTRY_VERIFY(shown<QPlainTextEdit>()->toPlainText().contains(u"DCGM_FI_DEV_FB_USED{gpu=\"3\""));
        shown<NodePage>()->findChild<QLineEdit*>()->setText(u"} 79"_s);
        QTRY_COMPARE(shown<QPlainTextEdit>()->blockCount(), 1);
        shown<QTableWidget>()->setCurrentCell(2, 1);
        press(Qt::Key_Return);
        QCOMPARE(text("title"), u"n1 #2"_s);
    }

    void searchesSortsAndActsOnManyIncidents()
    {
        press(Qt::Key_F);
        auto* table = shown<QTableView>();
        const QAbstractItemModelTester tester(table->model());
        const auto places = [table] {
            QStringList list;
            for (int row = 0; row < table->model()->rowCount(); ++row)
                list << table->model()->index(row, 1).data().toString();
            return list.join(u", ");
        };
        QTRY_COMPARE(places(), u"n1 #2, n0 #3"_s);
        press(Qt::Key_3);
        table->selectRow(0);
        table->horizontalHeader()->setSortIndicator(1, Qt::AscendingOrder);
        QTRY_COMPARE(places(), u"n0 #0, n0 #3, n1 #2"_s);
        QCOMPARE(table->selectionModel()->selectedRows().at(0).row(), 2);

        shown<QLineEdit>(u"search"_s)->setText(u"xid"_s);
        QTRY_COMPARE(places(), u"n0 #3, n1 #2"_s);
        press(Qt::Key_A, Qt::ControlModifier);
        press(Qt::Key_K, Qt::ControlModifier);
        QTRY_VERIFY(incident(2)->isAcknowledged && incident(3)->isAcknowledged);
        push(u"Silence…"_s);
        shown<QDialog>()->findChild<QComboBox*>()->setCurrentIndex(1);
        shown<QDialog>()->accept();
        QTRY_COMPARE(fleetView().total.alarms(), 0);
        QCOMPARE(view().cluster().snapshot()->incidents->silences.at(0).scope.toText(), u"rack=r0"_s);
        push(u"Resolve"_s);
        QTRY_VERIFY(fleetView().findings.empty());
    }

    void rewindsTheMapAndSaysSo()
    {
        auto* strip = shown<HistoryStrip>();
        QTest::mouseClick(strip, Qt::LeftButton, {}, strip->track().center());
        QTRY_VERIFY(fleetView().snapshot->isPast);
        QCOMPARE(fleetView().total.reporting, 0);
        strip->rewindTo(m_hotAt);
        QTRY_COMPARE(fleetView().cells.at(0).value, 88.0F);
        QCOMPARE(fleetView().findings.size(), 1U);
        VERIFY_CONTAINS(text("status"), u"rewound");
        press(Qt::Key_BracketRight);
        press(Qt::Key_BracketRight);
        QTRY_COMPARE(fleetView().cells.at(0).value, 50.0F);
        press(Qt::Key_L);
        QTRY_COMPARE(fleetView().findings.size(), 2U);
    }

    void opensADeviceFromTheTimeline()
    {
        press(Qt::Key_H);
        auto* timeline = shown<TimelineView>();
        QTRY_COMPARE(timeline->timeline().lines, 8);
        const QRect area = timeline->area();
        QTest::mouseClick(
            timeline, Qt::LeftButton, {},
            {area.left() + int(timeline->timeline().span.fractionOf(m_hotAt) * area.width()), area.top() + 3});
        press(Qt::Key_Return);
        QCOMPARE(text("title"), u"n0 #0"_s);
        VERIFY_CONTAINS(report(), u"88 °C, at or above its operating limit");
    }

    void saysSinceWhenItWasNotWatching()
    {
        QVERIFY(!shown<QLabel>(u"bannerText"_s));
        step(3h);
        QTRY_VERIFY(shown<QLabel>(u"bannerText"_s));
        VERIFY_CONTAINS(text("bannerText"), u"(3 h): this machine was asleep");
        push(u"Dismiss"_s);
        QVERIFY(!shown<QLabel>(u"bannerText"_s));
    }

    void changesAThresholdForAGroup()
    {
        chooseFromMenu(u"Thresholds…"_s);
        QTRY_VERIFY(shown<QDialog>());
        for (QAction* action : shown<QDialog>()->findChildren<QAction*>()) {
            if (action->text() == u"r0")
                action->trigger();
        }
        shown<QLineEdit>(u"operating_c"_s)->setText(u"53"_s);
        push(u"Save"_s);
        QTRY_VERIFY(!shown<QDialog>());
        QVERIFY(soon([this] { return step(), incident(4) != nullptr; }));
        VERIFY_CONTAINS(incident(4)->summary(), u"operating limit of 53 °C");
        QCOMPARE(Thresholds::load(view().cluster().files().thresholds)->rules.back().scope.toText(), u"rack=r0"_s);
    }

    void testsAndSavesAReceiver()
    {
        const TestServer hook(Response{});
        chooseFromMenu(u"Alerts…"_s);
        QTRY_VERIFY(shown<QDialog>());
        push(u"Add a receiver"_s);
        QTRY_VERIFY(shown<QLineEdit>(u"url"_s));
        auto* url = shown<QLineEdit>(u"url"_s);
        url->setText(u"http://"_s + hook.target());
        push(u"Send test"_s, url->parentWidget());
        QTRY_VERIFY(text("outcome").startsWith(u"Sent a test"));
        VERIFY_CONTAINS(QString::fromUtf8(hook.requests().at(0).body), u"\"test\":true");
        push(u"Save"_s);
        QVERIFY(soon([&] { return step(), hook.requests().size() == 2; }));
        VERIFY_CONTAINS(QString::fromUtf8(hook.requests()[1].body), u"1 critical, 1 warning");
    }
};

const Suite drillDownSuite = Suite::of<DrillDownTest>();

} // namespace rackglass::test

#include "drill_down_test.moc"
