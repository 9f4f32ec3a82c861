#pragma once

#include "models/core/clock.h"

#include <QString>
#include <QStringList>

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
/// Exactly, to the second: "1 h 30 min".
QString length(Duration duration);
/// In local time: "14:31:07" on the day of `now`, else "19 Dec 14:31".
QString moment(Time time, Time now);
/// With its date and zone, for text that is stored or sent.
QString dated(Time time);
/// In local time, by a QDateTime pattern.
QString localTime(Time time, QStringView pattern);
/// "2027-01-02T14:31:07.250Z".
QString iso(Time time);
/// "a, b, c and 13 more".
QString someOf(const QStringList& items, qsizetype most = 3);
/// Joins those that are not empty with " · ".
QString dotted(QStringList parts);

} // namespace rackglass::format
