#include "models/inspection/readiness.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inspection/cuda_advice.h"

namespace rackglass {
namespace {

using enum Readiness::Level;
using Toolkit = CudaTable::Toolkit;

class CudaCase
{
public:
    CudaCase(const SystemFacts& system, const DeviceFacts& devices, const CudaTable& table, Readiness& result)
        : m_system(system)
        , m_devices(devices)
        , m_table(table)
        , m_result(result)
        , m_driver(devices.driver(Vendor::Nvidia))
        , m_ceiling(devices.cuda)
    {
        for (const DeviceFacts::Board& board : devices.boards) {
            if (board.device.card->vendor == Vendor::Nvidia && !board.device.isLost)
                m_models.insert(board.capability, board.device.card->model);
        }
    }

    void judge()
    {
        if (m_models.isEmpty()) {
            if (m_devices.boards.empty() && !m_devices.isDriverBroken && !m_system.hasBoundDriver
                && vendorOf(m_system, m_devices) == Vendor::Nvidia)
                adviseToolkit(m_system, m_devices, m_table, m_result);
            return;
        }
        if (m_system.toolkits.empty()) {
            judgeGpus(std::nullopt);
            add(Ready, u"Toolkit", u"None is installed. Containers and Python wheels bring their own"_s);
            if (m_result.level() == NotReady)
                adviseToolkit(m_system, m_devices, m_table, m_result);
            return;
        }
        const Version cuda = m_system.toolkits.front().version;
        judgeGpus(cuda);
        judgeDriver(cuda);
        const bool toolkitFits = m_result.level() < Doubtful;
        const Toolkit* toolkit = m_table.toolkit(cuda);
        judgeCompiler(cuda, toolkit);
        if (!toolkitFits)
            adviseToolkit(m_system, m_devices, m_table, m_result);
        else if (const auto stack = CudaStack::choose(m_system, m_devices, m_table, {.toolkit = cuda}))
            adviseCompiler(m_system, *stack, m_result);
    }

private:
    void add(Readiness::Level level, QStringView subject, const QString& text)
    {
        m_result.checks.push_back({level, subject.toString(), text});
    }

    /// Against the toolkit, or without one against the newest that the driver runs.
    void judgeGpus(const std::optional<Version>& cuda)
    {
        for (const auto [version, model] : m_models.asKeyValueRange()) {
            const CudaTable::Capability* capability = m_table.capability(version);
            if (!capability) {
                add(Unknown, u"GPU", u"The compute capability of %1 is not in the table"_s.arg(model));
                continue;
            }
            const QString range = capability->last.isNull() ? u" or newer"_s : u" to "_s + capability->last.toString();
            const QString needs = u"%1 (%2) needs CUDA %3%4"_s.arg(model, version, capability->first.toString(), range);
            if (cuda ? capability->isServedBy(*cuda) : m_ceiling >= capability->first)
                add(Ready, u"GPU", needs);
            else
                add(NotReady, u"GPU",
                    needs
                        + (cuda ? u", not "_s + cuda->toString() : u", which driver %1 does not run"_s.arg(m_driver)));
        }
    }

    void judgeDriver(const Version& cuda)
    {
        const Toolkit* toolkit = m_table.toolkit(cuda);
        const auto oldest = m_table.oldestDrivers.find(cuda.majorVersion());
        const QString goesWith =
            toolkit ? u"CUDA %1 goes with driver %2"_s.arg(cuda.toString(), toolkit->driver.section(u'.', 0, 0))
                    : u"CUDA %1 needs a newer driver"_s.arg(cuda.toString());
        if (m_ceiling >= cuda)
            add(Ready, u"Driver", u"%1 runs CUDA up to %2"_s.arg(m_driver, m_ceiling.toString()));
        else if (oldest != m_table.oldestDrivers.end()
                 && Version::fromString(m_driver) >= Version::fromString(oldest->second))
            add(Doubtful, u"Driver", u"%1. On %2, PTX that is compiled at run time can fail"_s.arg(goesWith, m_driver));
        else
            add(NotReady, u"Driver", u"%1, and does not run on %2"_s.arg(goesWith, m_driver));
    }

    void judgeCompiler(const Version& cuda, const Toolkit* toolkit)
    {
        const int gcc = m_system.gcc.majorVersion();
        if (m_system.gcc.isNull())
            add(NotReady, u"Compiler", u"GCC with C++ is not installed, and nvcc needs it"_s);
        else if (!toolkit)
            add(Unknown, u"Compiler", u"CUDA %1 is not in the table"_s.arg(cuda.toString()));
        else if (gcc <= toolkit->gcc)
            add(Ready, u"Compiler", u"GCC %1 fits CUDA %2"_s.arg(gcc).arg(cuda.toString()));
        else if (gcc <= toolkit->gccAdmitted)
            add(Doubtful, u"Compiler",
                u"CUDA %1 often fails with GCC %2; it is sure up to %3"_s.arg(cuda.toString())
                    .arg(gcc)
                    .arg(toolkit->gcc));
        else
            add(NotReady, u"Compiler",
                u"GCC %1 is too new for CUDA %2, which works with up to GCC %3"_s.arg(gcc)
                    .arg(cuda.toString())
                    .arg(toolkit->gcc));
    }

