#include "models/reports/html.h"

#include "models/core/format.h"

namespace rackglass::html {
namespace {

constexpr QStringView pageStyle =
    u"body{font:14px/1.45 sans-serif;color:#181c24;max-width:980px;margin:2em auto;padding:0 1em}"
    "h1{margin-bottom:0}h2{margin-top:1.8em;font-size:1.15em}table{border-collapse:collapse}"
    "td,th{text-align:left;vertical-align:top;padding:3px 18px 3px 0;white-space:pre-wrap;border-bottom:1px solid "
    "#e6e8ec}"
    "th{white-space:pre}th,small{color:#5b6472;font-weight:normal}.verdict{border-left:4px solid "
    "#888;padding:1px "
    "14px;margin:1.5em 0;background:#f5f6f8}"
    ".critical{border-color:#d92b22}.warning{border-color:#e09400}svg{width:49%;font-size:11px}text{fill:#5b6472}";

} // namespace

QString utcText(Time time)
{
    return format::iso(time).first(19).replace(u'T', u' ');
}

QString element(QStringView tag, const QString& text)
{
    return text.isEmpty() ? QString() : u"<%1>%2</%1>"_s.arg(tag, text.toHtmlEscaped());
}

QString section(const QString& title, const std::vector<QStringList>& rows)
{
    QString html;
    for (const QStringList& row : rows) {
        html += u"<tr><th>%1</th>"_s.arg(row.front().toHtmlEscaped());
        for (const QString& cell : row.sliced(1))
            html += u"<td>%1</td>"_s.arg(cell.toHtmlEscaped());
        html += u"</tr>\n"_s;
    }
    return rows.empty() ? QString() : u"%1\n<table>\n%2</table>\n"_s.arg(element(u"h2", title), html);
}

QString section(const QString& title, const std::vector<Details::Fact>& facts)
{
    std::vector<QStringList> rows;
    rows.reserve(facts.size());
    for (const auto& [label, value] : facts)
        rows.push_back({label, value.isEmpty() ? u"not exported"_s : value});
    return section(title, rows);
}

QByteArray page(const QString& title, const QString& body)
{
    return (u"<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
            "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"_s
            + element(u"title", title) + u"<style>"_s + pageStyle.toString() + u"</style></head><body>\n"_s
            + element(u"h1", title) + body + u"</body></html>\n"_s)
        .toUtf8();
}

} // namespace rackglass::html
