#include "models/inventory/table_list.h"

#include "models/core/text.h"

#include <QRegularExpression>

#include <csv.h>

namespace rackglass {

namespace {

/// A title and some notes may come first.
constexpr qsizetype mostLinesAboveHeading = 30;
constexpr qsizetype mostColumns = 500;

const QRegularExpression& likeAHost()
{
    static const QRegularExpression pattern(uR"(\A[A-Za-z][\w.-]*\d\z|\A[\d.]{7,}(:\d+)?\z)"_s);
    return pattern;
}

struct TableRow
{
    int line = 0;
    QStringList cells;
};

/// Without empty rows and comments. It fails where a quote is left open, which would swallow the rows after it.
Result<std::vector<TableRow>> rowsIn(const QStringList& lines, char separator, bool isHostFirst)
{
    struct Reading
    {
        std::vector<TableRow> rows;
        TableRow open;
    } reading;
    const auto takeCell = [](void* cell, size_t size, void* state) {
        QStringList& cells = static_cast<Reading*>(state)->open.cells;
        // A spreadsheet can add thousands of empty ones.
        if (cells.size() <= mostColumns || (size > 0 && cells.size() == mostColumns + 1))
            cells << QString::fromUtf8(static_cast<const char*>(cell), qsizetype(size)).simplified();
    };
    const auto takeRow = [](int, void* state) {
        auto& [rows, open] = *static_cast<Reading*>(state);
        while (!open.cells.isEmpty() && open.cells.back().isEmpty())
            open.cells.removeLast();
        if (TableRow row = std::exchange(open, {}); !row.cells.isEmpty())
            rows.push_back(std::move(row));
    };
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    for (int i = 0; i < lines.size(); ++i) {
        // Another column can hold "#1001" or "#N/A".
        const QString line = lines[i].trimmed() + u' ';
        if (reading.open.line == 0
            && (line.size() == 1 || line.startsWith(isHostFirst ? u"#" : u"# ") || line.startsWith(u"##")))
            continue;
        reading.open.line = reading.open.line == 0 ? i + 1 : reading.open.line;
        const QByteArray bytes = lines[i].toUtf8() + '\n';
        csv_parse(&parser, bytes.constData(), size_t(bytes.size()), takeCell, takeRow, &reading);
    }
    csv_free(&parser);
    if (reading.open.line > 0)
        return failure(u"line %1: a quote is not closed"_s.arg(reading.open.line));
    return std::move(reading.rows);
}

struct Heading
{
    static Heading of(const TableRow& row)
    {
        static const QRegularExpression separators(uR"([^\p{L}\p{N}_.-]+)"_s);
        Heading heading{row.line};
        QStringList bare;
        for (const QString& cell : row.cells) {
            heading.keys << cell.toLower().replace(separators, u" "_s).trimmed().replace(u' ', u'_');
            bare << cell.toLower().remove(u' ').remove(u'_').remove(u'-');
        }
        const auto firstOf = [&bare](const QString& names) {
            const QStringList wanted = names.split(u' ');
            const auto found = std::ranges::find_first_of(wanted, bare);
            return found == wanted.end() ? -1 : bare.indexOf(*found);
        };
        heading.host = firstOf(u"host hostname hosts hostnames node nodename nodes nodelist fqdn"_s);
        heading.address = firstOf(u"target ipaddress ip primaryip primaryipv4 primaryip4 address instance url"_s);
        heading.isSure = heading.isFound();
        if (heading.host < 0)
            heading.host = firstOf(u"server servername machine device name"_s);
        return heading;
    }

    bool isFound() const { return host >= 0 || address >= 0; }

