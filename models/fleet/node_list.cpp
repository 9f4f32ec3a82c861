#include "models/fleet/node_list.h"

#include "models/core/text.h"
#include "models/fleet/host_range.h"

#include <QRegularExpression>

namespace rackglass {

namespace {

QStringList wordsIn(const QString& line)
{
    // A password may hold a comma, and half of it must not become a host name.
    static const QRegularExpression password(uR"(:[^\s"]*@)"_s);
    if (line.contains(password))
        return splitOutsideBrackets(line, [](QChar c) { return c.isSpace(); });
    return splitOutsideBrackets(line, [](QChar c) { return c.isSpace() || c == u',' || c == u';'; });
}

void addLine(NodeList& list, int number, QString line)
{
    static const QRegularExpression comment(uR"re("[^"]*"(*SKIP)(*FAIL)|(^|\s)#.*)re"_s); // outside quotes
    static const QRegularExpression label(uR"(^([A-Za-z_][\w.-]*)=(.*)$)"_s);
    static const QRegularExpression spacedEquals(uR"((\s[A-Za-z_][\w.-]*)\s+=\s*)"_s);
    line.remove(comment).replace(spacedEquals, uR"(\1=)"_s);
    if (line.count(u'"') % 2 != 0) {
        list.push_back({number, {line.trimmed()}, {}, u"a quote is not closed"_s});
        return;
    }

    // Labels belong to the targets before them.
    ListedTargets targets{number};
    for (const QString& word : wordsIn(line)) {
        const auto match = label.match(word);
        if (match.hasMatch() && targets.patterns.isEmpty()) {
            list.push_back(
                {number, {match.captured(1) + u"=…"_s}, {}, u"a label goes after its target, on the same line"_s});
        } else if (match.hasMatch()) {
            targets.labels.insert(match.captured(1).toLower(), match.captured(2));
        } else {
            if (!targets.labels.isEmpty())
                list.push_back(std::exchange(targets, {number}));
            targets.patterns << word;
        }
    }
    if (!targets.patterns.isEmpty())
        list.push_back(std::move(targets));
}

} // namespace

NodeList plainList(const QStringList& lines)
{
    NodeList list;
    for (int i = 0; i < lines.size(); ++i)
        addLine(list, i + 1, lines[i]);
    return list;
}

} // namespace rackglass
