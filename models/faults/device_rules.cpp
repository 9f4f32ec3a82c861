#include "models/faults/device_rules.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {
namespace {

/// How far a temperature must fall to clear its fault, so that one hovering at the limit does not flap.
constexpr double hysteresis = 3;
/// An unsupported margin can read 0. It is believed only if it puts the limit this near the known one, or the memory,
/// which it may also follow, is at least this hot.
constexpr double marginTolerance = 8;
constexpr double hotMemory = 80;

class DeviceJudge
{
public:
    DeviceJudge(const Device& device, std::span<const Fault> before)
        : m_device(device)
        , m_before(before)
    {
    }

    std::vector<Fault> take() { return std::move(m_faults); }

    void judgePresence()
    {
        if (m_device.state == DeviceState::Vanished) {
            raise(FaultKind::DeviceMissing, Severity::Critical, u"No longer reported by its exporter"_s,
                  u"Look for the cause in the kernel log; a card that has left the bus needs a reboot"_s);
        } else if (m_device.isBlank) {
            raise(FaultKind::NoReadings, Severity::Warning, u"Listed by its exporter, but with no valid reading"_s,
                  u"Check the device with the vendor's tool on the node, and read the kernel log"_s);
        }
    }

    void judgeXids(const XidCatalog& catalog)
    {
        for (const int code : m_device.xids)
            m_faults.push_back(catalog.faultFor(code));
        // The gauge shows only the latest code, and a harmless one must not hide a serious one. So earlier codes stand
        // until the exporter shows none: as 0, or by dropping the series while it still reads the device.
        const bool isClear =
            m_device.xids.empty() && !m_device.isXidUnreadable && (value(Metric::Temperature) || m_device.exportsXids);
        if (isClear && m_device.state == DeviceState::Reporting)
            return;
        for (const Fault& fault : m_before) {
            if (fault.kind == FaultKind::Xid && std::ranges::find(m_device.xids, fault.code) == m_device.xids.end())
                m_faults.push_back(fault);
        }
    }

    void judgeRemapFailure()
    {
        const auto failed = value(Metric::RemapFailure);
        if (!failed) {
            keep(FaultKind::RowRemapFailure);
        } else if (*failed > 0) {
            raise(FaultKind::RowRemapFailure, Severity::Critical,
                  u"Row remapping failed: bad memory cannot be repaired"_s,
                  u"Take the GPU out of service, run NVIDIA's field diagnostic, and ask for a replacement"_s);
        }
    }

    void judgeRemappedRows()
    {
        const auto pending = value(Metric::RemapPending);
        const auto correctable = value(Metric::RemappedCorrectable);
        const auto uncorrectable = value(Metric::RemappedUncorrectable);
        const auto rows = qsizetype(correctable.value_or(0) + uncorrectable.value_or(0));
        if (pending > 0) {
            raise(FaultKind::RemappedRows, Severity::Warning, u"A row remap is pending: bad memory is still in use"_s,
                  m_device.card->vendor == Vendor::Intel ? u"Power-cycle the node when it is idle"_s
                                                         : u"Reset the GPU when it is idle"_s);
        } else if (!pending && (was(FaultKind::RemappedRows, Severity::Warning) || !(correctable || uncorrectable))) {
            keep(FaultKind::RemappedRows);
        } else if (rows > 0 && !has(FaultKind::RowRemapFailure)) {
            raise(FaultKind::RemappedRows, Severity::Notice,
                  u"%1 remapped to spares"_s.arg(format::count(rows, u"memory row")),
                  u"Nothing to do unless the count keeps rising"_s);
        }
    }

    void judgeEcc()
    {
        const auto errors = value(Metric::EccUncorrected);
        if (!errors) {
            keep(FaultKind::EccUncorrected);
        } else if (*errors > 0) {
            raise(
                FaultKind::EccUncorrected, Severity::Warning,
                u"%1 since the driver was loaded"_s.arg(format::count(qsizetype(*errors), u"uncorrectable ECC error")),
                u"Distrust the jobs that ran on it, and reset the device when it is idle"_s);
        }
    }

