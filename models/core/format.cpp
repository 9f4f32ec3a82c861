#include "models/core/format.h"

#include "models/core/text.h"

#include <QDateTime>
#include <QLocale>

namespace rackglass::format {
namespace {

constexpr double mebibytesPerGibibyte = 1024;

QString gibibyteNumber(double mebibytes)
{
    const double value = mebibytes / mebibytesPerGibibyte;
    return number(value, value < 100 ? 1 : 0);
}

} // namespace

QString number(double value, int decimals)
{
    static const QLocale english(QLocale::English, QLocale::UnitedStates);
    return english.toString(value, 'f', decimals);
}

QString count(qsizetype amount, QStringView noun)
{
    return u"%1 %2%3"_s.arg(number(double(amount)), noun, amount == 1 ? u""_s : u"s"_s);
}

QString celsius(double value)
{
    return number(value) + u" °C"_s;
}

QString percent(double value)
{
    return number(value) + u" %"_s;
}

QString watts(double value)
{
    if (value >= 1e6)
        return number(value / 1e6, 2) + u" MW"_s;
    if (value >= 1e4)
        return number(value / 1e3, value < 1e5 ? 1 : 0) + u" kW"_s;
    return number(value) + u" W"_s;
}

QString mebibytes(double value)
{
    return value < mebibytesPerGibibyte ? number(value) + u" MiB"_s : gibibyteNumber(value) + u" GiB"_s;
}

QString mebibytesOf(double used, double total)
{
    return u"%1 of %2"_s.arg(used < mebibytesPerGibibyte ? mebibytes(used) : gibibyteNumber(used), mebibytes(total));
}

QString age(Duration duration)
{
    if (duration < 1min)
        return u"%1 s"_s.arg(std::max(duration, 0ms) / 1s);
    if (duration < 1h)
        return u"%1 min"_s.arg(duration / 1min);
    if (duration < 48h)
        return u"%1 h"_s.arg(duration / 1h);
    return u"%1 d"_s.arg(duration / 24h);
}

QString localTime(Time time, QStringView pattern)
{
    return QLocale::c().toString(QDateTime::fromMSecsSinceEpoch(time.time_since_epoch().count()), pattern);
}

QString length(Duration duration)
{
    const auto part = [](qint64 amount, QStringView unit) {
        return amount == 0 ? QString() : u"%1 %2 "_s.arg(QString::number(amount), unit);
    };
    return duration < 1s
               ? u"0 s"_s
               : (part(duration / 1h, u"h") + part(duration % 1h / 1min, u"min") + part(duration % 1min / 1s, u"s"))
                     .trimmed();
}

QString dated(Time time)
{
    return localTime(time, u"d MMM HH:mm:ss t");
}

QString moment(Time time, Time now)
{
    if (localTime(time, u"yyyy") != localTime(now, u"yyyy"))
        return localTime(time, u"d MMM yyyy HH:mm");
    return localTime(time, localTime(time, u"MMdd") == localTime(now, u"MMdd") ? u"HH:mm:ss" : u"d MMM HH:mm");
}

QString iso(Time time)
{
    return QDateTime::fromMSecsSinceEpoch(time.time_since_epoch().count()).toUTC().toString(Qt::ISODateWithMs);
}

QString someOf(const QStringList& items, qsizetype most)
{
    if (items.size() <= most + 1)
        return items.join(u", ");
    return u"%1 and %2 more"_s.arg(items.first(most).join(u", "), number(double(items.size() - most)));
}

QString dotted(QStringList parts)
{
    parts.removeAll(QString());
    return parts.join(u" · ");
}

} // namespace rackglass::format
