#include "models/core/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <vector>

namespace rackglass {
namespace {

/// Removes the leading digits from `text` and returns them without their leading zeros.
QStringView takeNumber(QStringView& text)
{
    const auto* end = std::ranges::find_if_not(text, [](QChar c) { return c.isDigit(); });
    const auto* start = std::find_if(text.begin(), end, [](QChar c) { return c != u'0'; });
    text = QStringView(end, text.end());
    return {start, end};
}

} // namespace

bool naturalLess(QStringView left, QStringView right)
{
    QStringView a = left;
    QStringView b = right;
    while (!a.isEmpty() && !b.isEmpty()) {
        if (a.front().isDigit() && b.front().isDigit()) {
            const QStringView x = takeNumber(a);
            const QStringView y = takeNumber(b);
            if (x != y)
                return x.size() == y.size() ? x < y : x.size() < y.size();
        } else if (a.front() == b.front() || a.front().toLower() == b.front().toLower()) {
            a = a.sliced(1);
            b = b.sliced(1);
        } else {
            return a.front().toLower() < b.front().toLower();
        }
    }
    return a.size() == b.size() ? left < right : a.isEmpty();
}

QString printable(QStringView text, qsizetype maxLength)
{
    QString result = text.left(maxLength).toString();
    for (QChar& c : result) {
        if (c.isSpace())
            c = u' ';
        else if (c.category() == QChar::Other_Control || c.category() == QChar::Other_Format)
            c = QChar::ReplacementCharacter;
    }
    return text.size() > maxLength ? result + u'…' : result;
}

QString printable(std::string_view utf8, qsizetype maxLength)
{
    constexpr size_t longestCharacter = 4;
    return printable(QString::fromUtf8(utf8.substr(0, (size_t(maxLength) + 1) * longestCharacter)), maxLength);
}

QString withoutSecrets(QString text)
{
    // Up to the last @, because a password that was not escaped can hold anything.
    static const QRegularExpression afterScheme(u"(?<=://).*@"_s);
    static const QRegularExpression withoutScheme(uR"(\S*@)"_s);
    static const QRegularExpression query(uR"(\?\S+)"_s);
    return text.remove(afterScheme).remove(withoutScheme).remove(query);
}

int editDistance(QStringView from, QStringView to)
{
    std::vector cost(from.size() + 1, std::vector<int>(to.size() + 1));
    for (int i = 0; i <= from.size(); ++i) {
        for (int j = 0; j <= to.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int change = from[i - 1] == to[j - 1] ? 0 : 1;
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost.back().back();
}

QString linesWith(const QByteArray& utf8, const QString& part)
{
    constexpr qsizetype mostLines = 3000;
    const QString text = QString::fromUtf8(utf8);
    QStringList lines;
    qsizetype count = 0;
    for (const QStringView line : text.tokenize(u'\n', Qt::SkipEmptyParts)) {
        if (line.contains(part, Qt::CaseInsensitive) && ++count <= mostLines)
            lines << printable(line, 2000);
    }
    if (count > mostLines)
        lines << u"… and %1 more lines"_s.arg(count - mostLines);
    return lines.join(u'\n');
}

} // namespace rackglass
