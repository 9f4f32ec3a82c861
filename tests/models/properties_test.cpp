#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

namespace rackglass::test {

namespace {

QByteArray mutated(QByteArray text, const QByteArrayList& seeds, QRandomGenerator& random)
{
    static const QByteArrayList pieces =
        "\n|\r|\t| |\"|\\|'|,|;|:|=|#|[|]|{|}|-|*|&|0|-1|99999999999999999999|1e999|NaN|\x1b|\xff|\xc2\x85"_ba.split(
            '|');
    const auto upTo = [&random](qsizetype count) { return qsizetype(random.bounded(qint64(count) + 1)); };
    for (qsizetype edits = 1 + upTo(3); edits > 0; --edits) {
        const QByteArray& other = seeds[upTo(seeds.size() - 1)];
        const qsizetype place = upTo(text.size());
        const qsizetype length = std::min(upTo(4), text.size() - place);
        text.replace(place, length,
                     upTo(2) > 0 ? pieces[upTo(pieces.size() - 1)] : other.mid(upTo(other.size()), upTo(60)));
    }
    return text;
}

} // namespace

/// The fuzzers' properties, on the same few thousand inputs in every run.
class PropertiesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void holdForMutatedInput_data()
    {
        QTest::addColumn<int>("place");
        for (int place = 0; const FuzzTarget& target : fuzzTargets())
            QTest::newRow(target.name) << place++;
    }
    void holdForMutatedInput()
    {
        QFETCH(int, place);
        const FuzzTarget& target = fuzzTargets()[size_t(place)];
        QRandomGenerator random(1);
        for (int round = 0; round < 1000; ++round) {
            const QByteArray input = mutated(target.seeds[round % target.seeds.size()], target.seeds, random);
            const QString broken = target.check(input);
            QVERIFY2(broken.isEmpty(),
                     qPrintable(broken + ": " + QString::fromLatin1(input.toPercentEncoding(" []{}=:,"))));
        }
    }
};

const Suite propertiesSuite = Suite::of<PropertiesTest>();

} // namespace rackglass::test

#include "properties_test.moc"