    const SystemFacts& m_system;
    const DeviceFacts& m_devices;
    const CudaTable& m_table;
    Readiness& m_result;
    QString m_driver;
    Version m_ceiling;
    /// One for each compute capability.
    QMap<QString, QString> m_models;
};

void judgeCount(const SystemFacts& system, const DeviceFacts& devices, Readiness& result)
{
    const auto vendor = vendorOf(system, devices);
    const auto onBus = std::ranges::count(system.accelerators, vendor, &SystemFacts::Accelerator::vendor);
    // A container or a job's cgroup hides devices too, so this is no verdict.
    if (std::ssize(devices.boards) < onBus)
        result.checks.push_back(
            {Doubtful, u"Devices"_s,
             u"The driver shows %1 of the %2 on its PCI bus"_s.arg(devices.boards.size()).arg(onBus)});
}

void judgeFabric(const SystemFacts& system, const QString& driver, Readiness& result)
{
    if (!system.hasNvswitch || driver.isEmpty())
        return;
    const auto add = [&result](Readiness::Level level, const QString& text) {
        result.checks.push_back({level, u"NVSwitch"_s, text});
    };
    const bool hasOwnVersions = Version::fromString(driver).majorVersion() >= 620;
    if (system.fabricManagerRuns) {
        add(Ready, u"Fabric Manager is running"_s);
    } else if (!hasOwnVersions && !system.fabricManager.isEmpty() && system.fabricManager != driver) {
        add(NotReady,
            u"Fabric Manager is %1, and must be the driver's version, %2"_s.arg(system.fabricManager, driver));
    } else {
        // It can run outside a virtual machine or a container, where it cannot be seen.
        add(Doubtful, u"Fabric Manager is not seen running, and CUDA does not start without it"_s);
        result.commands << u"sudo systemctl enable --now nvidia-fabricmanager"_s;
    }
}

void judgeGaudi(const DeviceFacts& devices, Readiness& result)
{
    const Version driver = Version::fromString(devices.driver(Vendor::Intel));
    const Version software = Version::fromString(devices.gaudiSoftware);
    if (driver.isNull() || software.isNull())
        return;
    const bool isSame = Version::commonPrefix(driver, software).segmentCount() >= 2;
    result.checks.push_back(
        {isSame ? Ready : Doubtful, u"Gaudi"_s,
         u"Driver %1 and software %2 are of %3"_s.arg(driver.toString(), software.toString(),
                                                      isSame ? u"one release"_s : u"different releases"_s)});
}

QStringList jobsFor(const SystemFacts& system, const DeviceFacts& devices, const Readiness& result)
{
    const auto vendor = vendorOf(system, devices);
    if (system.osId != u"ubuntu" || driverJobFor(vendor).isEmpty()
        || (devices.boards.empty() && system.hasBoundDriver && !devices.isDriverBroken))
        return {};
    const bool isNvidia = vendor == Vendor::Nvidia;
    // A device that has been lost is no matter of software.
    const auto wantsSoftware = [](const Readiness::Check& each) {
        return each.level >= Doubtful && each.subject != u"Devices";
    };
    QStringList jobs;
    if (std::ranges::any_of(result.checks, wantsSoftware) || (isNvidia && system.toolkits.empty()))
        jobs << driverJobFor(vendor);
    if (!devices.boards.empty()
        && !system.hooks.contains(isNvidia ? u"nvidia-container-runtime"_s : u"habana-container-runtime"_s))
        jobs << u"containers"_s;
    if (!devices.boards.empty() && isNvidia && devices.dcgm.isEmpty())
        jobs << u"dcgm"_s;
    return jobs;
}

} // namespace

QString driverJobFor(std::optional<Vendor> vendor)
{
    return vendor == Vendor::Nvidia ? u"nvidia-stack"_s : vendor == Vendor::Intel ? u"gaudi-stack"_s : QString();
}

QString exporterJobFor(std::optional<Vendor> vendor)
{
    return vendor == Vendor::Nvidia ? u"dcgm-exporter"_s : vendor == Vendor::Intel ? u"gaudi-exporter"_s : QString();
}

Readiness Readiness::of(const SystemFacts& system, const DeviceFacts& devices, const CudaTable& table)
{
    Readiness result;
    CudaCase(system, devices, table, result).judge();
    const bool isUnlisted = devices.boards.empty() && system.hasBoundDriver;
    if (devices.isDriverBroken || isUnlisted)
        result.checks.push_back({NotReady, u"Driver"_s, devices.error});
    else if (devices.boards.empty() && !system.accelerators.empty())
        result.checks.push_back({NotReady, u"Driver"_s,
                                 u"None is installed for the %1 on its PCI bus"_s.arg(
                                     format::count(std::ssize(system.accelerators), u"device"))});
    if (std::ranges::any_of(devices.boards, [](const DeviceFacts::Board& each) { return each.device.isLost; }))
        result.checks.push_back({NotReady, u"Devices"_s, u"The driver has lost a GPU"_s});
    else if (!devices.boards.empty())
        judgeCount(system, devices, result);
    judgeFabric(system, devices.driver(Vendor::Nvidia), result);
    judgeGaudi(devices, result);
    result.jobs = jobsFor(system, devices, result);
    return result;
}

} // namespace rackglass
