#include "models/launch/job_checks.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inspection/cuda_stack.h"
#include "models/inspection/device_use.h"
#include "models/inspection/readiness.h"
#include "models/launch/device_access.h"
#include "models/launch/runtime_choice.h"

#include <QDir>

namespace rackglass {

namespace {

class JobChecker
{
public:
    JobChecker(const LaunchRequest& request, const LaunchFacts& facts)
        : m_request(request)
        , m_recipe(*request.recipe)
        , m_values(m_recipe.completed(request.values))
        , m_facts(facts)
        , m_system(facts.job.system)
        , m_vendor(vendorOf(m_system, facts.devices))
        , m_devices{m_vendor ? hardwareOf(*m_vendor) : Hardware::Cpu, facts.devices.boards}
    {
    }

    JobChecks run()
    {
        setBasics();
        checkVendor();
        static const std::vector<std::pair<NamedCheck, void (JobChecker::*)()>> all{
            {NamedCheck::Ubuntu, &JobChecker::checkUbuntu},    {NamedCheck::Driver, &JobChecker::checkDriver},
            {NamedCheck::CudaStack, &JobChecker::chooseStack}, {NamedCheck::Idle, &JobChecker::checkIdle},
            {NamedCheck::Devices, &JobChecker::chooseDevices}, {NamedCheck::EightGaudi2, &JobChecker::checkEightGaudi2},
            {NamedCheck::Engine, &JobChecker::checkEngine},    {NamedCheck::Docker, &JobChecker::checkDocker},
            {NamedCheck::Torch, &JobChecker::chooseTorch},     {NamedCheck::Exporter, &JobChecker::checkExporter}};
        for (const auto& [name, check] : all) {
            if (m_recipe.has(name) && m_found.obstacle.isEmpty())
                (this->*check)();
        }
        if (const QStringList& lacking = m_facts.job.lacking; !lacking.isEmpty())
            add({CheckLevel::Failure, u"Tools"_s, u"The node lacks "_s + printable(lacking.join(u", ")),
                 u"Have that installed"_s});
        return m_found;
    }

private:
    void add(const LaunchCheck& check) { m_found.checks.push_back(check); }
    void set(QStringView name, const QString& value) { m_found.variables.insert(name.toString(), value); }
    void setFlag(QStringView name, bool isOn) { set(name, isOn ? u"true"_s : QString()); }

    void setBasics()
    {
        for (const Parameter& each : m_recipe.parameters) {
            const QString value = m_values.value(each.name);
            // A step starts in /, and root has another home.
            const bool isInHome = each.type == Parameter::Type::Path && !value.isEmpty() && !value.startsWith(u'/');
            static const QRegularExpression tilde(u"^~(/|$)"_s);
            set(each.name, isInHome ? QDir::cleanPath(m_facts.job.home + u'/' + QString(value).remove(tilde)) : value);
        }
        m_found.variables.insert(m_recipe.job->values);
        set(u"job", m_request.id());
        set(u"account", m_facts.listing.account);
        set(u"home", m_facts.job.home);
        set(u"vendor", nameOf(m_devices.hardware));
        // The bus also has the device that the driver misses.
        const auto onBus =
            m_vendor ? std::ranges::count(m_system.accelerators, *m_vendor, &SystemFacts::Accelerator::vendor) : 0;
        set(u"device_total", QString::number(std::max({onBus, std::ssize(m_devices.boards), ptrdiff_t(1)})));
    }

    void checkVendor()
    {
        if (m_recipe.has(NamedCheck::Devices) || m_recipe.supports(Hardware::Cpu)
            || m_recipe.supports(m_devices.hardware))
            return;
        m_found.obstacle =
            m_vendor ? u"it is not for this node's devices"_s : u"the node shows no device, not even on its PCI bus"_s;
        if (m_recipe.has(NamedCheck::Exporter) && !exporterJobFor(m_vendor).isEmpty())
            add({CheckLevel::Failure,
                 u"Exporter"_s,
                 u"These devices need another exporter"_s,
                 u"Start that one"_s,
                 {exporterJobFor(m_vendor)}});
    }

