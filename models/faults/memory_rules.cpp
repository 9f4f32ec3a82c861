#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/device_rules.h"

namespace rackglass {

namespace {

/// The table of retired pages holds 64.
constexpr double mostRetiredPages = 60;
constexpr size_t worryingRepairs = 3;
constexpr Duration repairWindow = 7 * 24h;

/// How far a count that can only rise has risen.
double riseOfLifetime(std::optional<double>& highest, std::optional<double> value)
{
    if (!value)
        return 0;
    const double rise = std::max(*value - highest.value_or(*value), 0.0);
    highest = std::max(highest, value);
    return rise;
}

std::optional<double> sumOf(const DeviceCase& c, Metric a, Metric b)
{
    return c.value(a) || c.value(b) ? std::optional(c.value(a).value_or(0) + c.value(b).value_or(0)) : std::nullopt;
}

void judgeRemapFailure(DeviceCase& c)
{
    const auto failed = c.value(Metric::RemapFailure);
    if (!failed) {
        c.sheet.keep(FaultKind::RowRemapFailure);
    } else if (*failed > 0) {
        c.sheet.raise(FaultKind::RowRemapFailure, Severity::Critical,
                      u"Row remapping failed: bad memory cannot be repaired"_s,
                      u"Take the GPU out of service, run NVIDIA's field diagnostic, and ask for a replacement"_s);
    }
}

void judgeRemappedRows(DeviceCase& c, std::optional<double> rows, qint64 fresh)
{
    constexpr FaultKind kind = FaultKind::RemappedRows;
    const auto raise = [&](Severity severity, const QString& summary, const QString& action) {
        c.sheet.raise(kind, severity, summary, action, rows ? fresh : 0);
    };
    const auto pending = c.value(Metric::RemapPending);
    const QString reset = c.device.card->vendor == Vendor::Intel ? u"Power-cycle the node when it is idle"_s
                                                                 : u"Reset the GPU when it is idle"_s;
    const bool awaitsReset = c.sheet.was(kind, Severity::Warning) && c.sheet.before(kind)->last >= c.memory.resetAt;
    if (pending > 0) {
        raise(Severity::Warning, u"A row remap is pending: bad memory is still in use"_s, reset);
    } else if (!pending && rows && fresh > 0) {
        raise(Severity::Warning, u"A bad memory row was found; its spare takes over only at a reset"_s, reset);
    } else if (!pending && (awaitsReset || !rows)) {
        c.sheet.keep(kind);
    } else if (rows > 0 && !c.sheet.has(FaultKind::RowRemapFailure)) {
        raise(Severity::Notice, u"%1 remapped to spares"_s.arg(format::count(qsizetype(*rows), u"memory row")),
              u"Nothing to do unless the count keeps rising"_s);
    }
}

void judgeRetiredPages(DeviceCase& c, std::optional<double> pages)
{
    constexpr FaultKind kind = FaultKind::RetiredPages;
    const auto pending = c.value(Metric::RetirementPending);
    const auto retired = [&pages] { return format::count(qsizetype(*pages), u"memory page") + u" retired"_s; };
    if (pages >= mostRetiredPages) {
        c.sheet.raise(kind, Severity::Critical, retired() + u": hardly any more can be"_s,
                      u"Take the GPU out of service, and ask for a replacement"_s);
    } else if (pending > 0) {
        c.sheet.raise(kind, Severity::Warning, u"A page retirement is pending: bad memory is still in use"_s,
                      u"Reload the driver, or reboot, when the node is idle"_s);
    } else if ((!pending && c.sheet.was(kind, Severity::Warning)) || !pages) {
        c.sheet.keepIf([&](const Fault& fault) {
            return fault.kind == kind && (!pending || fault.severity != Severity::Warning);
        });
    } else if (*pages > 0) {
        c.sheet.raise(kind, Severity::Notice, retired(), u"Nothing to do unless the count keeps rising"_s);
    }
}

void judgeEcc(DeviceCase& c)
{
    constexpr FaultKind kind = FaultKind::EccUncorrected;
    auto sinceLoad = c.value(Metric::EccUncorrected);
    // A failed read can come as 0, and be repeated for half a minute.
    if (const auto zero = c.trends.eccZero.update(sinceLoad == 0, c.device.readAt);
        zero && *zero < 35s && c.memory.eccVolatile > 0 && !c.sheet.isAfterGap())
        sinceLoad.reset();
    const auto lifetime = c.value(Metric::EccUncorrectedLifetime);
    const auto before = sinceLoad ? std::exchange(c.memory.eccVolatile, sinceLoad) : std::nullopt;
    const double riseOverLife = riseOfLifetime(c.memory.eccLifetime, lifetime);
    // Both count the same errors, though not always at the same poll. After a reload, all that the volatile one holds
    // is new.
    const double riseSinceLoad = !before ? 0 : *sinceLoad >= *before ? *sinceLoad - *before : *sinceLoad;
    auto& [seenOverLife, seenSinceLoad] = c.trends.eccSeen;
    const double seenBefore = std::max(seenOverLife, seenSinceLoad);
    const auto fresh = qint64(std::max(seenOverLife += riseOverLife, seenSinceLoad += riseSinceLoad) - seenBefore);
    // What one has still not shown after a while, it never will, and it must not swallow a later error.
    if (c.trends.eccApart.update(seenOverLife != seenSinceLoad, c.device.readAt) >= 2min)
        c.trends.eccSeen = {};

    const Fault* earlier = c.sheet.before(kind);
    const QString action = u"Distrust the jobs that ran on it, and reset the device"_s;
    if (fresh > 0) {
        const qint64 total = fresh + (earlier ? earlier->count : 0);
        c.sheet.raise({.kind = kind,
                       .severity = Severity::Critical,
                       .summary = format::count(total, u"uncorrectable ECC error") + u": data was lost"_s,
                       .action = action},
                      fresh);
    } else if (earlier) {
        const bool wasReset = (sinceLoad == 0 && before > 0) || (!(sinceLoad > 0) && earlier->last < c.memory.resetAt);
        if (!wasReset)
            c.sheet.keep(kind);
    } else if (sinceLoad > 0) {
        c.sheet.raise({.kind = kind,
                       .severity = Severity::Warning,
                       .summary = u"%1 since the driver was loaded"_s.arg(
                           format::count(qsizetype(*sinceLoad), u"uncorrectable ECC error")),
                       .action = action + u" when it is idle"_s},
                      qint64(*sinceLoad));
    }
}

void judgeWear(DeviceCase& c, qint64 freshRepairs)
{
    constexpr FaultKind kind = FaultKind::MemoryDegrading;
    const Time now = c.device.readAt;
    const auto warn = [&c](const QString& summary, double events) {
        c.sheet.raise(kind, Severity::Warning, summary,
                      u"Test its memory when it is idle, and plan for a replacement"_s, qint64(events));
    };

    std::vector<Time>& repairs = c.memory.repairTimes;
    if (freshRepairs > 0) {
        repairs.push_back(now);
        if (repairs.size() > worryingRepairs)
            repairs.erase(repairs.begin());
    }
    const double corrected = c.trends.correctedErrors.riseTo(c.value(Metric::EccCorrected));
    const Acceleration* rising = nullptr;
    for (Acceleration& pace : c.trends.correctedPace) {
        if (c.value(Metric::EccCorrected))
            pace.add(corrected, now);
        if (corrected > 0 && pace.isRising(*c.thresholds[Threshold::CorrectedErrors]))
            rising = &pace;
    }

    if (repairs.size() == worryingRepairs && now - repairs.front() < repairWindow) {
        warn(u"Bad memory has been found 3 times in %1"_s.arg(format::age(repairs.back() - repairs.front())),
             double(freshRepairs));
    } else if (rising) {
        const auto [first, second, third] = rising->counts();
        warn(u"Corrected errors are accelerating: %1, %2, then %3 in %4"_s.arg(
                 format::number(first), format::number(second), format::number(third), format::age(rising->period())),
             corrected);
    } else if (c.value(Metric::EccCorrected) || c.value(Metric::RemappedUncorrectable)
               || c.value(Metric::RetiredUncorrectable)) {
        c.sheet.keepFor(kind, 24h);
    } else {
        c.sheet.keep(kind);
    }
}

} // namespace

void judgeMemory(DeviceCase& c)
{
    const auto rows = sumOf(c, Metric::RemappedCorrectable, Metric::RemappedUncorrectable);
    const auto pages = sumOf(c, Metric::RetiredCorrectable, Metric::RetiredUncorrectable);
    // Each count by itself: one that is newly exported, or missing for a poll, would make a sum jump.
    qint64 fresh = 0;
    for (size_t i = 0; i < repairMetrics.size(); ++i)
        fresh += qint64(riseOfLifetime(c.memory.repairs[i], c.value(repairMetrics[i])));
    judgeRemapFailure(c);
    judgeRemappedRows(c, rows, fresh);
    judgeRetiredPages(c, pages);
    judgeEcc(c);
    judgeWear(c, fresh);
}

} // namespace rackglass
