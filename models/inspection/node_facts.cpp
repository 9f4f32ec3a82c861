#include "models/inspection/node_facts.h"

#include "models/core/text.h"

namespace rackglass {
namespace {

QString captured(const QString& text, QStringView pattern)
{
    return printable(QRegularExpression(pattern.toString()).match(text).captured(1).trimmed());
}

QStringList linesOf(const QString& text)
{
    QStringList lines;
    for (const QString& line : text.split(u'\n', Qt::SkipEmptyParts))
        lines << printable(line.trimmed());
    return lines;
}

std::vector<SystemFacts::Program> programsIn(const QStringList& sections, QStringView versionPattern)
{
    std::vector<SystemFacts::Program> programs;
    for (const QString& text : sections) {
        const SystemFacts::Program program{printable(text.section(u'\n', 0, 0)),
                                           Version::fromString(captured(text, versionPattern))};
        if (!program.version.isNull() && !std::ranges::contains(programs, program.path, &SystemFacts::Program::path))
            programs.push_back(program);
    }
    return programs;
}

std::vector<Host::Disk> disksIn(const QString& text)
{
    static const QRegularExpression row(uR"( \d+ +\d+ +(\d+) +(\d+)% +(/.*))"_s);
    std::vector<Host::Disk> disks;
    for (const QRegularExpressionMatch& each : row.globalMatch(text)) {
        const Host::Disk disk{printable(each.captured(3)), each.captured(2).toDouble(),
                              each.captured(1).toDouble() / 1024};
        if (!std::ranges::contains(disks, disk.mountPoint, &Host::Disk::mountPoint))
            disks.push_back(disk);
    }
    return disks;
}

} // namespace

std::optional<Result<SlurmNode>> slurmIn(const RemoteOutcome& outcome)
{
    const QStringList answers = outcome.sections(u"slurm"_s);
    return answers.isEmpty() ? std::nullopt : std::optional(SlurmNode::parse(answers.front()));
}

SystemFacts SystemFacts::of(const RemoteOutcome& outcome)
{
    const auto os = [release = outcome.section(u"os"_s)](const QString& key) {
        return captured(release, uR"((?m)^%1=["']?([^"'\n]*))"_s.arg(key));
    };
    SystemFacts facts{.os = os(u"PRETTY_NAME"_s),
                      .osFamily = os(u"ID"_s) + u' ' + os(u"ID_LIKE"_s),
                      .osId = os(u"ID"_s),
                      .osVersion = os(u"VERSION_ID"_s),
                      .osCodename = os(u"VERSION_CODENAME"_s),
                      .kernel = printable(outcome.section(u"kernel"_s)),
                      .toolkits = programsIn(outcome.sections(u"toolkit"_s), uR"(release (\d+\.\d+))"),
                      .gcc = Version::fromString(outcome.section(u"gcc"_s)),
                      .compilers = programsIn(outcome.sections(u"compiler"_s), uR"(\n(\d[\d.]*))"),
                      .hooks = linesOf(outcome.section(u"hooks"_s)),
                      .fabricManager = captured(outcome.section(u"fabric-manager"_s), uR"((\d+\.[\d.]+))"),
                      .fabricManagerRuns = !outcome.sections(u"fabric-manager-runs"_s).isEmpty(),
                      .hasNvswitch = !outcome.sections(u"nvswitch"_s).isEmpty()
                                     || outcome.section(u"pci"_s).contains(
                                         QRegularExpression(u"PCI_CLASS=68000 PCI_ID=10DE:(1AC2|1AF1|22A3)"_s)),
                      .disks = disksIn(outcome.section(u"disks"_s)),
                      .slurm = slurmIn(outcome)};
    for (const QString& line : outcome.section(u"pci"_s).split(u'\n')) {
        static const QRegularExpression device(uR"(PCI_CLASS=(\w+) PCI_ID=(\w+):(\w+))"_s);
        const auto match = device.match(line);
        const bool isGpu = match.captured(2) == u"10DE" && match.captured(1).startsWith(u"30");
        if ((isGpu || match.captured(2) == u"1DA3") && !line.contains(u"DRIVER=vfio"))
            facts.accelerators.push_back(
                {isGpu ? Vendor::Nvidia : Vendor::Intel, match.captured(3).toInt(nullptr, 16)});
        facts.hasBoundDriver |= line.contains(u"DRIVER=nvidia ") || line.contains(u"DRIVER=habanalabs ");
    }
    // It is a ConnectX. A virtual machine whose host runs the fabric has at most their virtual functions.
    const bool hasBridge = outcome.section(u"pci"_s).contains(QRegularExpression(u"PCI_ID=15B3:(?!101E)"_s));
    const auto isOfHgxBlackwell = [](const Accelerator& each) { return each.id == 0x2901 || each.id == 0x3182; };
    facts.hasNvlink5 = std::ranges::count_if(facts.accelerators, isOfHgxBlackwell) == 8 && hasBridge;
    facts.hasNvswitch |= facts.hasNvlink5;
    for (const QString& text : outcome.sections(u"runtime"_s))
        facts.runtimes << (linesOf(text).value(0) + u' ' + captured(text, uR"((\d+\.\d[\d.]*))")).trimmed();
    for (const QString& text : outcome.sections(u"docker"_s)) {
        facts.dockerRuntimes = captured(text, u"runtimes:(.*)").split(u' ', Qt::SkipEmptyParts);
        if (facts.dockerRuntimes.isEmpty())
            facts.dockerProblem =
                text.contains(u"permission denied") ? u"this user may not use it"_s : u"its daemon does not answer"_s;
    }
    for (const QString& line : linesOf(outcome.section(u"containers"_s)))
        facts.containers.insert(line.section(u' ', 0, 0), line.section(u' ', 1));
    return facts;
}

QString DeviceFacts::driver(std::optional<Vendor> vendor) const
{
    for (const Board& board : boards) {
        if (const Card& card = *board.device.card;
            vendor.value_or(card.vendor) == card.vendor && !card.driver.isEmpty())
            return card.driver;
    }
    return {};
}

Version DeviceFacts::gaudiRelease() const
{
    const Version release = Version::fromString(driver(Vendor::Intel));
    return release.isNull() ? Version::fromString(gaudiSoftware) : release;
}

std::optional<Vendor> vendorOf(const SystemFacts& system, const DeviceFacts& devices)
{
    if (!devices.boards.empty())
        return devices.boards.front().device.card->vendor;
    return system.accelerators.empty() ? std::nullopt : std::optional(system.accelerators.front().vendor);
}

} // namespace rackglass
