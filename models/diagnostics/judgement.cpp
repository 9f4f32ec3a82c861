#include "models/diagnostics/judgement.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {
namespace {

/// The least share of its peak and of its siblings' median that a sound device reaches.
struct Floor
{
    QStringView figure;
    QStringView check;
    QStringView words;
    double ofPeak;
    double ofSiblings;
};

// A sound device can be behind a switch of the generation before, which halves its link and cannot always be seen. The
// host's side differs from slot to slot too, and under a power cap so does the silicon.
constexpr auto floors = std::to_array<Floor>({
    {u"copy_gbps", checks::copies, u"%1 GB/s within its memory", 0.6, 0.9},
    {u"to_device_gbps", checks::hostLink, u"%1 GB/s from the host", 0.33, 0.7},
    {u"to_host_gbps", checks::hostLink, u"%1 GB/s to the host", 0.33, 0.7},
    {u"sustained_tflops", checks::stress, u"%1 TFLOP/s under load", 0, 0.85},
});
constexpr double peerOfPeak = 0.6;
constexpr double peerOfSiblings = 0.8;
constexpr size_t mostSamples = 120;

/// None of fewer than two, which would not say who is the odd one.
std::optional<double> medianOf(std::vector<double> values)
{
    std::ranges::sort(values);
    return values.size() < 2 ? std::nullopt
                             : std::optional(std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]));
}

/// Empty if it is not too slow.
QString shortfall(double value, std::optional<double> peak, double ofPeak, std::optional<double> siblings,
                  double ofSiblings)
{
    if (peak && value < ofPeak * *peak)
        return u"%1 of its peak of %2"_s.arg(format::percent(100 * value / *peak), format::number(*peak));
    if (siblings && value < ofSiblings * *siblings)
        return u"%1 of its siblings' %2"_s.arg(format::percent(100 * value / *siblings), format::number(*siblings));
    return {};
}

void warn(DeviceDiagnosis& device, QStringView name, const QString& text)
{
    if (const Check* check = device.check(name); check && check->grade == Grade::Pass)
        device.set({name.toString(), Grade::Warning, text + u". "_s + check->text});
}

void addComparisons(Figure& figure, const DeviceDiagnosis& device, const NodeDiagnosis& diagnosis,
                    std::span<const NodeDiagnosis> earlier)
{
    std::vector<double> others;
    for (const DeviceDiagnosis& sibling : diagnosis.devices) {
        if (&sibling != &device && sibling.model == device.model && sibling.limitWatts == device.limitWatts
            && !sibling.isShared && sibling.figure(figure.name))
            others.push_back(sibling.figure(figure.name)->value);
    }
    figure.siblings = medianOf(others);
    for (const NodeDiagnosis& past : earlier) {
        for (const DeviceDiagnosis& then : past.devices) {
            if (!figure.earlier && past.run < diagnosis.run && !device.identity.isEmpty()
                && then.identity == device.identity && !then.isShared && then.figure(figure.name))
                figure.earlier = then.figure(figure.name)->value;
        }
    }
}

void judgeThrottling(DeviceDiagnosis& device)
{
    const auto isHeldBack = [](const LoadSample& sample) { return sample.throttle > Throttle::PowerCap; };
    // A change of power state shows as a moment's slowdown.
    const auto count = std::ranges::count_if(device.samples, isHeldBack);
    if (count < 3)
        return;
    const auto worst = std::ranges::max(device.samples, {}, &LoadSample::throttle).throttle;
    const QString cause = worst == Throttle::PowerBrake ? u"by the power brake"_s
                          : worst == Throttle::Hardware ? u"by the hardware"_s
                                                        : u"for heat"_s;
    warn(device, checks::stress,
         u"Its clocks were held down %1, %2 of the time"_s.arg(
             cause, format::percent(100.0 * double(count) / double(device.samples.size()))));
}

/// One that draws its limit has a reason to be slow.
void judgeClock(DeviceDiagnosis& device)
{
    const Figure* clock = device.figure(u"clock_mhz");
    const Figure* power = device.figure(u"power_w");
    if (clock && power && clock->peak > 2 * clock->value && power->peak > power->value / 0.7)
        warn(device, checks::stress,
             u"Its clock stayed at %1 of %2 MHz, well under its power limit"_s.arg(format::number(clock->value),
                                                                                   format::number(*clock->peak)));
}

void judgeNvlinks(DeviceDiagnosis& device, size_t deviceCount)
{
    // Of three cards, two may be bridged.
    const Figure* links = device.figure(u"nvlinks");
    if (links && links->siblings > links->value && (links->value > 0 || deviceCount > 3))
        warn(device, checks::peers,
             u"Only %1 of its NVLinks are up, and %2 of its siblings'"_s.arg(format::number(links->value),
                                                                             format::number(*links->siblings)));
}

