#include "models/fleet/details.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace rackglass::test {

class FleetViewTest : public QObject
{
    Q_OBJECT

    static SnapshotPointer fleet()
    {
        return snapshotOf({
            nodeFrom(u"gpu-10"_s, dcgm({{0, {{"GPU_TEMP", 81}}}, {1, {{"XID_ERRORS", 79}}}}), {{"rack", "r10"}}),
            nodeFrom(u"gpu-2"_s, dcgm({{0, {{"GPU_UTIL", 0}}}, {1, {{"POWER_USAGE", 0}}}}), {{"rack", "r2"}}),
            nodeFrom(u"hl-1.example"_s, gaudiReply()),
            downNode(u"gpu-3"_s, {{"rack", "r2"}}),
        });
    }

    static QString placesOf(const ViewOptions& options)
    {
        QStringList places;
        const ViewPointer view = FleetView::build(fleet(), options);
        for (const table::Line& line : view->lines)
            places << line.node->placeName(line.slot());
        return places.join(u", ");
    }

private Q_SLOTS:
    void groupsInNaturalOrder()
    {
        const auto groupsBy = [](const std::optional<Grouping>& grouping) {
            QStringList groups;
            const ViewPointer view = FleetView::build(fleet(), {.grouping = grouping});
            for (const FleetView::Group& group : view->groups)
                groups << u"%1 %2x%3"_s.arg(group.name).arg(group.rowCount).arg(group.columns);
            return groups;
        };
        QCOMPARE(groupsBy({}), QStringList({"r2 2x2", "r10 1x2", "no rack 1x1"}));
        QCOMPARE(groupsBy(Grouping(u"name:1"_s)), QStringList({"gpu 3x2", "hl 1x1"}));
        QCOMPARE(groupsBy(Grouping()), QStringList("All nodes 4x2"));
        QCOMPARE(Grouping(u"name:2"_s).groupOf({.name = u"r01n07.hall"_s}), u"n07"_s);
    }

    void addsUpOnlyWhatIsRead()
    {
        const Summary summary = FleetView::build(fleet(), {})->summary;
        QCOMPARE(summary.reporting, 5);
        QCOMPARE(summary.nodesUp, 3);
        QCOMPARE(summary.power(), 3 * 300 + 231.5);
        QCOMPARE(summary.utilization(), (3 * 90 + 37) / 5.0);
        QCOMPARE(summary.idle, 1);
        QCOMPARE(summary.hottest->temperature, 81.0);
        QCOMPARE(summary.count(Severity::Critical), 2);
    }

    void tellsAbsentFromZero()
    {
        const ViewPointer power = FleetView::build(fleet(), {.layer = Layer::Power});
        QCOMPARE(power->cellsOf(*power->rowOf(u"gpu-2"_s))[1].state, CellState::NotExported);
        QCOMPARE(power->cellsOf(*power->rowOf(u"gpu-3"_s))[1].state, CellState::NoAnswer);
        const ViewPointer errors = FleetView::build(fleet(), {.layer = Layer::Errors});
        QCOMPARE(errors->cellsOf(*errors->rowOf(u"gpu-10"_s))[0].value, 0.0F);
        QCOMPARE(errors->cellsOf(*errors->rowOf(u"gpu-10"_s))[1].value, 1.0F); // 79 is a code
        QCOMPARE(errors->cellsOf(*errors->rowOf(u"hl-1.example"_s))[0].state, CellState::NotExported);
    }

    void filters_data()
    {
        QTest::addColumn<QString>("places");
        QTest::newRow("rack=r2") << "gpu-2 #0, gpu-2 #1, gpu-3";
        QTest::newRow("rack=r10 temp>80 model~h100 gpu[010-020]") << "gpu-10 #0";
        QTest::newRow("temp >= 81") << "gpu-10 #0";
        QTest::newRow("power<300") << "hl-1.example #0";
        QTest::newRow("power!=300") << "hl-1.example #0";
        QTest::newRow("gpu-3 hl-[1-2]") << "gpu-3, hl-1.example #0";
        QTest::newRow("rack!=r2,r10") << "hl-1.example #0";
        QTest::newRow("rack=r[1-2] index=1") << "gpu-2 #1";
        QTest::newRow("node=*.example") << "hl-1.example #0";
        QTest::newRow("health=critical") << "gpu-3, gpu-10 #1";
        QTest::newRow("state=down") << "gpu-3";
        QTest::newRow("xid=79") << "gpu-10 #1";
        QTest::newRow("vendor=intel") << "hl-1.example #0";
        QTest::newRow(R"(model~"H100 80GB" util=0)") << "gpu-2 #0";
    }

    void filters()
    {
        const auto filter = Filter::parse(QString::fromUtf8(QTest::currentDataTag()));
        QTEST(placesOf({.filter = filter.value(), .tableOrder = table::Order()}), "places");
    }

    void explainsAWrongFilter()
    {
        for (const char* text : {"temp>", "temp>hot", "tmep>80", "gpu[1-", "health=bad", "=x", "temp~8"})
            QVERIFY2(!Filter::parse(QString::fromUtf8(text)), text);
        VERIFY_CONTAINS(FleetView::build(fleet(), {.filter = *Filter::parse(u"rakc=r2"_s)})->filterError, u"rakc");
    }

    void sortsAbsentReadingsLast()
    {
        QCOMPARE(placesOf({.tableOrder = table::Order{table::Column::Power, false}}),
                 u"hl-1.example #0, gpu-2 #0, gpu-10 #0, gpu-10 #1, gpu-2 #1, gpu-3"_s);
        QCOMPARE(placesOf({.tableOrder = table::Order{table::Column::Power, true}}),
                 u"gpu-2 #0, gpu-10 #0, gpu-10 #1, hl-1.example #0, gpu-2 #1, gpu-3"_s);
        QVERIFY(placesOf({.tableOrder = table::Order{table::Column::Model, false}}).startsWith(u"hl-1"));
    }

    void describesASelection()
    {
        const SnapshotPointer snapshot = fleet();
        const auto titleFor = [&](const Selection::Cells& cells) {
            return describeSelection(cells, *snapshot, snapshot->time).value_or(Details()).title;
        };
        QCOMPARE(titleFor({{"gpu-2", 0b10}}), u"gpu-2 #1"_s);
        QCOMPARE(titleFor({{"gpu-2", 0b11}}), u"gpu-2"_s);
        QCOMPARE(titleFor({{"gpu-2", 0b11}, {"gpu-10", 0b1}}), u"3 devices"_s);
        QCOMPARE(titleFor({{"gone", 0b1}}), QString());
    }
};

const Suite fleetViewSuite = Suite::of<FleetViewTest>();

} // namespace rackglass::test

#include "fleet_view_test.moc"
