#include "app/desktop/main_window.h"
#include "models/cluster/saved_clusters.h"
#include "models/core/settings.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/test_server.h"
#include "widgets/heatmap/heatmap.h"
#include "widgets/pages/fleet_page.h"
#include "widgets/panels/attention_list.h"
#include "widgets/panels/details_panel.h"
#include "widgets/panels/device_table_view.h"
#include "widgets/panels/summary_strip.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QChartView>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QLineSeries>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>
#include <QThreadPool>
#include <QToolTip>

namespace rackglass::test {

class WindowTest : public QObject
{
    Q_OBJECT

    template <typename T>
    T* part(const QString& name = {}) const
    {
        return m_window->centralWidget()->findChild<T*>(name);
    }
    FleetPage* page() const { return part<FleetPage>(); }
    const FleetView& view() const { return *page()->view(); }
    Heatmap* map() const { return part<Heatmap>(); }
    QString detailsTitle() const
    {
        return part<DetailsPanel>()->isVisible() ? part<QLabel>(u"detailsTitle"_s)->text() : QString();
    }
    QPoint centerOf(const char* node, int slot) const
    {
        return map()->rectOf({QString::fromUtf8(node), slot}).center().toPoint();
    }

    void click(const char* node, int slot, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(map()->viewport(), Qt::LeftButton, modifiers, centerOf(node, slot));
    }
    /// Through the window, as the user's keys come, so that shortcuts and focus play their part.
    void press(int key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(m_window->windowHandle(), Qt::Key(key), modifiers);
    }

    void type(const QByteArray& text)
    {
        for (const char c : text)
            QTest::keyClick(m_window->windowHandle(), c);
    }

    void clickButton(const QString& text)
    {
        const auto buttons = m_window->centralWidget()->findChildren<QPushButton*>();
        const auto button = std::ranges::find(buttons, text, &QPushButton::text);
        QVERIFY(button != buttons.end());
        QTest::mouseClick(*button, Qt::LeftButton);
    }

    /// Lets every node be polled once more.
    void pollAgain()
    {
        m_clock.advance(10s);
        QTRY_COMPARE(view().total.oldestReading, m_clock.now());
    }