    int line = 0;
    QStringList keys;
    qsizetype host = -1;
    qsizetype address = -1;
    /// A title can say "Name" too.
    bool isSure = false;
};

/// By pattern, since QUrl takes no range.
Result<QString> withPort(const QString& address, const QString& port)
{
    static const QRegularExpression bareIpv6(uR"(\A[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,}\z)"_s);
    if (address.contains(bareIpv6))
        return u"[%1]:%2"_s.arg(address, port);
    static const QRegularExpression form(uR"(\A((?:\w+://)?[^/?]*?)(?::(\d+))?([/?].*)?\z)"_s);
    const auto parts = form.match(address);
    if (const QString own = parts.captured(2); !own.isEmpty() && own != port)
        return failure(u"this row has two ports, %1 and %2"_s.arg(own, port));
    return parts.captured(1) + u':' + port + parts.captured(3);
}

ListedTargets targetsIn(const TableRow& row, const Heading& heading)
{
    static const QRegularExpression network(uR"((?<=[\da-fA-F])/\d{1,3}\z)"_s);
    static const QRegularExpression total(uR"(\A(grand )?(totals?|sum|count):?\z)"_s,
                                          QRegularExpression::CaseInsensitiveOption);
    const QString host = row.cells.value(heading.host);
    QString address = row.cells.value(heading.address);
    // Beside a host there can be "DHCP", or "p5.48xlarge" under "instance".
    const bool isAddress = host.isEmpty() || address.contains(u':')
                           || (address.contains(u'.') && heading.keys[heading.address] != u"instance");
    address = !isAddress ? host : address.contains(u"://") ? address : address.remove(network);
    if (address.contains(total))
        return {row.line, {address}, {}, u"this row looks like a total"_s};
    if (address.isEmpty())
        return {row.line, {u"line %1"_s.arg(row.line)}, {}, u"this row has no host"_s};
    if (row.cells.size() > heading.keys.size())
        return {row.line,
                {address},
                {},
                u"this row has more cells than the heading. A cell with a separator in it needs quotes"_s};

    Labels labels;
    for (qsizetype i = 0; i < row.cells.size(); ++i) {
        if (i != heading.host && (i != heading.address || !isAddress) && !heading.keys[i].isEmpty()
            && !row.cells[i].isEmpty())
            labels.insert(heading.keys[i], row.cells[i]);
    }
    if (address != host && !host.isEmpty() && !labels.contains(u"name"_s))
        labels.insert(u"name"_s, host.toLower());
    // pandas writes 9400.0 where a column has a blank, and a spreadsheet may write 9,400.
    static const QRegularExpression number(uR"(\A(?:(\d+)(?:[.,]0{1,2})?|(\d{1,2})[.,' ](\d{3}))\z)"_s);
    const auto digits = number.match(labels.value(u"port"_s));
    const QString port = digits.captured(1) + digits.captured(2) + digits.captured(3);
    // A low one is a switch's, or that of SSH.
    if (port.toDouble() >= 1024) {
        labels.remove(u"port"_s);
        const auto whole = withPort(address, port);
        if (!whole)
            return {row.line, {address}, {}, whole.error()};
        address = *whole;
    }
    return {row.line, {address}, labels};
}

Result<NodeList> listUnder(const Heading& heading, const std::vector<TableRow>& rows)
{
    for (const QString& key : heading.keys) {
        if (!key.isEmpty() && heading.keys.count(key) > 1)
            return failure(u"line %1: two columns are called %2"_s.arg(QString::number(heading.line), printable(key)));
    }
    NodeList list;
    QHash<QString, size_t> places;
    for (const TableRow& row : rows) {

        const QString first = row.cells.value(heading.host >= 0 ? heading.host : heading.address);
        if (row.line < heading.line && row.cells.size() == heading.keys.size() && first.contains(likeAHost()))
            list.push_back({row.line, {first}, {}, u"this row is above the heading"_s});
        // Tables that were pasted together repeat their heading.
        if (row.line <= heading.line
            || (first.size() < 20 && !first.contains(likeAHost()) && Heading::of(row).keys == heading.keys))
            continue;
        ListedTargets targets = targetsIn(row, heading);
        const size_t twin = places.value(targets.patterns.front().toLower(), list.size());
        places.insert(targets.patterns.front().toLower(), twin);
        for (const auto [key, value] : targets.labels.asKeyValueRange()) {
            if (twin < list.size() && list[twin].labels.value(key, value) != value)
                targets.problem = u"line %1 gives it another %2"_s.arg(QString::number(list[twin].line), key);
        }
        list.push_back(std::move(targets));
    }
    return list;
}

/// Without a name that says so, a table has to look like one: in a plain list, "node" or "server" can be a host.
bool looksLikeTable(const Heading& heading, const QStringList& lines, QChar separator)
{
    if (heading.keys.size() == 1)
        return heading.line == 1 && (heading.keys.front().startsWith(u"host") || heading.keys.front() == u"nodelist");
    const auto next = std::ranges::find_if(lines.begin() + heading.line, lines.end(), [](const QString& line) {
        return !line.trimmed().isEmpty() && !line.startsWith(u'#');
    });
    const QString& own = lines[heading.line - 1];
    return heading.keys.indexOf(likeAHost()) < 0 && !own.contains(u" #")
           && (next == lines.end() || next->count(separator) >= own.count(separator));
}

} // namespace

std::optional<Result<NodeList>> tableList(const QStringList& lines, bool isNamedAsTable)
{
    Heading best;
    char separator = 0;
    bool hasColumns = false;
    const auto rankOf = [](const Heading& heading) {
        return std::pair(heading.isSure, std::min<qsizetype>(heading.keys.size(), 2));
    };
    for (int i = 0; i < std::min(lines.size(), mostLinesAboveHeading); ++i) {
        for (const char each : {',', ';', '\t'}) {
            const std::vector rows = rowsIn({lines[i].left(100'000)}, each, false).value_or(std::vector<TableRow>());
            if (rows.empty() || rows.front().cells.size() > mostColumns || lines[i].contains(u'='))
                continue;
            const Heading heading = Heading::of({i + 1, rows.front().cells});
            hasColumns |= heading.keys.size() > 1 && i > 0;
            // Under a heading, a row can have "node" for its role.
            const bool isRow = best.isFound() && best.line <= i && heading.keys.indexOf(likeAHost()) >= 0;
            if (heading.isFound() && !isRow && rankOf(heading) > rankOf(best)
                && (isNamedAsTable || looksLikeTable(heading, lines, QLatin1Char(each))))
                std::tie(best, separator) = std::pair(heading, each);
        }
    }
    if (!best.isFound() && isNamedAsTable && hasColumns)
        return failure(u"no heading says which column has the hosts. Call that one host"_s);
    if (!best.isFound())
        return std::nullopt;
    return rowsIn(lines, separator, best.host == 0 || best.address == 0).and_then(std::bind_front(listUnder, best));
}

} // namespace rackglass
