#include "models/telemetry/dialect.h"

#include "models/core/text.h"
#include "models/telemetry/dialect_file.h"

#include <QDir>

namespace rackglass {
namespace {

bool applies(const SeriesRule& rule, const exposition::Series& series)
{
    const Dialect& dialect = *rule.dialect;
    const auto has = [&](const std::string& label) { return !series.label(label).empty(); };
    const auto listed = [&](const auto& entry) {
        return std::ranges::contains(entry.second, series.label(entry.first));
    };
    if (!std::ranges::all_of(rule.where, listed) || std::ranges::any_of(rule.unless, listed))
        return false;
    if (std::holds_alternative<HostField>(rule.target))
        return true;
    // A suffix alone is weak evidence, so then the row must have the dialect's own index label.
    const bool hasUuid = std::ranges::any_of(dialect.labels.uuid, has);
    const bool namesDevice = std::ranges::any_of(dialect.labels.index, has) || (hasUuid && !dialect.anyPrefix);
    // A device's row can carry any label of its pod, but a link's row never has the UUID label.
    return namesDevice && (hasUuid || std::ranges::none_of(dialect.skipRowsWith, has));
}

} // namespace

std::optional<double> SeriesRule::convert(double raw) const
{
    if (!std::isfinite(raw) || std::ranges::contains(dialect->sentinels, raw) || std::ranges::contains(sentinels, raw))
        return std::nullopt;
    if (!bits.empty()) {
        if (raw < 0 || raw > 0xffff)
            return std::nullopt;
        const auto set = std::ranges::find_if(bits, [raw](const auto& bit) { return quint32(raw) & bit.first; });
        return set == bits.end() ? 0 : set->second;
    }
    if (!steps.empty()) {
        const auto reached = std::ranges::find_if(steps, [raw](const auto& step) { return raw >= step.first; });
        return reached == steps.end() ? 0 : reached->second;
    }
    if (values.empty())
        return asIsFrom && raw >= *asIsFrom ? raw : raw * multiply / divide;
    const auto found = std::ranges::find(values, raw, &std::pair<double, double>::first);
    return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Dialect::label(const exposition::Series& series, const LabelNames& spellings) const
{
    for (const std::string& spelling : spellings) {
        if (const std::string_view value = series.label(spelling);
            !value.empty() && !std::ranges::contains(placeholders, value))
            return value;
    }
    return {};
}

Result<std::unique_ptr<const Dialects>> Dialects::load(const QString& userFolder)
{
    std::map<QString, QString> files;
    for (const QString& folder : {u":/dialects"_s, userFolder}) {
        for (const QFileInfo& file : QDir(folder).entryInfoList({u"*.json"_s}, QDir::Files))
            files[file.fileName()] = file.filePath();
    }

    auto dialects = std::make_unique<Dialects>();
    for (const auto& [name, path] : files) {
        Dialect& dialect = dialects->m_dialects.emplace_back();
        if (const auto read = readDialectFile(path, dialect); !read)
            return failure(read.error());
        for (const SeriesRule& rule : dialect.rules) {
            for (const std::string& series : rule.names) {
                dialects->m_rulesByName[series].push_back(&rule);
                if (dialect.anyPrefix)
                    dialects->m_rulesBySuffix.emplace_back(series, &rule);
            }
        }
    }
    return dialects;
}

const Dialect* Dialects::usualOn(int port) const
{
    const auto found = std::ranges::find(m_dialects, port, &Dialect::port);
    return found == m_dialects.end() ? nullptr : &*found;
}

std::vector<const SeriesRule*> Dialects::rulesNamed(std::string_view name) const
{
    if (const auto named = m_rulesByName.find(name); named != m_rulesByName.end())
        return named->second;
    std::vector<const SeriesRule*> rules;
    for (const auto& [suffix, rule] : m_rulesBySuffix) {
        if (name.ends_with(suffix))
            rules.push_back(rule);
    }
    return rules;
}

const SeriesRule* Dialects::ruleFor(const exposition::Series& series) const
{
    if (const auto named = m_rulesByName.find(series.name); named != m_rulesByName.end()) {
        const auto rule = std::ranges::find_if(named->second, [&](auto* each) { return applies(*each, series); });
        return rule == named->second.end() ? nullptr : *rule;
    }
    for (const auto& [suffix, rule] : m_rulesBySuffix) {
        if (series.name.ends_with(suffix) && applies(*rule, series))
            return rule;
    }
    return nullptr;
}

} // namespace rackglass