    ManualClock m_clock;
    std::vector<std::unique_ptr<TestServer>> m_servers;
    std::unique_ptr<MainWindow> m_window;

private Q_SLOTS:
    void aDroppedFileBecomesACluster()
    {
        QMimeData dragged;
        dragged.setUrls({QUrl::fromLocalFile(
            scratchFile("dropped.csv", "Host;Target\nx1;" + m_servers.front()->target().toUtf8()))});
        QDragEnterEvent entering({}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
        QDropEvent dropping({}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
        QCoreApplication::sendEvent(m_window.get(), &entering);
        QCoreApplication::sendEvent(m_window.get(), &dropping);
        const auto buttons = m_window->centralWidget()->findChildren<QPushButton*>();
        (*std::ranges::find(buttons, u"Open"_s, &QPushButton::text))->click();
        QTRY_COMPARE(m_window->windowTitle(), u"dropped.csv – Rackglass"_s);
    }

    void remembersItsSize()
    {
        m_window->resize(790, 590);
        m_window->close();
        MainWindow next;
        next.restoreLayout();
        QCOMPARE(next.size(), m_window->size().boundedTo(next.size()));
        QVERIFY(next.size() != MainWindow().size());
    }

    /// n1 to n4 in two racks, four devices each; n3 #2 has fallen off the bus.
    void remembersItsDividers()
    {
        const auto sideWidth = [this] { return part<QSplitter>(u"fleet"_s)->sizes().back(); };
        const int before = sideWidth();
        QSplitterHandle* handle = part<QSplitter>(u"fleet"_s)->handle(1);
        const QPoint from = handle->mapTo(m_window.get(), handle->rect().center());
        QTest::mousePress(m_window->windowHandle(), Qt::LeftButton, {}, from);
        QTest::mouseMove(m_window->windowHandle(), from - QPoint(30, 0));
        QTest::mouseRelease(m_window->windowHandle(), Qt::LeftButton, {}, from - QPoint(30, 0));
        QCOMPARE(sideWidth(), before + 30);
        QTRY_VERIFY(Settings().contains("splitters/fleet"));
        m_window.reset();
        m_servers.clear();
        init();
        QCOMPARE(sideWidth(), before + 30);
    }

    void init()
    {
        QStringList targets;
        for (int node = 1; node <= 4; ++node) {
            const QByteArray name = 'n' + QByteArray::number(node);
            m_servers.push_back(std::make_unique<TestServer>(
                dcgm({{0}, {1}, {2, {{"XID_ERRORS", node == 3 ? 79 : 0}}}, {3, {{"GPU_TEMP", 60 + node}}}}, name)));
            targets << u"%1 name=n%2 rack=r%3"_s.arg(m_servers.back()->target()).arg(node).arg((node + 1) / 2);
        }
        m_window = std::make_unique<MainWindow>(m_clock);
        m_window->resize(1280, 720);
        m_window->showFleet({.setup = setupFor(targets)});
        m_window->show();
        m_window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
        QTRY_COMPARE(view().total.reporting, 16);
    }

    void cleanup()
    {
        m_window.reset();
        m_servers.clear();
        QThreadPool::globalInstance()->waitForDone();
        clearConfigFolder();
    }

    void summarisesTheFleet()
    {
        QCOMPARE(m_window->size(), QSize(1280, 720));
        QCOMPARE(
            part<SummaryStrip>()->accessibleDescription(),
            u"16 / 16 devices reporting, 1 critical, 0 warnings, 64 °C hottest · n4 #3, 4,800 W device power, 90 % utilisation · 0 idle"_s);
        VERIFY_CONTAINS(part<AttentionList>()->model()->index(0, 0).data().toString(), u"n3 #2, critical: Xid 79");
    }

    void switchesMetric()
    {
        clickButton(u"Power"_s);
        QTRY_COMPARE(view().cells.at(0).value, 300.0F);
        press(Qt::Key_5);
        QTRY_COMPARE(view().cells.at(0).value, 25.0F);
    }

    void selectsByMouse()
    {
        click("n1", 1);
        QCOMPARE(detailsTitle(), u"n1 #1"_s);
        click("n2", 3, Qt::ShiftModifier);
        QCOMPARE(detailsTitle(), u"6 devices"_s);
        click("n4", 0, Qt::ControlModifier);
        QCOMPARE(detailsTitle(), u"7 devices"_s);
        QTest::mouseClick(map()->viewport(), Qt::LeftButton, {},
                          QPoint(int(map()->rectOf({"n2", 0}).left()) - 15, centerOf("n2", 0).y()));
        QCOMPARE(detailsTitle(), u"n2"_s);

        QTest::mousePress(map()->viewport(), Qt::LeftButton, {}, centerOf("n3", 0));
        QTest::mouseMove(map()->viewport(), centerOf("n4", 1));
        QTest::mouseRelease(map()->viewport(), Qt::LeftButton, {}, centerOf("n4", 1));
        QCOMPARE(page()->selection().cells(), Selection::Cells({{"n3", 0b11}, {"n4", 0b11}}));
    }

    void selectsByKeyboard()
    {
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Right})
            press(key);
        QCOMPARE(detailsTitle(), u"n2 #1"_s);
        VERIFY_CONTAINS(map()->accessibleDescription(), u"Temperature: 51 °C");
        press(Qt::Key_Right, Qt::ShiftModifier);
        QCOMPARE(detailsTitle(), u"2 devices"_s);
        press(Qt::Key_A, Qt::ControlModifier);
        QCOMPARE(detailsTitle(), u"16 devices"_s);
        press(Qt::Key_N);
        QCOMPARE(detailsTitle(), u"n3 #2"_s);
        press(Qt::Key_Return);
        QCOMPARE(part<QLabel>(u"title"_s)->text(), u"n3 #2"_s);
        press(Qt::Key_Escape);
        QVERIFY(map()->hasFocus());
        press(Qt::Key_Escape);
        QCOMPARE(detailsTitle(), QString());
    }

    void tabsThroughEveryPart()
    {
        click("n1", 1);
        QSet<QWidget*> visited;
        for (int step = 0; step < 20; ++step) {
            press(Qt::Key_Tab);
            visited << QApplication::focusWidget();
        }
        for (QWidget* each : std::initializer_list<QWidget*>{map(), part<QLineEdit>(u"filter"_s), part<AttentionList>(),
                                                             part<DetailsPanel>()})
            QVERIFY2(visited.contains(each), each->metaObject()->className());
        QCOMPARE(detailsTitle(), u"n1 #1"_s);
    }