    void checkUbuntu()
    {
        if (m_system.osId != u"ubuntu") {
            m_found.obstacle = u"this job is for Ubuntu, and the node runs "_s
                               + (m_system.os.isEmpty() ? u"an unknown system"_s : m_system.os);
            return;
        }
        const QString machine = m_system.kernel.section(u' ', -1);
        const CudaTable::Ubuntu* known = m_facts.tables->cuda.ubuntu(m_system.osVersion);
        const QString releases = m_recipe.job->values.value(u"ubuntu_releases"_s, m_system.osVersion);
        add(known && releases.split(u' ').contains(m_system.osVersion)
                ? LaunchCheck{CheckLevel::Pass, u"System"_s, m_system.os}
                : LaunchCheck{CheckLevel::Failure, u"System"_s,
                              u"The vendors are not known to have packages for "_s + m_system.os,
                              known ? u"Use one of "_s + releases : u"Use a current LTS release"_s});
        set(u"codename", m_system.osCodename);
        set(u"repository", u"ubuntu%1/%2"_s.arg(QString(m_system.osVersion).remove(u'.'),
                                                machine == u"aarch64" ? u"sbsa"_s : machine));
    }

    void checkDriver()
    {
        const DeviceFacts& devices = m_facts.devices;
        if (devices.boards.empty() && m_system.hasBoundDriver && !devices.isDriverBroken)
            add({CheckLevel::Failure, u"Driver"_s, u"One is loaded, but shows no device here: "_s + devices.error,
                 u"Read the kernel log"_s});
        else if (devices.boards.empty())
            add({CheckLevel::Failure,
                 u"Driver"_s,
                 devices.isDriverBroken ? devices.error : u"None is installed"_s,
                 u"Install it first"_s,
                 {driverJobFor(m_vendor)}});
        else
            add({CheckLevel::Pass, u"Driver"_s,
                 format::dotted({devices.driver(), format::count(std::ssize(devices.boards), u"device")})});
        // A driver can run a newer CUDA than its GPUs do.
        Version cuda = devices.cuda;
        for (const DeviceFacts::Board& board : devices.boards) {
            if (const auto* capability = m_facts.tables->cuda.capability(board.capability);
                capability && !capability->last.isNull())
                cuda = std::min(cuda, capability->last);
        }
        set(u"cuda_major", QString::number(cuda.majorVersion()));
        set(u"gaudi_release", devices.gaudiRelease().toString());
    }

    void chooseStack()
    {
        const auto stack =
            CudaStack::choose(m_system, m_facts.devices, m_facts.tables->cuda,
                              {m_values.value(u"driver"_s).toInt(), Version::fromString(m_values.value(u"cuda"_s))});
        if (!stack) {
            m_found.obstacle = stack.error();
            return;
        }
        const auto tell = [this](const QString& subject, const QString& what, bool isNew) {
            add({CheckLevel::Pass, subject, what + (isNew ? u" is to be installed"_s : u" is there, and fits"_s)});
        };
        tell(u"Driver"_s,
             stack->newDriver > 0 ? u"Branch %1 (%2)"_s.arg(stack->newDriver).arg(stack->driverPackage)
                                  : m_facts.devices.driver(Vendor::Nvidia),
             stack->newDriver > 0);
        tell(u"Toolkit"_s, u"CUDA "_s + stack->toolkit.toString(), stack->isToolkitNew);
        tell(u"Compiler"_s, stack->compiler, stack->isCompilerNew);
        const bool needsFabric = m_system.hasNvswitch && (stack->newDriver > 0 || !m_system.fabricManagerRuns);
        set(u"new_driver", stack->newDriver > 0 ? QString::number(stack->newDriver) : QString());
        set(u"driver_package", stack->driverPackage);
        set(u"new_toolkit", stack->isToolkitNew ? stack->toolkit.toString() : QString());
        set(u"new_compiler", stack->isCompilerNew ? stack->compiler : QString());
        set(u"nvcc", stack->nvcc);
        set(u"compiler", stack->compiler);
        setFlag(u"needs_fabric_manager", needsFabric);
        setFlag(u"has_nvlink5", m_system.hasNvlink5);
        setFlag(u"installs", stack->newDriver > 0 || stack->isToolkitNew || stack->isCompilerNew || needsFabric);
        if (stack->newDriver > 0)
            checkIdle();
    }

