#pragma once

#include "models/fleet/node.h"

namespace rackglass {

/// From best to worst. What was not tested ranks below a warning, so that nobody accepts it as "only a warning".
enum class Grade : quint8 { Pass, Warning, NotTested, SetupProblem, HardwareFault };

template <>
struct Names<Grade>
{
    static constexpr std::array values{"pass", "warning", "not_tested", "setup_problem", "hardware_fault"};
};

enum class Level : quint8 { Quick, Standard, Burn };

template <>
struct Names<Level>
{
    static constexpr std::array values{"quick", "standard", "burn"};
};

enum class Tool : quint8 { Probe, Dcgm, Qual };

template <>
struct Names<Tool>
{
    static constexpr std::array values{"probe", "dcgm", "hl_qual"};
};

struct DiagnosisPlan
{
    Duration loadTime() const { return level == Level::Quick ? 3s : level == Level::Standard ? 35s : burnTime; }

    Level level{};
    /// None for the probe on NVIDIA's devices, and hl_qual on Gaudi.
    std::optional<Tool> tool;
    Duration burnTime = 10min;
    int burningNodesPerRack = 2;
    /// Also those that somebody is using or has been given.
    bool takesBusy = false;
    /// Without progress, before the probe says that a device hangs.
    Duration patience = 30s;
};

namespace checks {
/// The run as a whole.
inline constexpr QStringView run = u"Run";
inline constexpr QStringView setup = u"Setup";
inline constexpr QStringView memory = u"Memory";
inline constexpr QStringView compute = u"Compute";
inline constexpr QStringView copies = u"Memory speed";
inline constexpr QStringView hostLink = u"Host link";
inline constexpr QStringView stress = u"Full load";
inline constexpr QStringView peers = u"Peer links";
/// Made only where it fails.
inline constexpr QStringView presence = u"Presence";
} // namespace checks

/// One test, or one comparison.
struct Check
{
    QString name;
    Grade grade{};
    QString text;
    /// That it could not be made does not keep a device from passing.
    bool isOptional = false;
};

/// A speed or an amount, of which more is better.
struct Figure
{
    QString name;
    double value = 0;
    std::optional<double> peak;
    /// The median of the node's others of that model.
    std::optional<double> siblings;
    /// Of the same card, when it was last measured.
    std::optional<double> earlier;
};

/// Copies from one device to another.
struct PeerCopy
{
    /// Its index.
    int to = 0;
    std::optional<double> gbps;
    std::optional<double> peak;
    /// Pairs with the same way should be as fast as each other, unless it is "pcie".
    QString way;
    Grade grade{};
    QString text;
};

struct LoadSample
{
    Time time;
    double celsius = 0;
    std::optional<double> watts;
    std::optional<double> clockMhz;
    std::optional<Throttle> throttle;
};

struct DeviceDiagnosis
{
    /// In place of any of that name.
    void set(Check check);
    const Check* check(QStringView name) const;
    const Figure* figure(QStringView name) const;
    /// The same card as that node has it now, when its index may be another. Null if it is not there.
    const Device* deviceIn(const Node& node) const;

    int index = 0;
    QString uuid;
    /// As in Card.
    QString identity;
    QString model;
    QString pciAddress;
    /// It was handed to the tool.
    bool isTaken = false;
    /// Somebody else had it, so its speeds say nothing.
    bool isShared = false;
    /// The test that is under way.
    QString activity;
    std::vector<Check> checks;
    std::vector<Figure> figures;
    std::vector<PeerCopy> peers;
    std::vector<LoadSample> samples;
    std::optional<double> slowdownCelsius;
    std::optional<double> limitWatts;
};

/// What one run found on one node, as far as it has come.
struct NodeDiagnosis
{
    /// The check that keeps it from passing, if one does.
    const Check* troubleOf(const DeviceDiagnosis& device) const;
    Grade gradeOf(const DeviceDiagnosis& device) const;
    Grade grade() const;
    /// The grade, and what decides it.
    Check verdictOn(const DeviceDiagnosis& device) const;
    Check verdict() const;
    DeviceDiagnosis* deviceWith(const QString& uuid);

    /// When the run was asked for, which all its nodes have in common.
    Time run;
    QString node;
    Level level{};
    Tool tool{};
    /// Of full load, as planned; for a vendor's tool, that of the probe at the same level.
    qint64 loadSeconds = 0;
    /// No device of the node was left out.
    bool isWhole = false;
    QString driver;
    std::optional<Time> beganAt;
    std::optional<Time> endedAt;
    /// What it is doing or waiting for. Empty once it has ended, and in a stored one.
    QString stage;
    /// What cannot be put down to one device. Any that is worse than a warning keeps all from passing.
    std::vector<Check> checks;
    std::vector<DeviceDiagnosis> devices;
};

/// What a device has to pass for a finding to be over.
struct Retest
{
    /// That found it.
    Time run;
    Tool tool{};
    QString check;
    qint64 loadSeconds = 0;
    /// The devices that it was copying to.
    std::vector<int> partners;
};

/// "Hardware fault".
QString inWords(Grade grade);
/// "dcgmi diag".
QString inWords(Tool tool);
/// "Memory: Bit 5 at offset…".
QString inWords(const Check& verdict);
Health healthWith(Grade grade);

} // namespace rackglass
