#include "app/demo/simulation.h"

#include "models/core/text.h"

#include <array>
#include <cmath>
#include <numbers>

namespace rackglass::demo {
namespace {

constexpr int usualSize = 128;
/// A larger fleet has the same few faults again after this many nodes.
constexpr int faultPeriod = 2048;
constexpr int nodesPerJob = 4;

constexpr Hardware h100{ExporterKind::Dcgm, "NVIDIA H100 80GB HBM3", "550.127.08", 72, 700, 31, 69, 81559, 1980};
constexpr Hardware a100{ExporterKind::Dcgm, "NVIDIA A100-SXM4-80GB", "535.183.06", 58, 400, 29, 62, 81920, 1410};
constexpr Hardware h200{ExporterKind::NvidiaSmi, "NVIDIA H200", "570.133.20", 78, 700, 30, 66, 143771, 1980};
constexpr Hardware gaudi{ExporterKind::Gaudi, "", "1.21.0", 92, 600, 28, 58, 98304, 1650};
constexpr Hardware mi300x{ExporterKind::Amd, "AMD Instinct MI300X", "6.10.5", 135, 750, 39, 76, 196592, 2100};
constexpr std::array racks{&h100, &h100, &h100, &h100, &a100, &h200, &gaudi, &mi300x};

/// From 0 to 1.
double chance(quint64 a, quint64 b = 0, quint64 c = 0)
{
    return double(scramble(a, b, c) >> 11) * 0x1p-53;
}

struct Work
{
    int job = 0;
    double load = 0;
    double memory = 0;
};

/// Neighbouring nodes run one job after another: mostly training, with a dip at each checkpoint, and some serving.
Work workAt(int node, double seconds)
{
    const auto team = quint64(node / nodesPerJob);
    const double length = 420 + (600 * chance(team, 1));
    const double time = seconds + (length * (1 + chance(team, 2)));
    const auto turn = quint64(time / length);
    const double kind = chance(team, turn, 3);
    if (kind < 0.16)
        return {};

    Work work{.job = 80'000 + int(scramble(team, turn) % 20'000), .memory = 0.55 + (0.4 * chance(team, turn, 4))};
    if (kind < 0.38)
        work.load = 0.52 + (0.24 * std::sin((time / 70 * std::numbers::pi) + node));
    else
        work.load = std::fmod(time, 150) < 9 ? 0.3 : 0.9 + (0.08 * chance(team, turn, 5));
    return work;
}

} // namespace

quint64 scramble(quint64 a, quint64 b, quint64 c)
{
    quint64 state = 0;
    for (const quint64 part : {a, b, c, quint64(1)}) {
        state = (state + part + 1) * 0x9e3779b97f4a7c15;
        state ^= state >> 29;
    }
    return state;
}

Simulation::Simulation(int size, Kind kind)
    : m_size(size)
    , m_kind(kind)
    , m_rackSize(std::clamp(size / int(racks.size()), 1, usualSize / int(racks.size())))
{
}

QString Simulation::nameOf(int node) const
{
    return u"gpu-%1"_s.arg(node + 1, std::max(int(QString::number(m_size).size()), 3), 10, QChar(u'0'));
}

QString Simulation::rackOf(int node) const
{
    return u"r%1"_s.arg((node / std::max(m_rackSize, 4)) + 1, 2, 10, QChar(u'0'));
}

const Hardware& Simulation::hardwareOf(int node) const
{
    return m_kind == Kind::Plain ? h100 : *racks[size_t(node / m_rackSize) % racks.size()];
}

bool Simulation::plays(int node, int number) const
{
    return m_kind == Kind::Mixed && node % faultPeriod == (number - 1) * std::min(m_size, usualSize) / usualSize;
}

bool Simulation::isSliced(int node) const
{
    return &hardwareOf(node) == &a100 && (plays(node, 79) || plays(node, 80));
}

bool Simulation::isDown(int node, Duration elapsed) const
{
    return m_size >= 16 && plays(node, 90) && elapsed >= 20s;
}

DeviceSample Simulation::sample(int node, int device, Duration elapsed) const
{
    const Hardware& hardware = hardwareOf(node);
    const double seconds = toSeconds(elapsed);
    const auto card = quint64(node) * devicesPerNode + quint64(device);
    const auto noise = [&](quint64 channel) { return chance(card, quint64(seconds), channel) - 0.5; };
    const Work work = workAt(node, seconds);
    const double load = work.load > 0 ? std::min(work.load + (0.05 * noise(1)), 1.0) : 0;
    // Heat follows the load slowly.
    const double heat =
        (work.load + workAt(node, seconds - 8).load + workAt(node, seconds - 16).load + workAt(node, seconds - 24).load)
        / 4;

    DeviceSample sample{.job = work.job};
    sample.utilization = std::round(100 * load);
    sample.power = std::lerp(hardware.idlePower, hardware.powerLimit * 0.93, load) + (6 * noise(2));
    sample.temperature =
        std::round(std::lerp(hardware.idleTemperature, hardware.loadedTemperature, heat)
                   + ((2 + (7 * heat)) * (chance(card, 6) - 0.5)) + (2 * chance(quint64(node), 7)) + noise(3));
    sample.memoryTemperature = sample.temperature + std::round(2 + (5 * heat));
    sample.memoryUsedMib = std::round(hardware.memoryMib * work.memory);
    sample.clockMhz = load > 0 ? hardware.clockMhz : 345;
    addFaults(sample, node, device, elapsed);
    return sample;
}

void Simulation::addFaults(DeviceSample& sample, int node, int device, Duration elapsed) const
{
    const auto is = [&](int number, int index) { return device == index && plays(node, number); };
    if (is(21, 3)) { // falls off the bus, and is then no longer listed
        sample.xid = elapsed >= 8s ? 79 : 0;
        sample.pcieReplays = std::round(std::pow(std::min(toSeconds(elapsed), 8.0), 2) * 2.7);
        sample.isPresent = elapsed < 45s;
    } else if (is(37, 6)) { // loses its cooling
        const double progress = std::clamp(toSeconds(elapsed) / 35, 0.0, 1.0);
        sample.temperature = std::round(std::lerp(sample.temperature, 88, 0.5 + (progress / 2)));
    } else if (is(71, 1)) {
        sample.remappedRows = 9;
        sample.hasRemapFailed = true;
    } else if (is(103, 5)) {
        sample.remappedRows = 1;
        sample.isRemapPending = true;
    } else if (is(12, 2)) {
        sample.remappedRows = 2;
    } else if (is(54, 0)) {
        sample.xid = 13;
    }
}

} // namespace rackglass::demo
