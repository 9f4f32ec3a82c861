#pragma once

#include <QMap>
#include <QString>

#include <vector>

namespace rackglass {

/// A row of a vendor tool's answer, by the tool's own names for the fields.
using ToolRow = QMap<QString, QString>;

/// The rows of the comma-separated table whose heading has that field. Units are dropped from the heading.
std::vector<ToolRow> rowsOfTable(const QString& text, const QString& field);
/// A row for each GPU in amd-smi's JSON, with paths such as "power.socket_power" for names.
std::vector<ToolRow> rowsOfAmdJson(const QString& text);

} // namespace rackglass
