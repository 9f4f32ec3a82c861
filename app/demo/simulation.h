#pragma once

#include "models/core/clock.h"

#include <QString>

#include <optional>

namespace rackglass::demo {

inline constexpr int devicesPerNode = 8;

enum class ExporterKind : quint8 { Dcgm, NvidiaSmi, Gaudi, Amd };

struct Hardware
{
    ExporterKind exporter{};
    const char* model = "";
    const char* driver = "";
    double idlePower = 0;
    double powerLimit = 0;
    double idleTemperature = 0;
    double loadedTemperature = 0;
    double memoryMib = 0;
    double clockMhz = 0;
};

struct DeviceSample
{
    bool isPresent = true;
    double temperature = 0;
    double memoryTemperature = 0;
    double power = 0;
    double utilization = 0;
    double memoryUsedMib = 0;
    double clockMhz = 0;
    /// 0 while idle.
    int job = 0;
    int xid = 0;
    int remappedRows = 0;
    double pcieReplays = 0;
    bool isRemapPending = false;
    bool hasRemapFailed = false;
};

/// An invented fleet. Everything follows from the node, the device and the time, so it needs no state.
class Simulation
{
public:
    enum class Kind : quint8 {
        /// Three vendors, four exporters, and faults that unfold.
        Mixed,
        /// The same without the faults.
        Healthy,
        /// Healthy dcgm-exporters with 200 series each.
        Plain,
    };

    Simulation(int size, Kind kind);

    int size() const { return m_size; }
    Kind kind() const { return m_kind; }
    QString nameOf(int node) const;
    QString rackOf(int node) const;
    const Hardware& hardwareOf(int node) const;
    /// Whether its devices are split into MIG slices.
    bool isSliced(int node) const;
    bool isDown(int node, Duration elapsed) const;
    DeviceSample sample(int node, int device, Duration elapsed) const;

private:
    /// Whether this node plays the part that the node of that number has among 128.
    bool plays(int node, int number) const;
    void addFaults(DeviceSample& sample, int node, int device, Duration elapsed) const;

    int m_size;
    Kind m_kind;
    int m_rackSize;
};

/// A fixed scramble of its arguments.
quint64 scramble(quint64 a, quint64 b = 0, quint64 c = 0);

} // namespace rackglass::demo
