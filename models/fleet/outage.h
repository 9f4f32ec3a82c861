#pragma once

#include <QtGlobal>

namespace rackglass {

/// The kind of cause for which a poll failed, from the least telling to the most.
enum class Outage : quint8 {
    NoAnswer,
    NameUnknown,
    /// Something answers, but with no metrics.
    BadReply,
    ServerError,
    Tls,
    Credentials,
};

} // namespace rackglass