    void checkIdle()
    {
        QStringList users;
        for (const DeviceFacts::Board& board : m_facts.devices.boards)
            users << whyInUse(board);
        for (const ListedServer& server : m_facts.listing.servers)
            users << (server.isAlive() && !server.record.devices.empty() ? u"It serves "_s + server.record.id
                                                                         : QString());
        // Without a driver, no exporter can answer.
        users << doubtAbout(m_facts.slurm, m_facts.devices.boards.empty() ? nullptr : m_facts.polled.get());
        if (m_facts.devices.boards.empty() && m_facts.job.isModuleLoaded)
            add({CheckLevel::Failure, u"Driver"_s,
                 u"One is loaded and may be in use, though its tool shows no device: "_s + m_facts.devices.error,
                 m_facts.devices.isDriverBroken ? u"Reboot the node first. That may be all that it needs"_s
                                                : u"Remove whatever loads it, such as the GPU Operator"_s});
        users.removeAll({});
        users.removeDuplicates();
        if (!users.isEmpty())
            add({CheckLevel::Failure, u"Devices"_s, format::someOf(users),
                 u"A new driver would break that. Let it end first"_s});
        if (m_facts.slurm && *m_facts.slurm && !(*m_facts.slurm)->isDrained())
            add({CheckLevel::Warning, u"Slurm"_s, u"It may start a job here meanwhile"_s, u"Drain the node"_s});
    }

    /// All that are free, unless the request says otherwise.
    DeviceChoice freeDevices() const
    {
        const Parameter* counter = m_recipe.parameterOfType(Parameter::Type::DeviceCount);
        const bool isOpen = counter && m_request.devices.isEmpty() && !m_request.deviceCount();
        for (auto count = isOpen ? std::ssize(m_facts.devices.boards) : 0; count > 1; --count) {
            LaunchRequest request = m_request;
            request.values.insert(counter->name, QString::number(count));
            if (DeviceChoice choice = DeviceChoice::of(request, m_facts);
                !std::ranges::contains(choice.checks, CheckLevel::Failure, &LaunchCheck::level))
                return choice;
        }
        return DeviceChoice::of(m_request, m_facts);
    }

    void useDevices(const DeviceChoice& choice)
    {
        m_devices = choice;
        m_found.checks.append_range(choice.checks);

        QStringList options = containerOptionsFor(choice, Runtime::Docker, m_facts.outfit);
        for (const QString& setting : containerSettingsFor(choice))
            options << u"-e"_s << setting;
        set(u"vendor", nameOf(choice.hardware));
        set(u"devices", indexListOf(choice).join(u' '));
        set(u"device_options", options.join(u' '));
        set(u"device_settings", bareSettingsFor(choice, m_facts.outfit).join(u' '));
    }

    void chooseDevices()
    {
        // Never by itself, since a pass on the CPU says nothing about the devices.
        const QString wished = m_values.value(u"device"_s);
        if (wished == u"cpu")
            useDevices({Hardware::Cpu, {}, {{CheckLevel::Pass, u"Devices"_s, u"None: it runs on the CPU"_s}}});
        else
            useDevices(freeDevices());
        if ((wished == u"cuda" && m_devices.hardware != Hardware::Nvidia)
            || (wished == u"hpu" && m_devices.hardware != Hardware::Intel))
            m_found.obstacle = u"the node has no %1 device"_s.arg(wished);
    }

