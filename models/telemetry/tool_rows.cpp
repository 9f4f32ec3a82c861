#include "models/telemetry/tool_rows.h"

#include "models/core/json.h"
#include "models/core/text.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

void flatten(const Json& json, const QString& path, ToolRow& row)
{
    if (json.is_object() && json.contains("value")) {
        flatten(json["value"], path, row);
    } else if (json.is_structured() && path.count(u'.') < 8) {
        for (const auto& item : json.items())
            flatten(item.value(), (path.isEmpty() ? path : path + u'.') + QString::fromStdString(item.key()), row);
    } else if (json.is_primitive()) {
        row.insert(path, json.is_string() ? json.get<QString>() : QString::fromStdString(json.dump()));
    }
}

} // namespace

std::vector<ToolRow> rowsOfTable(const QString& text, const QString& field)
{
    static const QRegularExpression unit(uR"( \[[^\]]*\])"_s);
    QStringList names;
    std::vector<ToolRow> rows;
    for (const QString& line : text.split(u'\n')) {
        QStringList cells = line.split(u", "_s);
        if (cells.contains(field)) {
            names = QString(line).remove(unit).split(u", "_s);
            continue;
        }
        if (names.isEmpty() || cells.size() < names.size())
            continue;
        // Nothing is quoted, so a name with a comma takes several cells.
        const qsizetype name = std::max(names.indexOf(u"name"), names.indexOf(u"process_name"));
        while (cells.size() > names.size() && name >= 0) {
            const QString rest = cells.takeAt(name + 1);
            cells[name] += u", "_s + rest;
        }
        ToolRow& row = rows.emplace_back();
        for (qsizetype i = 0; i < names.size(); ++i)
            row.insert(names[i].trimmed(), cells[i].trimmed());
    }
    return rows;
}

std::vector<ToolRow> rowsOfAmdJson(const QString& text)
{
    // Warnings can come before and after it.
    static const QRegularExpression document(uR"(^(\[\s*\{|\{).*[\]}]\s*$)"_s,
                                             QRegularExpression::MultilineOption
                                                 | QRegularExpression::DotMatchesEverythingOption);
    const Json json = Json::parse(document.match(text).captured().toStdString(), nullptr, false);
    const Json& list = json.contains("gpu_data") ? json["gpu_data"] : json;
    std::vector<ToolRow> rows;
    for (const Json& gpu : list.is_array() ? list : Json::array({list})) {
        if (gpu.contains("gpu"))
            flatten(gpu, {}, rows.emplace_back());
    }
    return rows;
}

} // namespace rackglass
