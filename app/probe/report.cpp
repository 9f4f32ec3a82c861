#include "app/probe/report.h"

#include <array>
#include <cmath>
#include <unistd.h>

namespace rackglass::probe {

Line::Line(std::string_view event, std::string_view uuid)
{
    add("event", event);
    if (!uuid.empty())
        add("uuid", uuid);
}

Line& Line::add(std::string_view key, std::string_view text)
{
    m_json.append(",\"").append(key).append("\":\"");
    // A line stays under PIPE_BUF, which is what keeps it whole.
    for (const char letter : text.substr(0, 1000)) {
        if (letter == '"' || letter == '\\')
            m_json += '\\';
        m_json += letter >= ' ' && letter <= '~' ? letter : '?';
    }
    m_json += '"';
    return *this;
}

Line& Line::add(std::string_view key, double number)
{
    if (std::isfinite(number))
        m_json += std::format(",\"{}\":{:.6g}", key, number);
    return *this;
}

void Line::send() const
{
    sendText('{' + m_json.substr(1) + "}\n");
}

std::string Line::textIn(std::string_view line, std::string_view key)
{
    const std::string opening = '"' + std::string(key) + "\":\"";
    const size_t start = line.find(opening);
    line.remove_prefix(start == std::string_view::npos ? line.size() : start + opening.size());
    return std::string(line.substr(0, line.find('"')));
}

void sendText(std::string_view text)
{
    // Nobody is listening any more.
    if (write(STDOUT_FILENO, text.data(), text.size()) < 0)
        _exit(3);
}

void sendPulse()
{
    sendText("\n");
}

void sendWaiting()
{
    sendText("waiting\n");
}

const char* nameOf(Verdict verdict)
{
    constexpr std::array names{"pass", "warning", "not_tested", "setup_problem", "hardware_fault"};
    return names.at(size_t(verdict));
}

void sendResult(std::string_view uuid, std::string_view test, Verdict verdict, std::string_view text)
{
    Line("result", uuid).add("test", test).add("verdict", nameOf(verdict)).add("text", text).send();
}

void sendFigure(std::string_view uuid, std::string_view name, double value, double peak)
{
    Line("figure", uuid).add("name", name).add("value", value).add("peak", peak).send();
}

} // namespace rackglass::probe
