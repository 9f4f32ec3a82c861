#pragma once

// Slow to compile: include it from source files only.

#include "models/core/clock.h"
#include "models/core/files.h"
#include "models/core/names.h"
#include "models/core/text.h"

#include <QMap>

#include <nlohmann/json.hpp>
#include <stdexcept>

template <>
struct nlohmann::adl_serializer<QString>
{
    static void to_json(auto& json, const QString& text) { json = text.toStdString(); }
    static void from_json(const auto& json, QString& text)
    {
        text = QString::fromStdString(json.template get<std::string>());
    }
};

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>>
{
    static void to_json(auto& json, const std::optional<T>& value)
    {
        if (value)
            json = *value;
    }
    static void from_json(const auto& json, std::optional<T>& value)
    {
        value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
    }
};

/// As Unix milliseconds.
template <>
struct nlohmann::adl_serializer<rackglass::Time>
{
    static void to_json(auto& json, rackglass::Time time) { json = time.time_since_epoch().count(); }
    static void from_json(const auto& json, rackglass::Time& time)
    {
        time = rackglass::Time(rackglass::Duration(json.template get<qint64>()));
    }
};

template <typename T>
struct nlohmann::adl_serializer<QMap<QString, T>>
{
    static void to_json(auto& json, const QMap<QString, T>& map)
    {
        // As pairs, because an ordered object takes quadratic time to fill.
        json = std::vector<std::pair<QString, T>>(map.keyValueBegin(), map.keyValueEnd());
    }
    static void from_json(const auto& json, QMap<QString, T>& map)
    {
        for (const auto& pair : json)
            map.insert(pair.at(0).template get<QString>(), pair.at(1).template get<T>());
    }
};

template <rackglass::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum>
{
    static void to_json(auto& json, Enum value) { json = rackglass::nameOf(value); }
    static void from_json(const auto& json, Enum& value)
    {
        const auto found = rackglass::fromName<Enum>(json.template get<QString>());
        if (!found) {
            throw std::invalid_argument(json.dump() + " is not one of "
                                        + rackglass::allNames<Enum>().join(u", ").toStdString());
        }
        value = *found;
    }
};

namespace rackglass {

using Json = nlohmann::ordered_json;

inline Json textOrNull(const QString& text)
{
    return text.isEmpty() ? Json() : Json(text);
}

inline Json listOf(const QStringList& texts)
{
    return std::vector(texts.begin(), texts.end());
}

/// A text as it is, and a number or a truth value as it is written; null is empty. Throws on anything else.
QString scalarText(const Json& json);
/// Those of the object `key`, if `parent` has one.
QMap<QString, QString> scalarsIn(const Json& parent, const char* key);

/// Reads an object's fields into variables, and refuses a field that nobody asked for: it is most likely a typo.
class JsonFields
{
public:
    explicit JsonFields(const Json& object);

    template <typename T>
    JsonFields& required(const char* key, T& target)
    {
        m_known.emplace_back(key);
        try {
            target = m_object.at(key).template get<T>();
        } catch (const std::invalid_argument& error) { // the library's own errors name the field
            throw std::invalid_argument(std::string(key) + ": " + error.what());
        }
        return *this;
    }

    template <typename T>
    JsonFields& optional(const char* key, T& target)
    {
        return m_object.contains(key) ? required(key, target) : *this;
    }

    /// Reads "version", if it is there, and refuses a newer one.
    JsonFields& version(int newest);
    void finish() const;

private:
    const Json& m_object;
    std::vector<std::string_view> m_known;
};

/// Passes the file's content to `read`, which throws on what it dislikes. The error names the file.
Result<> readJsonFile(const QString& path, const std::function<void(const Json&)>& read);

/// These three are for such a `read`. Each puts the field's name before the error.
[[noreturn]] void refuseField(const QString& field, const QString& why);
void readWithin(const QString& field, const Json& json, const std::function<void(const Json&)>& read);
/// Of the list `key`, if `parent` has one.
void forEachIn(const Json& parent, const char* key, const std::function<void(const Json&)>& read);

} // namespace rackglass