    void filtersEveryView()
    {
        press(Qt::Key_T);
        type("/rack=r1 temp>60");
        QTRY_COMPARE(part<DeviceTableView>()->model()->rowCount(), 2);
        QCOMPARE(view().layer, Layer::Temperature); // the digits were text, not shortcuts
        QCOMPARE(part<AttentionList>()->accessibleDescription(), u"The filter hides 1 from this list."_s);
        VERIFY_CONTAINS(part<SummaryStrip>()->accessibleDescription(), u"0 of 1 critical");
        type("x");
        QCOMPARE(part<QLabel>(u"filterError"_s)->text(), u"60x is not a number"_s);
        press(Qt::Key_Escape);
        QTRY_COMPARE(part<DeviceTableView>()->model()->rowCount(), 16);
    }

    void groupsFromTheMenu()
    {
        // The menu runs an event loop of its own.
        QTimer::singleShot(0, this, [] {
            QTRY_VERIFY(QApplication::activePopupWidget());
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->actions().at(0)).center());
        });
        press(Qt::Key_G);
        QTRY_COMPARE(view().groups.size(), 1U);
    }

    void sortsTheTableAndFollowsTheSelection()
    {
        clickButton(u"Table"_s);
        auto* table = part<DeviceTableView>();
        const QAbstractItemModelTester tester(table->model());
        const auto nodeIn = [table](int row) { return table->model()->index(row, 0).data().toString(); };
        QHeaderView* header = table->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(int(table::Column::Temperature)) + 30, 8});
        QTRY_COMPARE(nodeIn(0), u"n4"_s);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(0, 0)).center());
        QCOMPARE(detailsTitle(), u"n4 #3"_s);

        m_servers[0]->setResponse({dcgm({{0, {{"GPU_TEMP", 80}}}, {1}, {2}, {3}}, "n1")});
        pollAgain();
        QCOMPARE(nodeIn(0), u"n1"_s);
        QCOMPARE(table->currentIndex().row(), 1);
        QCOMPARE(detailsTitle(), u"n4 #3"_s);
        press(Qt::Key_R);
        QTRY_COMPARE(nodeIn(15), u"n1"_s);

        QTest::mousePress(table->viewport(), Qt::RightButton, {},
                          table->visualRect(table->model()->index(0, 0)).center());
        QVERIFY(nodeIn(0) != u"n4" && detailsTitle().startsWith(nodeIn(0)));
    }

    void chartsTheSelectedDevice()
    {
        click("n1", 0);
        m_servers[0]->setResponse({dcgm({{0, {{"GPU_TEMP", 66}}}, {1}, {2}, {3}}, "n1")});
        pollAgain();
        const auto points = [this] {
            return qobject_cast<QLineSeries*>(part<DetailsPanel>()->findChild<QChartView*>()->chart()->series().last())
                ->points();
        };
        QTRY_VERIFY(!part<DetailsPanel>()->findChild<QChartView*>()->chart()->series().isEmpty());
        QTRY_COMPARE(points(), QList<QPointF>({{50.0 / 60, 50}, {1, 66}}));
    }

    void showsAFaultAsItUnfolds()
    {
        m_servers[1]->setResponse({{}, 500});
        const auto isListed = [this] {
            m_clock.advance(1s);
            return part<AttentionList>()->model()->index(0, 0).data().toString().startsWith(
                u"n2, critical: Bad reply: HTTP 500");
        };
        QTRY_VERIFY(isListed());
        QTest::mouseClick(part<AttentionList>()->viewport(), Qt::LeftButton, {}, {50, 20});
        QCOMPARE(detailsTitle(), u"n2"_s);
    }

    void showsExportersTextAsText()
    {
        m_servers[0]->setResponse({healthyDcgm(4, "n1").replace("NVIDIA H100 80GB HBM3", "<h1>big</h1> %1")});
        pollAgain();
        click("n1", 0);
        for (const QLabel* label : m_window->findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
        QHelpEvent help(QEvent::ToolTip, centerOf("n1", 0), map()->mapToGlobal(centerOf("n1", 0)));
        QApplication::sendEvent(map()->viewport(), &help);
        VERIFY_CONTAINS(QToolTip::text(), u"&lt;h1&gt;big&lt;/h1&gt; %1");
        VERIFY_CONTAINS(QToolTip::text(), u"50 °C");
        QToolTip::hideText();
    }

    void keepsZoomScrollAndSelectionThroughUpdates()
    {
        auto source = PreparedSource::from({.demoSize = 256});
        m_window->showFleet(std::move(source.value()));
        QTRY_COMPARE_WITH_TIMEOUT(view().total.reporting, 2048, 20'000);
        click("gpu-200", 4);
        const QRectF before = map()->rectOf({"gpu-200", 4});
        for (int step = 0; step < 4; ++step)
            press(Qt::Key_Plus);
        const QRectF zoomed = map()->rectOf({"gpu-200", 4});
        QVERIFY(zoomed.height() > 2 * before.height() && zoomed.contains(before.center()));
        QVERIFY(map()->verticalScrollBar()->value() > 0);

        m_clock.advance(40s);
        QTRY_COMPARE_WITH_TIMEOUT(view().total.oldestReading, m_clock.now(), 20'000);
        QCOMPARE(map()->rectOf({"gpu-200", 4}), zoomed);
        QCOMPARE(detailsTitle(), u"gpu-200 #4"_s);
        press(Qt::Key_0);
        QCOMPARE(map()->rectOf({"gpu-200", 4}), before);
    }

    void followsTheTheme()
    {
        const auto corner = [this] {
            return map()->grab().toImage().pixelColor(map()->width() - 1, map()->height() - 1);
        };
        QCOMPARE(corner(), Theme::dark().window);
        Theme::apply(ThemeChoice::Light);
        QCoreApplication::processEvents();
        QCOMPARE(corner(), Theme::light().window);
        Theme::apply(ThemeChoice::Dark);
    }

    void setsUpAClusterFromTheWelcomePage()
    {
        m_window->showWelcome();
        QGuiApplication::clipboard()->setText(m_servers[0]->target() + u'\n' + TestServer::deadTarget());
        press(Qt::Key_V, Qt::ControlModifier);
        QTRY_COMPARE(part<QLabel>(u"probeHeadline"_s)->text(), u"1 of 2 nodes answering, with 4 devices"_s);
        QCOMPARE(part<QTableView>()->model()->index(1, 1).data().toString(), u"connection refused"_s);

        for (int step = 0; step < 8; ++step)
            press(Qt::Key_Tab);
        type("../lab");
        press(Qt::Key_Return);
        QTRY_VERIFY(part<QLabel>(u"welcomeError"_s)->isVisible());
        press(Qt::Key_A, Qt::ControlModifier);
        type("lab");
        press(Qt::Key_Return);
        QTRY_VERIFY(page() && view().total.reporting == 4);
        QCOMPARE(saved::loadCluster(saved::lastCluster())->targets.size(), 2);
    }

    void goesOnWatchingBehindTheWelcomePage()
    {
        click("n1", 1);
        m_window->showWelcome();
        press(Qt::Key_Escape);
        QCOMPARE(detailsTitle(), u"n1 #1"_s);
        press(Qt::Key_Right);
        press(Qt::Key_C, Qt::ControlModifier);
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text(), u"UUID: GPU-n1-2");
    }

    void reachesTheFirstFaultByKeyboard()
    {
        press(Qt::Key_T);
        for (int stop = 0; stop < 4; ++stop) // past the strip and its buttons
            press(Qt::Key_Tab);
        QVERIFY(part<AttentionList>()->hasFocus() && !part<AttentionList>()->currentIndex().isValid());
        press(Qt::Key_Return);
        QCOMPARE(part<QLabel>(u"title"_s)->text(), u"n3 #2"_s);
    }

    void movesOnlyOverWhatTheFilterShows()
    {
        type("/index=1,3");
        press(Qt::Key_Return);
        QTRY_COMPARE(view().summary.devices, 8);
        press(Qt::Key_Down);
        QCOMPARE(detailsTitle(), u"n1 #1"_s);
        press(Qt::Key_Right);
        QCOMPARE(detailsTitle(), u"n1 #3"_s);
        click("n1", 2);
        QCOMPARE(detailsTitle(), QString());
    }

    void opensTheDemoFromTheWelcomePage()
    {
        m_window->showWelcome();
        clickButton(u"Open the demo"_s);
        QTRY_VERIFY_WITH_TIMEOUT(page() && view().total.reporting == 1024, 20'000);
        VERIFY_CONTAINS(part<QLabel>(u"status"_s)->text(), u"Simulated");
    }
};

const Suite windowSuite = Suite::of<WindowTest>();

} // namespace rackglass::test

#include "window_test.moc"