void gradePairs(NodeDiagnosis& diagnosis)
{
    QHash<QString, std::vector<double>> byWay;
    QSet<int> shared;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        shared.unite(device.isShared ? QSet{device.index} : QSet<int>());
        for (const PeerCopy& copy : device.peers) {
            if (copy.gbps && copy.way != u"pcie")
                byWay[copy.way].push_back(*copy.gbps);
        }
    }
    // One slow device of four is in half of the pairs, so the faster half sets the mark.
    QHash<QString, std::optional<double>> marks;
    for (const auto [way, speeds] : byWay.asKeyValueRange()) {
        std::ranges::sort(speeds, std::greater());
        speeds.resize(speeds.size() / 2);
        marks.insert(way, medianOf(speeds));
    }
    for (DeviceDiagnosis& device : diagnosis.devices) {
        for (PeerCopy& copy : device.peers) {
            if (!copy.gbps || device.isShared || shared.contains(copy.to))
                continue;
            if (const QString slow =
                    shortfall(*copy.gbps, copy.peak, peerOfPeak, marks.value(copy.way), peerOfSiblings);
                !slow.isEmpty()) {
                copy.grade = Grade::Warning;
                copy.text = u"Only %1 GB/s, %2"_s.arg(format::number(*copy.gbps), slow);
            }
        }
    }
}

Check countersOf(const Device& before, const Device& after)
{
    const QString name = u"ECC counters"_s;
    struct Counter
    {
        Metric metric;
        Grade grade;
        QStringView noun;
    };
    static constexpr auto counters = std::to_array<Counter>({
        {Metric::EccUncorrected, Grade::HardwareFault, u"new uncorrectable error"},
        {Metric::EccUncorrectedLifetime, Grade::HardwareFault, u"new uncorrectable error"},
        {Metric::RemappedUncorrectable, Grade::HardwareFault, u"newly remapped row"},
        {Metric::RetiredUncorrectable, Grade::HardwareFault, u"newly retired page"},
        {Metric::RemappedCorrectable, Grade::Warning, u"newly remapped row"},
        {Metric::RetiredCorrectable, Grade::Warning, u"newly retired page"},
        {Metric::EccCorrected, Grade::Warning, u"new corrected error"},
    });
    if (after.reading(Metric::RemapFailure) > 0)
        return {name, Grade::HardwareFault, u"A row remap has failed"_s, true};
    bool isCounted = false;
    for (const auto& [metric, grade, noun] : counters) {
        const auto was = before.reading(metric);
        const auto is = after.reading(metric);
        isCounted |= was && is;
        if (was && !is)
            return {name, Grade::NotTested, u"They could be read before the test, but not after it"_s};
        if (was && is > was)
            return {name, grade, format::count(qsizetype(*is - *was), noun) + u" during the test"_s, true};
    }
    if (after.reading(Metric::RemapPending) > 0 || after.reading(Metric::RetirementPending) > 0)
        return {name, Grade::Warning, u"Bad memory is still in use until it is reset"_s, true};
    return {name, isCounted ? Grade::Pass : Grade::NotTested,
            isCounted ? u"No new errors"_s : u"It has none, or ECC is off"_s, true};
}

} // namespace

void judgeSpeeds(NodeDiagnosis& diagnosis, std::span<const NodeDiagnosis> earlier)
{
    for (DeviceDiagnosis& device : diagnosis.devices) {
        for (Figure& figure : device.figures)
            addComparisons(figure, device, diagnosis, earlier);
        judgeThrottling(device);
        judgeClock(device);
        judgeNvlinks(device, diagnosis.devices.size());
        for (const Floor& floor : floors) {
            const Figure* figure = device.isShared ? nullptr : device.figure(floor.figure);
            const QString slow =
                figure ? shortfall(figure->value, figure->peak, floor.ofPeak, figure->siblings, floor.ofSiblings)
                       : QString();
            if (!slow.isEmpty())
                warn(device, floor.check, u"Only %1, %2"_s.arg(floor.words.arg(format::number(figure->value)), slow));
        }
    }
}

