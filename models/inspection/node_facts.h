#pragma once

#include "models/fleet/node.h"
#include "models/inspection/cuda_table.h"
#include "models/remote/command.h"
#include "models/telemetry/slurm_node.h"

namespace rackglass {

/// What is installed on a node. Text is printable, and empty where the thing is absent.
struct SystemFacts
{
    struct Program
    {
        QString path;
        Version version;
    };

    /// On the PCI bus, with or without a driver.
    struct Accelerator
    {
        Vendor vendor{};
        int id = 0;
    };

    /// From resources/remote/slurm.sh and system.sh.
    static SystemFacts of(const RemoteOutcome& outcome);

    QString os;
    /// "ubuntu debian".
    QString osFamily;
    /// "ubuntu", "24.04" and "noble".
    QString osId;
    QString osVersion;
    QString osCodename;
    QString kernel;
    /// The first is the one that a build would use.
    std::vector<Program> toolkits;
    Version gcc;
    std::vector<Program> compilers;
    /// Each with its version.
    QStringList runtimes;
    QStringList dockerRuntimes;
    QString dockerProblem;
    QStringList hooks;
    /// By id.
    QHash<QString, QString> containers;
    QString fabricManager;
    bool fabricManagerRuns = false;
    bool hasNvswitch = false;
    /// A whole HGX B200 or B300, whose switches are not on the PCI bus.
    bool hasNvlink5 = false;
    std::vector<Accelerator> accelerators;
    /// Its vendor's driver holds one of them.
    bool hasBoundDriver = false;
    std::vector<Host::Disk> disks;
    /// None without scontrol.
    std::optional<Result<SlurmNode>> slurm;
};

std::optional<Result<SlurmNode>> slurmIn(const RemoteOutcome& outcome);

struct DeviceProcess
{
    qint64 pid = 0;
    QString name;
    QString user;
    /// Its name, its pod or its id.
    QString container;
    QString slurmJob;
    std::optional<double> memoryMib;
};

/// What only the vendors' tools know.
struct DeviceFacts
{
    struct Board
    {
        /// Judged, as by one poll.
        Device device;
        QString capability;
        std::optional<int> moduleId;
        /// None if they could not be listed.
        std::optional<std::vector<DeviceProcess>> processes;
    };

    /// Of the first device of that vendor, or of any.
    QString driver(std::optional<Vendor> vendor = {}) const;
    /// By the driver, or else by the tool.
    Version gaudiRelease() const;

    std::vector<Board> boards;
    std::vector<Fault> faults;
    /// Why there are no boards, or why this is not all.
    QString error;
    /// A tool is there, but it fails or hangs.
    bool isDriverBroken = false;
    /// The newest that the driver runs.
    Version cuda;
    QString gaudiSoftware;
    QString dcgm;
    /// What `dcgmi discovery` found, or why it found nothing.
    QString dcgmDiscovery;
};

/// By the driver, or else by the bus.
std::optional<Vendor> vendorOf(const SystemFacts& system, const DeviceFacts& devices);

} // namespace rackglass
