#include "models/faults/log_catalog.h"

#include "models/core/json.h"
#include "models/core/text.h"

#include <QFile>

namespace rackglass {

Result<LogCatalog> LogCatalog::load(const QString& userFile)
{
    LogCatalog catalog;
    return (QFile::exists(userFile) ? catalog.read(userFile) : Result<>())
        .and_then([&catalog] { return catalog.read(u":/kernel-log.json"_s); })
        .transform([&catalog] { return catalog; });
}

Result<> LogCatalog::read(const QString& path)
{
    return readJsonFile(path, [this](const Json& json) {
        for (const Json& entry : json.get<std::vector<Json>>()) {
            Rule& rule = m_rules.emplace_back();
            QString pattern;
            JsonFields(entry)
                .required("match", pattern)
                .optional("resets", rule.resets)
                .optional("lasts", rule.lasts)
                .optional("kind", rule.kind)
                .optional("code", rule.code)
                .optional("severity", rule.severity)
                .optional("family", rule.family)
                .optional("summary", rule.summary)
                .optional("action", rule.action)
                .finish();
            rule.pattern.setPattern(pattern);
            if (!rule.pattern.isValid())
                throw std::invalid_argument(
                    u"\"match\": %1: %2"_s.arg(pattern, rule.pattern.errorString()).toStdString());
            if (rule.kind != FaultKind::Xid && (rule.kind < FaultKind::Sxid || rule.kind > FaultKind::KernelLog))
                throw std::invalid_argument(R"("kind" is one of xid, sxid, pcie_error, kernel_log)");
            if (!rule.resets && rule.kind != FaultKind::Xid
                && (!rule.severity || rule.summary.isEmpty() || rule.action.isEmpty()))
                throw std::invalid_argument(R"(a rule needs a "severity", a "summary" and an "action")");
        }
    });
}

Fault LogCatalog::Rule::faultFor(const QRegularExpressionMatch& match, const XidCatalog& xids) const
{
    const auto number = match.hasCaptured(u"code") ? std::optional(match.captured(u"code").toInt()) : code;
    Fault fault = kind == FaultKind::Xid ? xids.faultFor(number.value_or(0))
                                         : Fault{.kind = kind, .code = number, .family = family};
    // An exporter shows the bare code, whose milder fault must not take this one's place.
    if (kind == FaultKind::Xid && severity > fault.severity)
        fault.kind = FaultKind::KernelLog;
    fault.severity = severity.value_or(fault.severity);
    if (!summary.isEmpty())
        fault.summary = QString(summary).replace(u"%1"_s, QString::number(number.value_or(0)));
    fault.action = action.isEmpty() ? fault.action : action;
    return fault;
}

void LogCatalog::decode(const std::vector<Line>& lines, const XidCatalog& xids, KernelLog& log) const
{
    static const QRegularExpression naming(uR"(NVRM: GPU at PCI:\S+ (GPU-[0-9a-f-]+))"_s);
    static const QRegularExpression gaudiIndex(uR"(habanalabs hl(\d+):)"_s);
    QHash<QString, QString> uuids;
    QString lastNamed;
    for (const auto& [time, boot, stamp, text] : lines) {
        if (const auto named = naming.match(text); named.hasMatch())
            uuids.insert(boot + pciDevice(text), named.captured(1));
        // dmesg splits a message that names the GPU in one line and its trouble in another.
        if (text.contains(u"NVRM: The NVIDIA GPU"))
            lastNamed = pciDevice(text);
        QRegularExpressionMatch match;
        const auto rule = std::ranges::find_if(
            m_rules, [&, &line = text](const Rule& each) { return (match = each.pattern.match(line)).hasMatch(); });
        if (rule == m_rules.end())
            continue;
        const auto numbered = gaudiIndex.match(text);
        const auto index = numbered.hasMatch() ? std::optional(numbered.captured(1).toInt()) : std::nullopt;
        QString pci = index ? QString() : pciDevice(match.hasCaptured(u"pci") ? match.captured(u"pci") : text);
        if (rule->resets) {
            // A driver says that it is loading only after it has tried each device, and what it found then stands.
            log.resets.push_back({pci.isEmpty() && !index ? time - 30s : time, pci, index});
            continue;
        }
        pci = pci.isEmpty() && text.contains(u"fallen off") ? lastNamed : pci;
        Fault fault = rule->faultFor(match, xids);
        fault.since = fault.last = time;
        log.entries.push_back(
            {fault, printable(text.simplified(), 400), boot, stamp, pci, uuids.value(boot + pci), index, rule->lasts});
    }
}

} // namespace rackglass
