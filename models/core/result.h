#pragma once

#include <QString>

#include <tl/expected.hpp>

namespace rackglass {

/// A value, or a message for the user that names what went wrong.
template <typename T = void>
using Result = tl::expected<T, QString>;

inline tl::unexpected<QString> failure(QString message)
{
    return tl::unexpected(std::move(message));
}

} // namespace rackglass
