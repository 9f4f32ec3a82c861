#include "models/fleet/device_table.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/details.h"
#include "models/fleet/layer.h"

namespace rackglass::table {
namespace {

std::optional<double> numberIn(const Line& line, Column column)
{
    if (column == Column::Health)
        return double(line.health());
    if (!line.device)
        return std::nullopt;
    switch (column) {
    case Column::Index: return line.device->index();
    case Column::Temperature: return presentValue(*line.device, Layer::Temperature);
    case Column::MemoryTemperature: return line.device->reading(Metric::MemoryTemperature);
    case Column::Power: return presentValue(*line.device, Layer::Power);
    case Column::Utilization: return presentValue(*line.device, Layer::Utilization);
    case Column::Memory: return presentValue(*line.device, Layer::Memory);
    case Column::Errors: return presentValue(*line.device, Layer::Errors);
    default: return std::nullopt;
    }
}

/// The worst fault, else why there are no readings, else who is using it.
QString statusOf(const Line& line)
{
    const auto fault = std::ranges::find_if(
        line.node->faults, [&line](const Fault& each) { return !each.slot || each.slot == line.slot(); });
    if (fault != line.node->faults.end())
        return fault->summary;
    if (!line.device)
        return inWords(line.node->state);
    if (line.device->state != DeviceState::Reporting)
        return inWords(line.device->state);
    const Card& card = *line.device->card;
    if (!card.jobs.isEmpty())
        return u"job "_s + card.jobs.join(u", ");
    return card.pods.isEmpty() ? QString() : u"pod "_s + card.pods.join(u", ");
}

/// Comparing numbers is several times faster than comparing the texts at each step of a sort.
std::vector<std::optional<double>> ranksOfTexts(const std::vector<Line>& lines, Column column)
{
    std::map<QString, double, decltype(&naturalLess)> ranks(naturalLess);
    QHash<QString, const double*> rankOfText;
    std::vector<const double*> rankOfLine;
    for (const Line& line : lines) {
        const QString value = text(line, column);
        const double*& rank = rankOfText[value];
        if (!rank && !value.isEmpty())
            rank = &ranks[value];
        rankOfLine.push_back(rank);
    }
    double next = 0;
    for (auto& [value, rank] : ranks)
        rank = next++;

    std::vector<std::optional<double>> result;
    result.reserve(lines.size());
    for (const double* rank : rankOfLine)
        result.push_back(rank ? std::optional(*rank) : std::nullopt);
    return result;
}

} // namespace

QString heading(Column column)
{
    static const std::array<QString, columnCount> headings{
        u"Node"_s,   u"#"_s,     u"Health"_s, u"Temp °C"_s, u"Mem °C"_s, u"Power W"_s,
        u"Util %"_s, u"Mem %"_s, u"Errors"_s, u"Status"_s,  u"Model"_s,
    };
    return headings[size_t(column)];
}

bool isNumeric(Column column)
{
    return column == Column::Index || (column >= Column::Temperature && column <= Column::Errors);
}

QString text(const Line& line, Column column)
{
    switch (column) {
    case Column::Node: return line.node->name;
    case Column::Health: return nameOf(line.health());
    case Column::Model: return line.device ? line.device->card->model : QString();
    case Column::Status: return statusOf(line);
    default: break;
    }
    const auto number = numberIn(line, column);
    return number ? format::number(*number) : u"–"_s;
}

void sort(std::vector<Line>& lines, Order order)
{
    if (order == Order())
        return;
    const bool isText = order.column == Column::Model || order.column == Column::Status;
    const auto ranks = isText ? ranksOfTexts(lines, order.column) : std::vector<std::optional<double>>();

    std::vector<std::pair<double, Line>> keyed;
    keyed.reserve(lines.size());
    double nodeRank = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
        nodeRank += i > 0 && lines[i].node != lines[i - 1].node ? 1 : 0;
        auto key = isText ? ranks[i] : numberIn(lines[i], order.column);
        if (order.column == Column::Node)
            key = nodeRank;
        else if (order.column == Column::Status && key) // the worst first, then by text
            *key -= double(lines[i].health()) * double(lines.size());
        const double sign = order.descending ? -1 : 1;
        keyed.emplace_back(key ? sign * *key : std::numeric_limits<double>::infinity(), lines[i]);
    }
    std::ranges::stable_sort(keyed, {}, &std::pair<double, Line>::first);
    std::ranges::transform(keyed, lines.begin(), &std::pair<double, Line>::second);
}

} // namespace rackglass::table
