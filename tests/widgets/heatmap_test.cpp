#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "widgets/heatmap/heatmap_canvas.h"

namespace rackglass::test {

class HeatmapTest : public QObject
{
    Q_OBJECT

    struct Picture
    {
        Picture(const ViewPointer& view, QSize size, const Theme& theme = Theme::dark())
            : layout(HeatmapPainter::inputFor(*view, size, 1))
            , image(size, QImage::Format_RGB32)
        {
            HeatmapPainter().paint(image, {}, *view, layout, theme);
        }

        QImage cell(int row, int column) const { return image.copy(layout.rectOf({row, column})); }

        HeatmapLayout layout;
        QImage image;
    };

    static bool isRedOrAmber(const QColor& color)
    {
        return color.hsvSaturation() > 100 && (color.hsvHue() < 60 || color.hsvHue() > 330);
    }

    static int alarmingPixels(const QImage& image)
    {
        int count = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x)
                count += isRedOrAmber(image.pixelColor(x, y)) ? 1 : 0;
        }
        return count;
    }

    /// `odd` in the middle of healthy nodes.
    static ViewPointer crowdWith(const NodePointer& odd, int size)
    {
        std::vector nodes(size_t(size), nodeFrom(u"n"_s, healthyDcgm(8)));
        nodes[size_t(size / 2) + 1] = odd;
        return FleetView::build(std::make_shared<Snapshot>(Snapshot{{}, nodes}), {});
    }

