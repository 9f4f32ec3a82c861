#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The Prometheus text format and OpenMetrics, a line at a time. Every view points into the caller's text.
namespace rackglass::exposition {

/// Walks the lines that hold samples, passing over blank lines and comments.
class Lines
{
public:
    explicit Lines(std::string_view body);
    /// Without the space around it.
    std::optional<std::string_view> next();

private:
    std::string_view m_rest;
};

struct Label
{
    std::string_view name;
    /// Still escaped.
    std::string_view value;
};

/// The part of a line that names a series.
struct Series
{
    std::string_view name;
    std::vector<Label> labels;
    /// Where the value begins.
    size_t length = 0;

    /// Still escaped. Empty where absent: the format makes no difference.
    std::string_view label(std::string_view labelName) const;
};

/// Fills `series`, whose memory is reused, or returns false for a bad line.
bool parseSeries(std::string_view line, Series& series);

/// Reads what follows a series: its value, then perhaps a timestamp and an exemplar, which are dropped.
std::optional<double> parseValue(std::string_view text);

std::string unescape(std::string_view labelValue);

} // namespace rackglass::exposition
