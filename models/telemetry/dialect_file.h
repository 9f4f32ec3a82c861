#pragma once

#include "models/telemetry/dialect.h"

namespace rackglass {

/// Fills `dialect` in place, because its rules point back at it.
Result<> readDialectFile(const QString& path, Dialect& dialect);

} // namespace rackglass