    void checkEightGaudi2()
    {
        const auto& boards = m_facts.devices.boards;
        static const QRegularExpression gaudi2(u"HL-225|(?i)gaudi ?2"_s);
        if (boards.size() != 8 || !boards.front().device.card->model.contains(gaudi2)) {
            add({CheckLevel::Failure, u"Devices"_s,
                 u"It takes eight Gaudi 2, and the node shows "_s
                     + (boards.empty()
                            ? u"none"_s
                            : u"%1 %2"_s.arg(QString::number(boards.size()), boards.front().device.card->model)),
                 u"Choose another node"_s});
            return;
        }
        LaunchRequest request = m_request;
        request.devices.clear();
        for (const DeviceFacts::Board& board : boards)
            request.devices << board.device.index();
        useDevices(DeviceChoice::of(request, m_facts));
    }

    QString runtimeName() const { return m_devices.hardware == Hardware::Intel ? u"habana"_s : u"nvidia"_s; }

    /// Where Docker does not say, as to an account that may not use it, by what is installed.
    bool hasRuntime() const
    {
        const QString name = runtimeName();
        return m_system.dockerRuntimes.isEmpty() ? m_system.hooks.contains(name + u"-container-runtime"_s)
                                                 : m_system.dockerRuntimes.contains(name);
    }

    void checkEngine()
    {
        const Outfit::Engine& docker = m_facts.outfit.docker;
        // If that is not known, the step looks for itself.
        const QString name = runtimeName();
        const bool lacksRuntime =
            !m_system.dockerRuntimes.contains(name) || !m_system.hooks.contains(name + u"-container-runtime"_s);
        setFlag(u"lacks_docker", !docker.isInstalled);
        setFlag(u"lacks_nvidia_runtime", lacksRuntime && m_devices.hardware == Hardware::Nvidia);
        setFlag(u"lacks_habana_runtime", lacksRuntime && m_devices.hardware == Hardware::Intel);
        QStringList names;
        for (const JobFacts::Container& container : m_facts.job.containers.value_or(std::vector<JobFacts::Container>()))
            names << container.name;
        if (!m_system.dockerRuntimes.contains(name) && !names.isEmpty() && !m_values.contains(u"stop_containers"_s))
            add({CheckLevel::Failure, u"Docker"_s, u"Restarting it would stop "_s + format::someOf(names),
                 u"Stop them first, or set stop_containers"_s});
        if (!docker.problem.isEmpty() && m_facts.job.sudo != JobFacts::Sudo::Root
            && !m_values.contains(u"docker_group"_s))
            add({CheckLevel::Warning, u"Docker"_s,
                 u"This account will need sudo for it, so it cannot launch servers in it"_s, u"Set docker_group"_s});
    }

    void checkDocker()
    {
        const Outfit::Engine& docker = m_facts.outfit.docker;
        // A privileged container takes the devices without the vendor's runtime.
        const bool needsRuntime = m_devices.hardware == Hardware::Nvidia
                                  || (m_devices.hardware == Hardware::Intel && m_recipe.has(NamedCheck::Devices));
        if (!docker.problem.isEmpty() && !docker.isForbidden)
            add({CheckLevel::Failure,
                 u"Docker"_s,
                 u"It cannot be used: "_s + docker.problem,
                 docker.isInstalled ? u"Start it first"_s : u"Install it first"_s,
                 {u"containers"_s}});
        else if (needsRuntime && !hasRuntime() && !m_facts.outfit.tools.contains(u"nvidia-container-runtime-hook"_s))
            add({CheckLevel::Failure,
                 u"Docker"_s,
                 u"It lacks the runtime for these devices"_s,
                 u"Install that first"_s,
                 {u"containers"_s}});
        else
            add({CheckLevel::Pass, u"Docker"_s,
                 docker.isForbidden ? u"This account may not use it, so that is done as root"_s
                                    : u"This account may use it"_s});
        if (m_recipe.images.empty())
            return;
        const RuntimeChoice choice = RuntimeChoice::ofImage(m_recipe, m_values.value(u"image"_s), m_facts, m_devices);
        for (LaunchCheck check : choice.checks) {
            if (!m_recipe.parameter(u"image"_s))
                check.advice.clear();
            add(check);
        }
        set(u"image", choice.image.name);
    }

