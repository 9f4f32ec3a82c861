#pragma once

#include "models/core/clock.h"

#include <QString>

/// Numbers as the user reads them. The program speaks English, so the desktop's locale plays no part.
namespace rackglass::format {

QString number(double value, int decimals = 0);
/// "1 node", "1,024 nodes".
QString count(qsizetype amount, QStringView noun);
QString celsius(double value);
QString percent(double value);
QString watts(double value);
QString mebibytes(double value);
/// "12 of 80 GiB".
QString mebibytesOf(double used, double total);
/// The largest whole unit: "42 s", "3 min", "5 h", "12 d".
QString age(Duration duration);

} // namespace rackglass::format
