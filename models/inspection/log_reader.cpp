#include "models/inspection/log_reader.h"

#include "models/core/json.h"
#include "models/core/text.h"

namespace rackglass {
namespace {

using Lines = std::vector<LogCatalog::Line>;

Lines journalLines(const QStringList& records, Duration skew)
{
    Lines lines;
    for (const QString& record : records) {
        const Json json = Json::parse(record.toStdString(), nullptr, false);
        const auto text = [&json](const char* key) {
            return json.contains(key) && json[key].is_string() ? json[key].get<QString>() : QString();
        };
        // The kernel's own stamp is the one that dmesg shows too.
        const QString stamp = text(json.contains("_SOURCE_MONOTONIC_TIMESTAMP") ? "_SOURCE_MONOTONIC_TIMESTAMP"
                                                                                : "__MONOTONIC_TIMESTAMP");
        if (const qint64 microseconds = text("__REALTIME_TIMESTAMP").toLongLong(); microseconds > 0)
            lines.push_back(
                {Time(Duration(microseconds / 1000)) + skew, text("_BOOT_ID"), stamp.toLongLong(), text("MESSAGE")});
    }
    return lines;
}

Lines dmesgLines(const QStringList& records, const KernelLog& log)
{
    static const QRegularExpression stamped(uR"(^\[ *(\d{1,10})\.(\d{6})\] *(?:\[ *[TC]\d+\] *)?(.*))"_s);
    Lines lines;
    for (const QString& record : records) {
        if (const auto parts = stamped.match(record); parts.hasMatch()) {
            const qint64 stamp = (parts.captured(1) + parts.captured(2)).toLongLong();
            lines.push_back({log.bootedAt + Duration(stamp / 1000), log.boot, stamp, parts.captured(3)});
        } else if (!lines.empty()) {
            lines.back().text += u' ' + record.trimmed();
        }
    }
    return lines;
}

} // namespace

KernelLog readKernelLog(const RemoteOutcome& outcome, const Tables& tables, Time now)
{
    const QStringList clocks = outcome.section(u"clock"_s).split(u' ');
    if (outcome.failure || clocks.size() < 3)
        return {.problem = outcome.failure ? outcome.failure->message : u"the node's clocks could not be read"_s};
    if (const QStringList said = outcome.sections(u"unreadable"_s); !said.isEmpty()) {
        return {.problem =
                    said.front().contains(u"not permitted")
                        ? u"this user is not permitted to read it. Add them to the group adm or systemd-journal"_s
                        : printable(said.front())};
    }
    const auto seconds = [](const QString& text) { return fromSeconds(std::clamp(text.toDouble(), 0.0, 1e11)); };
    const bool isJournal = !outcome.sections(u"journal"_s).isEmpty();
    KernelLog log{.source = isJournal ? u"journal"_s : u"dmesg"_s,
                  .boot = QString(clocks[2]).remove(u'-'),
                  .bootedAt = now - seconds(clocks[1])};
    QStringList records = outcome.lines(log.source);
    log.isPartial = records.size() >= mostLogLines;
    log.isPartial |= records.removeAll(u"more"_s) > 0;

    // Readings are timed by this machine's clock. A small difference is only the time that the answer took.
    const Duration skew = now - Time(seconds(clocks[0]));
    Lines lines = isJournal ? journalLines(records, std::chrono::abs(skew) > 2s ? skew : 0s) : dmesgLines(records, log);
    if (lines.empty() && !records.isEmpty())
        return {.problem = isJournal ? printable(records.front()) : u"dmesg shows no times (printk.time is off)"_s};
    for (LogCatalog::Line& line : lines)
        line.time = std::min(line.time, now);
    tables.log.decode(lines, tables.xids, log);
    return log;
}

} // namespace rackglass
