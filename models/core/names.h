#pragma once

#include <QStringList>

#include <array>
#include <optional>

namespace rackglass {

/// Specialised with `values`: the words for an enum in files and on the command line, in the enum's order.
template <typename Enum>
struct Names;

template <typename Enum>
QString nameOf(Enum value)
{
    return QString::fromUtf8(Names<Enum>::values.at(size_t(value)));
}

template <typename Enum>
std::optional<Enum> fromName(QStringView name)
{
    for (size_t i = 0; i < Names<Enum>::values.size(); ++i) {
        if (name.trimmed().compare(QLatin1StringView(Names<Enum>::values[i]), Qt::CaseInsensitive) == 0)
            return Enum(i);
    }
    return std::nullopt;
}

template <typename Enum>
QStringList allNames()
{
    QStringList names;
    for (const char* name : Names<Enum>::values)
        names << QString::fromUtf8(name);
    return names;
}

template <typename Enum>
concept NamedEnum = requires { Names<Enum>::values; };

} // namespace rackglass