    void chooseTorch()
    {
        const auto& pythons = m_facts.job.pythons;
        const auto found = std::ranges::find_if(pythons, [this](const JobFacts::Python& each) {
            return each.hardware == m_devices.hardware || m_devices.hardware == Hardware::Cpu;
        });
        const QString runtime = m_values.value(u"runtime"_s);
        const bool isBare =
            runtime == u"bare"
            || (runtime != u"docker"
                && (m_values.contains(u"program"_s) || (found != pythons.end() && !m_values.contains(u"image"_s))));
        if (!isBare) {
            checkDocker();
            return;
        }
        if (found == pythons.end()) {
            m_found.obstacle =
                u"no Python with a PyTorch for %1 was found. Set program to one, or runtime to docker"_s.arg(
                    nameOf(m_devices.hardware));
            return;
        }
        set(u"image", {});
        set(u"python", found->path);
        add({CheckLevel::Pass, u"Python"_s, printable(found->path, 400)});
    }

    /// Its step looks again, and has the last word.
    void checkExporter()
    {
        const QString kind = m_recipe.job->values.value(u"exporter"_s);
        const int port = m_values.value(u"port"_s).toInt();
        const QString subject = u"Exporter"_s;
        QStringList others;
        bool isOurs = false;
        for (const auto& [name, image] : m_facts.job.containers.value_or(std::vector<JobFacts::Container>())) {
            isOurs |= name == u"rackglass-"_s + kind;
            if (image.contains(kind) && !name.startsWith(u"rackglass-"))
                others << name;
        }
        if (!others.isEmpty() && m_values.contains(u"replace"_s))
            add({CheckLevel::Warning, subject,
                 others.join(u", ") + u" is stopped, and started again if the new one fails"_s});
        else if (!others.isEmpty())
            m_found.obstacle =
                u"somebody else runs an exporter there, as %1. Set replace to stop it"_s.arg(others.join(u", "));
        else if (isOurs || !m_facts.listing.ports.contains(port))
            add({CheckLevel::Pass, subject,
                 isOurs ? u"The one that Rackglass started is renewed, if its settings differ"_s
                        : u"Port %1 is free"_s.arg(port)});
        else if (m_facts.job.containers)
            add({CheckLevel::Failure, subject, u"Port %1 is taken, by no container that could be replaced"_s.arg(port),
                 u"Stop what holds it. If that is an exporter, poll it as it is"_s});
        else
            add({CheckLevel::Unknown, subject, u"Port %1 is taken, and only root can see by what"_s.arg(port)});
    }

    const LaunchRequest& m_request;
    const Recipe& m_recipe;
    Values m_values;
    const LaunchFacts& m_facts;
    const SystemFacts& m_system;
    std::optional<Vendor> m_vendor;
    DeviceChoice m_devices;
    JobChecks m_found;
};

} // namespace

JobChecks JobChecks::of(const LaunchRequest& request, const LaunchFacts& facts)
{
    if (!facts.polled || !facts.polled->mayLackExporter())
        return JobChecker(request, facts).run();
    // A node that has yet to get its exporter is neither down nor hiding a pod.
    LaunchFacts ofBlankNode = facts;
    ofBlankNode.polled.reset();
    std::erase_if(ofBlankNode.incidents, [](const IncidentPointer& each) {
        return each->lead().kind == FaultKind::NodeDown || each->lead().kind == FaultKind::NoDevices;
    });
    return JobChecker(request, ofBlankNode).run();
}

QStringList JobChecks::variableNames()
{
    return u"job account home vendor device_total codename repository cuda_major gaudi_release new_driver "
           u"driver_package new_toolkit new_compiler nvcc compiler needs_fabric_manager has_nvlink5 installs devices "
           u"device_options device_settings lacks_docker lacks_nvidia_runtime lacks_habana_runtime image python"_s
               .split(u' ');
}

} // namespace rackglass