void judgePeers(NodeDiagnosis& diagnosis)
{
    gradePairs(diagnosis);
    std::map<std::pair<int, Grade>, int> involved;
    for (DeviceDiagnosis& device : diagnosis.devices) {
        for (const PeerCopy& copy : device.peers) {
            ++involved[{device.index, copy.grade}];
            ++involved[{copy.to, copy.grade}];
        }
        // The probe can only blame the sender.
        if (const Check* own = device.check(checks::peers); own && own->text.startsWith(u"Wrong data at"))
            device.set({checks::peers.toString(), Grade::Pass,
                        u"The only copies that went wrong are put down to another device"_s});
    }
    for (const DeviceDiagnosis& from : diagnosis.devices) {
        for (const PeerCopy& copy : from.peers) {
            const int most = std::max(involved[{from.index, copy.grade}], involved[{copy.to, copy.grade}]);
            for (DeviceDiagnosis& device : diagnosis.devices) {
                const Check* known = device.check(checks::peers);
                const bool isBlamed = (device.index == from.index || device.index == copy.to)
                                      && involved[{device.index, copy.grade}] == most;
                if (isBlamed && copy.grade > (known ? known->grade : Grade::Pass))
                    device.set({checks::peers.toString(), copy.grade,
                                u"From #%1 to #%2: %3"_s.arg(QString::number(from.index), QString::number(copy.to),
                                                             copy.text)});
            }
        }
    }
}

void compareCounters(NodeDiagnosis& diagnosis, const DeviceFacts& before, const DeviceFacts& after)
{
    for (DeviceDiagnosis& device : diagnosis.devices) {
        const auto find = [&device](const DeviceFacts& facts) -> const Device* {
            const auto found =
                std::ranges::find(facts.boards, pciDevice(device.pciAddress), [](const DeviceFacts::Board& each) {
                    return pciDevice(each.device.card->pciAddress);
                });
            return found == facts.boards.end() ? nullptr : &found->device;
        };
        const Device* was = find(before);
        const Device* is = find(after);
        if (!device.isTaken || !was)
            continue;
        const auto health = is ? is->reading(Metric::VendorHealth) : std::nullopt;
        if (is && !is->isLost)
            device.set(countersOf(*was, *is));
        if (health > 0)
            device.set({checks::presence.toString(), *health > 1 ? Grade::HardwareFault : Grade::Warning,
                        u"The driver says that it needs a reset or a repair"_s});
        else if (is ? is->isLost : after.error.isEmpty())
            device.set({checks::presence.toString(), Grade::HardwareFault, u"The driver has lost it"_s});
        else if (!is)
            device.set(
                {checks::presence.toString(), Grade::NotTested, u"It cannot be read any more: "_s + after.error});
    }
}

void compareLog(NodeDiagnosis& diagnosis, const KernelLog& log, LogCursor cursor)
{
    const QString name = u"Kernel log"_s;
    std::vector<LogEntry> entries = log.burstsAfter(cursor);
    std::ranges::stable_sort(entries, std::greater(), [](const LogEntry& entry) { return entry.fault.severity; });
    const auto gradeOf = [](const LogEntry& entry) {
        return entry.fault.severity == Severity::Critical ? Grade::HardwareFault : Grade::Warning;
    };
    for (DeviceDiagnosis& device : diagnosis.devices) {
        // What is as a rule an application's doing counts too, since the only application was the test. Ending that
        // from outside leaves such lines as well.
        const bool isSpared = device.isShared || !diagnosis.checks.empty();
        const auto entry = std::ranges::find_if(entries, [&](const LogEntry& each) {
            const bool isItsOwn = each.index ? each.index == device.index : each.pci == pciDevice(device.pciAddress);
            return isItsOwn
                   && (each.fault.severity > Severity::Notice || (each.fault.kind == FaultKind::Xid && !isSpared));
        });
        if (device.isTaken)
            device.set(log.source.isEmpty()
                           ? Check{name, Grade::NotTested, u"It cannot be read: "_s + log.problem, true}
                       : entry != entries.end() ? Check{name, gradeOf(*entry), entry->fault.summary, true}
                       : log.isPartial
                           ? Check{name, Grade::NotTested, u"A storm of lines kept it from being read whole"_s, true}
                           : Check{name, Grade::Pass, u"Nothing new about it"_s, true});
    }
    const auto ofSwitch =
        std::ranges::find(entries, FaultKind::Sxid, [](const LogEntry& entry) { return entry.fault.kind; });
    if (ofSwitch != entries.end() && ofSwitch->fault.severity > Severity::Notice)
        diagnosis.checks.push_back({name, gradeOf(*ofSwitch), ofSwitch->fault.summary});
}

void thinSamples(NodeDiagnosis& diagnosis)
{
    for (DeviceDiagnosis& device : diagnosis.devices) {
        const size_t step = (device.samples.size() / mostSamples) + 1;
        std::vector<LoadSample> kept;
        for (size_t i = 0; i < device.samples.size(); ++i) {
            const LoadSample& sample = device.samples[i];
            LoadSample& worst = i % step == 0 ? kept.emplace_back(sample) : kept.back();
            worst = {worst.time, std::max(worst.celsius, sample.celsius), std::max(worst.watts, sample.watts),
                     std::min(worst.clockMhz, sample.clockMhz), std::max(worst.throttle, sample.throttle)};
        }
        device.samples = std::move(kept);
    }
}

} // namespace rackglass