private Q_SLOTS:
    void fitsAnyFleet_data()
    {
        QTest::addColumn<int>("groups");
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        for (const auto& [groups, rows, columns] : {std::array{1, 1, 1},
                                                    {1, 1, 128},
                                                    {8, 16, 8},
                                                    {1, 128, 8},
                                                    {128, 16, 8},
                                                    {782, 16, 8},
                                                    {1, 12500, 8},
                                                    {12500, 1, 8},
                                                    {1, 50000, 2}})
            QTest::addRow("%d groups of %d by %d", groups, rows, columns) << groups << rows << columns;
    }

    void fitsAnyFleet()
    {
        QFETCH(int, groups);
        QFETCH(int, rows);
        QFETCH(int, columns);
        for (const auto& [size, ratio] :
             {std::pair{QSize(900, 490), 1.0}, {{1833, 1095}, 1.5}, {{2444, 1460}, 2.0}, {{300, 200}, 1.0}}) {
            HeatmapLayout layout(
                {std::vector(size_t(groups), HeatmapLayout::GroupShape{rows, columns}), size, ratio, 4});
            QVERIFY(layout.size().width() <= size.width() && layout.size().height() <= size.height());
            for (const int zoom : {0, 3, 99}) {
                layout.setZoom(zoom);
                for (const int row : {0, groups * rows / 2, groups * rows - 1}) {
                    const QRect rect = layout.rectOf({row, columns - 1});
                    QVERIFY(QRect({}, layout.size()).contains(rect));
                    QCOMPARE(layout.rectOf(layout.positionAt(rect.center()).value()), rect);
                }
            }
            QVERIFY(layout.style().numberFont > 0 && layout.style().nameFont > 0);
        }
    }

    void showsNumbersForAThousandDevicesInASmallWindow()
    {
        for (const auto& groups : {std::vector(8, HeatmapLayout::GroupShape{16, 8}), {{128, 8}}})
            QVERIFY(HeatmapLayout({groups, {900, 490}, 1, 4}).style().numberFont > 0);
    }

    void holdsStillWhenNodesLeaveAZoomedMap()
    {
        auto viewOf = [node = *nodeFrom(u"n"_s, healthyDcgm(8))](int first) mutable {
            std::vector<NodePointer> nodes;
            for (int number = first; number < 2000; ++number) {
                node.name = u"n%1"_s.arg(number);
                nodes.push_back(std::make_shared<Node>(node));
            }
            return FleetView::build(snapshotOf(nodes), {});
        };
        Selection selection;
        HeatmapCanvas map(selection);
        map.resize(900, 500);
        map.show();
        map.setView(viewOf(0));
        map.setZoom(8);
        const auto isInSight = [&map](int number) {
            return map.rectOf({u"n%1"_s.arg(number), 4}).intersects(QRectF(250, 230, 400, 40));
        };
        std::vector<int> before;
        for (int number = 0; number < 2000; ++number) {
            if (isInSight(number))
                before.push_back(number);
        }
        map.setView(viewOf(40));
        QVERIFY(std::ranges::any_of(before, isInSight));
    }

    void keepsRedAndAmberForFaults()
    {
        for (const Theme* theme : {&Theme::light(), &Theme::dark()}) {
            QVERIFY(std::ranges::none_of(theme->ramp, [](QRgb color) { return isRedOrAmber(color); }));
            const auto lightness = [&](QRgb color) { return theme == &Theme::dark() ? qGray(color) : -qGray(color); };
            QVERIFY(std::ranges::is_sorted(theme->ramp, {}, lightness));
        }
        const NodePointer faulty = nodeFrom(u"n"_s, dcgm({{0}, {1, {{"XID_ERRORS", 79}}}}));
        for (const Layer layer : allLayers) {
            const Picture picture(FleetView::build(snapshotOf({faulty}), {.layer = layer}), {600, 300});
            QCOMPARE(alarmingPixels(picture.cell(0, 0)), 0);
            QVERIFY(alarmingPixels(picture.cell(0, 1)) > 100);
        }
    }

    void drawsEachKindOfAbsenceDifferently()
    {
        const auto after = [](const std::function<void(NodeBench&)>& events) {
            NodeBench bench;
            bench.reply(dcgm({{0, {{"GPU_UTIL", 0}}}, {1}}));
            events(bench);
            return FleetView::build(snapshotOf({std::make_shared<Node>(bench.node())}), {.layer = Layer::Utilization});
        };
        const std::array views{
            after([](NodeBench&) {}),
            after([](NodeBench& bench) { bench.reply(dcgm({{0, {{"GPU_UTIL", qQNaN()}}}, {1}})); }),
            after([](NodeBench& bench) { bench.wait(1h); }),
            after([](NodeBench& bench) { bench.refuse(), bench.refuse(); }),
            after([](NodeBench& bench) { bench.reply({}), bench.reply({}); }),
        };
        for (const Theme* theme : {&Theme::light(), &Theme::dark()}) {
            for (const QSize size : {QSize(600, 300), QSize(24, 40), QSize(4, 2)}) {
                std::vector<QImage> cells;
                for (const ViewPointer& view : views) {
                    // Without the node's badge, which would cover a small cell.
                    auto bare = std::make_shared<FleetView>(*view);
                    bare->rows[0].ownHealth = Health::Ok;
                    const QImage cell = Picture(bare, size, *theme).cell(0, 0);
                    QVERIFY(std::ranges::find(cells, cell) == cells.end());
                    cells.push_back(cell);
                }
            }
        }
    }

    void showsTheWorstWhereDevicesShareAPixel()
    {
        const ViewPointer view = crowdWith(nodeFrom(u"n"_s, dcgm({{0, {{"GPU_TEMP", 85}}}})), 12500);
        const Picture picture(view, {200, 100});
        QVERIFY(picture.layout.style().fold > 1);
        QCOMPARE(picture.cell(6251, 0).pixel(0, 0), CellColors(Theme::dark(), view->layer, view->scale, 1).ofValue(85));
        QCOMPARE(alarmingPixels(picture.image), 0);
    }

    void makesOneFaultAmong100000DevicesStandOut()
    {
        const auto pictureWith = [](const NodePointer& odd) {
            return Picture(crowdWith(odd, 12500), {900, 490}).image;
        };
        const int critical = alarmingPixels(pictureWith(nodeFrom(u"n"_s, dcgm({{0, {{"XID_ERRORS", 79}}}}))));
        const int warning = alarmingPixels(pictureWith(nodeFrom(u"n"_s, dcgm({{0, {{"XID_ERRORS", 94}}}}))));
        QVERIFY(warning > 30 && critical > warning); // a triangle, and a disc
        QVERIFY(alarmingPixels(pictureWith(downNode(u"n"_s))) > 30);
    }
};

const Suite heatmapSuite = Suite::of<HeatmapTest>();

} // namespace rackglass::test

#include "heatmap_test.moc"
