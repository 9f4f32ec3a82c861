#pragma once

#include "models/core/result.h"
#include "models/fleet/fault.h"

#include <QHash>

namespace rackglass {

/// What NVIDIA's Xid codes mean, and what to do about each.
class XidCatalog
{
public:
    /// The built-in table, overridden by `userFile` if that exists.
    static Result<XidCatalog> load(const QString& userFile);

    /// A code that is not in the table is a warning.
    Fault faultFor(int code) const;

private:
    Result<> read(const QString& path);

    QHash<int, Fault> m_faults;
};

} // namespace rackglass