    void judgeVendorHealth()
    {
        const auto verdict = value(Metric::VendorHealth);
        if (!verdict) {
            keep(FaultKind::VendorHealth);
        } else if (*verdict > 0) {
            raise(FaultKind::VendorHealth, *verdict > 1 ? Severity::Critical : Severity::Warning,
                  *verdict > 1 ? u"The vendor's own health check fails"_s : u"The vendor's own health check warns"_s,
                  u"Ask the vendor's tool on the node for the reason, and read the kernel log"_s);
        }
    }

    void judgeTemperature()
    {
        const auto temperature = value(Metric::Temperature);
        if (!temperature) {
            keep(FaultKind::Temperature);
            return;
        }
        // The margin is the device's own word, and outranks the table.
        const Limits& limits = m_device.limits;
        auto margin = value(Metric::TemperatureMargin);
        if (margin && *temperature + *margin < limits.operating - marginTolerance
            && value(Metric::MemoryTemperature) < hotMemory)
            margin.reset();
        const double toOperating = margin.value_or(limits.operating - *temperature);
        const double toSlowdown = margin && !value(Metric::SlowdownLimit) ? *margin + limits.slowdown - limits.operating
                                                                          : limits.slowdown - *temperature;

        const auto report = [&](Severity severity, double left, QStringView limit, const QString& action) {
            const QString relation = left <= 0 ? u"at or above"_s : u"still close to"_s;
            raise(FaultKind::Temperature, severity,
                  u"%1, %2 its %3 of %4"_s.arg(format::celsius(*temperature), relation, limit,
                                               format::celsius(*temperature + left)),
                  action);
        };
        if (isReached(toSlowdown, FaultKind::Temperature, Severity::Critical))
            report(Severity::Critical, toSlowdown, u"slowdown limit",
                   u"Take the load off it, then check the cooling"_s);
        else if (isReached(toOperating, FaultKind::Temperature, Severity::Warning))
            report(Severity::Warning, toOperating, u"operating limit", u"Check the airflow, fans and heat sink"_s);
    }

    void judgeMemoryTemperature()
    {
        const auto temperature = value(Metric::MemoryTemperature);
        const auto limit = m_device.limits.memory;
        if (!temperature || !limit) {
            keep(FaultKind::MemoryTemperature);
        } else if (isReached(*limit - *temperature, FaultKind::MemoryTemperature, Severity::Warning)) {
            raise(FaultKind::MemoryTemperature, Severity::Warning,
                  u"Memory at %1, against a limit of %2"_s.arg(format::celsius(*temperature), format::celsius(*limit)),
                  u"Check the airflow, fans and heat sink"_s);
        }
    }

private:
    std::optional<double> value(Metric metric) const { return m_device.lastReadings[metric]; }

    bool has(FaultKind kind) const { return std::ranges::find(m_faults, kind, &Fault::kind) != m_faults.end(); }

    bool was(FaultKind kind, Severity atLeast) const
    {
        return std::ranges::any_of(m_before,
                                   [=](const Fault& fault) { return fault.kind == kind && fault.severity >= atLeast; });
    }

    bool isReached(double degreesLeft, FaultKind kind, Severity severity) const
    {
        return degreesLeft <= 0 || (degreesLeft < hysteresis && was(kind, severity));
    }

    void raise(FaultKind kind, Severity severity, const QString& summary, const QString& action)
    {
        m_faults.push_back({.kind = kind, .severity = severity, .summary = summary, .action = action});
    }

    void keep(FaultKind kind)
    {
        std::ranges::copy_if(m_before, std::back_inserter(m_faults),
                             [kind](const Fault& fault) { return fault.kind == kind; });
    }

    const Device& m_device;
    std::span<const Fault> m_before;
    std::vector<Fault> m_faults;
};

} // namespace

std::vector<Fault> faultsOf(const Device& device, std::span<const Fault> before, const XidCatalog& xids)
{
    DeviceJudge judge(device, before);
    judge.judgeXids(xids);
    judge.judgePresence();
    judge.judgeRemapFailure();
    judge.judgeRemappedRows();
    judge.judgeEcc();
    judge.judgeVendorHealth();
    judge.judgeTemperature();
    judge.judgeMemoryTemperature();
    return judge.take();
}

} // namespace rackglass
