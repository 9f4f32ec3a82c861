#include "models/faults/xid_catalog.h"

#include "models/core/json.h"

#include <QFile>

#include <map>

namespace rackglass {
namespace {

struct Step
{
    QStringView name;
    /// As the first thing to do, and as what follows it.
    QStringView first;
    QStringView then;
    bool isCritical = false;
};

constexpr std::array steps{
    Step{u"none", u"Nothing to do now", u""},
    Step{u"restart_app", u"Rerun the job; the GPU can stay in service", u"Then rerun the job"},
    Step{u"reset_gpu", u"Stop the work on this GPU and reset it", u"If it recurs, reset the GPU", true},
    Step{u"reset_when_idle", u"Reset the GPU when it is idle", u"Reset the GPU when it is idle"},
    Step{u"reboot_node", u"Drain and reboot the node", u"If it recurs, reboot the node", true},
    Step{u"restart_vm", u"Restart the virtual machine", u"If it recurs, restart the virtual machine", true},
    Step{u"check_hardware", u"Check the card's seating and cables", u"Then check its seating and cables", true},
    Step{u"check_app", u"Debug the job's CUDA code", u"If it recurs, debug the job's CUDA code"},
    Step{u"investigate_software", u"Look into the driver and firmware",
         u"If it recurs, look into the driver and firmware"},
    Step{u"update_software", u"Update the driver and firmware", u"Then update the driver and firmware"},
    Step{u"run_diagnostics", u"Run NVIDIA's field diagnostic", u"Then run NVIDIA's field diagnostic"},
    Step{u"contact_support", u"Open a case with the vendor", u"If it recurs, open a case with the vendor"},
    Step{u"follow_related", u"Look in the kernel log for an Xid just before it, and act on that",
         u"See the kernel log for related Xids"},
    Step{u"read_log", u"Read this Xid's line in the kernel log; reset the GPU if it says fatal or asks for that",
         u"Then read its line in the kernel log"},
};

std::optional<Family> familyOfCause(const QString& cause)
{
    static const std::map<QString, Family> families{{u"pcie"_s, Family::Bus},
                                                    {u"hardware_memory"_s, Family::Memory},
                                                    {u"thermal_power"_s, Family::Heat},
                                                    {u"nvlink"_s, Family::Nvlink}};
    const auto found = families.find(cause);
    return found == families.end() ? std::nullopt : std::optional(found->second);
}

const Step& stepNamed(const QString& name)
{
    const auto* found = std::ranges::find(steps, name, &Step::name);
    if (found != steps.end())
        return *found;
    QStringList names;
    for (const Step& step : steps)
        names << step.name.toString();
    throw std::invalid_argument(u"the action \"%1\" is not one of %2"_s.arg(name, names.join(u", ")).toStdString());
}

} // namespace

Result<XidCatalog> XidCatalog::load(const QString& userFile)
{
    XidCatalog catalog;
    auto read = catalog.read(u":/xids.json"_s);
    if (read && QFile::exists(userFile))
        read = catalog.read(userFile);
    return read.transform([&catalog] { return catalog; });
}

Result<> XidCatalog::read(const QString& path)
{
    return readJsonFile(path, [this](const Json& json) {
        for (const Json& entry : json.get<std::vector<Json>>()) {
            std::vector<int> codes;
            QString meaning;
            QString cause;
            QString action;
            QString then = u"none"_s;
            JsonFields(entry)
                .required("codes", codes)
                .required("meaning", meaning)
                .optional("cause", cause)
                .required("action", action)
                .optional("then", then)
                .finish();

            const Step& step = stepNamed(action);
            const bool isHarmless = cause == u"application" || cause == u"informational";
            Fault fault{.kind = FaultKind::Xid, .action = step.first.toString()};
            fault.severity = step.isCritical ? Severity::Critical : isHarmless ? Severity::Notice : Severity::Warning;
            fault.family = action == u"follow_related" || then == u"follow_related" ? Family::SideEffect : Family::None;
            fault.family = familyOfCause(cause).value_or(fault.family);
            if (const QStringView next = stepNamed(then).then; !next.isEmpty())
                fault.action = u"%1. %2"_s.arg(fault.action, next);
            for (const int code : codes) {
                fault.code = code;
                fault.summary = u"Xid %2: %1"_s.arg(meaning, QString::number(code));
                m_faults.insert(code, fault);
            }
        }
    });
}

Fault XidCatalog::faultFor(int code) const
{
    if (const auto found = m_faults.constFind(code); found != m_faults.constEnd())
        return *found;
    return {.kind = FaultKind::Xid,
            .severity = Severity::Warning,
            .summary = u"Xid %1: An error that is not in the catalog"_s.arg(code),
            .action = u"Read its line in the kernel log, and look the code up in NVIDIA's Xid catalog"_s,
            .code = code};
}

} // namespace rackglass
