#include "models/telemetry/smi_report.h"

#include "models/core/json.h"
#include "models/core/text.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

bool isPlaceholder(const QString& value)
{
    return value.isEmpty() || value.startsWith(u'[') || value == u"N/A" || value == u"ERR!";
}

/// None where the cell says that there is no such reading; NaN where reading it failed.
std::optional<double> numberIn(const QString& cell)
{
    // The last four are the numbers of NVIDIA's recovery actions.
    static const QHash<QString, double> words{
        {u"No"_s, 0},     {u"Yes"_s, 1},       {u"None"_s, 0},           {u"Reset"_s, 1},
        {u"Reboot"_s, 2}, {u"Drain P2P"_s, 3}, {u"Drain and Reset"_s, 4}};
    if (cell == u"[Unknown Error]" || cell == u"ERR!" || cell.startsWith(u"[GPU "))
        return std::numeric_limits<double>::quiet_NaN();
    if (words.contains(cell))
        return words.value(cell);
    bool isNumber = false;
    const double number =
        cell.startsWith(u"0x") ? double(cell.toULongLong(&isNumber, 16)) : cell.section(u' ', 0, 0).toDouble(&isNumber);
    return isNumber ? std::optional(number) : std::nullopt;
}

void addNvidia(const RemoteOutcome& outcome, std::vector<SmiReport::Board>& boards)
{
    const std::vector<ToolRow> repairs = rowsOfTable(outcome.section(u"nvidia-rows"_s), u"gpu_bus_id"_s);
    for (ToolRow row : rowsOfTable(outcome.section(u"nvidia-smi"_s), u"uuid"_s)) {
        for (const ToolRow& repair : repairs) {
            if (repair.value(u"gpu_bus_id"_s) == row.value(u"pci.bus_id"_s))
                row.insert(repair);
        }
        const QStringList cells = row.values();
        if (cells.contains(u"[GPU is lost]"))
            row.insert(u"lost"_s, u"1"_s);
        if (cells.contains(u"[GPU requires reset]"))
            row.insert(u"gpu_recovery_action"_s, u"Reset"_s);
        boards.push_back({u"nvidia-smi"_s, row});
    }
    static const QRegularExpression address(uR"([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)"_s);
    for (const QString& lost : outcome.sections(u"nvidia-lost"_s)) {
        boards.push_back({u"nvidia-smi"_s,
                          {{u"index"_s, lost.section(u'\n', 0, 0)},
                           {u"pci.bus_id"_s, address.match(lost).captured()},
                           {u"lost"_s, u"1"_s}}});
    }
}

void addAmd(const RemoteOutcome& outcome, std::vector<SmiReport::Board>& boards)
{
    QMap<int, ToolRow> gpus;
    for (const QString& answer : outcome.sections(u"amd-smi"_s)) {
        for (const ToolRow& row : rowsOfAmdJson(answer))
            gpus[row.value(u"gpu"_s).toInt()].insert(row);
    }
    for (const ToolRow& row : std::as_const(gpus))
        boards.push_back({u"amd-smi"_s, row});
}

/// Going by vendor and class. AMD's built-in graphics are left out, since amd-smi need not know them.
bool hasCardsFor(const QString& tool, const QString& pciAliases)
{
    static const QHash<QString, QRegularExpression> cards{
        {u"nvidia-smi"_s, QRegularExpression(u"v000010DE.*bc03"_s)},
        {u"hl-smi"_s, QRegularExpression(u"v00001DA3"_s)},
        {u"amd-smi"_s, QRegularExpression(u"v00001002.*bc(12|03sc80)"_s)}};
    return pciAliases.contains(cards.value(tool));
}

} // namespace

QString SmiReport::Board::field(std::initializer_list<QStringView> names) const
{
    for (const QStringView name : names) {
        if (const QString value = row.value(name.toString()); !isPlaceholder(value))
            return printable(value);
    }
    return {};
}

SmiReport SmiReport::of(const RemoteOutcome& outcome)
{
    const QStringList tools = outcome.sections(u"tool"_s);
    if (outcome.failure) {
        const bool hangs = outcome.failure->kind == SshFailure::Kind::Deadline && !tools.isEmpty();
        return {.error = hangs ? u"%1 hangs: %2"_s.arg(printable(tools.back()), outcome.failure->message)
                               : outcome.failure->message};
    }
    SmiReport report;
    addNvidia(outcome, report.boards);
    for (const ToolRow& row : rowsOfTable(outcome.section(u"hl-smi"_s), u"uuid"_s))
        report.boards.push_back({u"hl-smi"_s, row});
    addAmd(outcome, report.boards);

    QStringList complaints;
    for (const QString& tool : tools) {
        const bool hasListed = std::ranges::contains(report.boards, tool, &Board::tool);
        if (hasListed || (!report.boards.empty() && !hasCardsFor(tool, outcome.section(u"pci"_s))))
            continue;
        const QString said = printable(outcome.section(tool).section(u'\n', 0, 0));
        complaints << tool + u": "_s
                          + (said.isEmpty() || said.contains(u", uuid,") || said.startsWith(u'[')
                                 ? u"No devices were found"_s
                                 : said);
    }
    if (!report.boards.empty() && complaints.isEmpty())
        return report;
    report.isEmpty = complaints.filter(u"No devices were found"_s).size() == complaints.size();
    report.error = tools.isEmpty() ? u"none of nvidia-smi, hl-smi and amd-smi is installed"_s : complaints.join(u"; ");
    return report;
}

std::string SmiReport::asMetrics(const SlurmNode& slurm) const
{
    static const QRegularExpression unfit(u"[^A-Za-z0-9]"_s);
    QString text;
    for (const Board& board : boards) {
        QStringList labels;
        const auto label = [&labels](QStringView name, QString value) {
            if (!value.isEmpty())
                labels << u"%1=\"%2\""_s.arg(name, value.replace(u'\\', u"\\\\"_s).replace(u'"', u"\\\""_s));
        };
        label(u"index", board.index());
        label(u"uuid", board.field({u"uuid"}));
        label(u"partition", board.field({u"partition_id"}));
        const QString ending = u"{%1} "_s.arg(labels.join(u','));
        label(u"serial", board.field({u"serial", u"board.product_serial", u"asic.asic_serial"}));
        label(u"model", board.field({u"name", u"asic.market_name"}));
        label(u"pci", board.pciAddress());
        label(u"driver", board.field({u"driver_version", u"driver.version", u"driver.driver_version"}));
        if (slurm.hasHandedOut(board.index().toInt()))
            label(u"job", slurm.isWhollyTaken ? u"perhaps allocated by Slurm"_s : u"allocated by Slurm"_s);

        const QString prefix = QString(board.tool).replace(u'-', u'_') + u':';
        text += u"%1listed{%2} 1\n"_s.arg(prefix, labels.join(u','));
        for (const auto [name, cell] : board.row.asKeyValueRange()) {
            if (const auto number = numberIn(cell))
                text += prefix + QString(name).replace(unfit, u"_"_s) + ending
                        + (std::isnan(*number) ? u"NaN"_s : QString::number(*number, 'g', 17)) + u'\n';
        }
    }
    return text.toStdString();
}

} // namespace rackglass
