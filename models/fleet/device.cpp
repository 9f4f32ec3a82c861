#include "models/fleet/device.h"

#include "models/core/text.h"

#include <QRegularExpression>

namespace rackglass {

QString pciDevice(const QString& text)
{
    static const QRegularExpression address(uR"(([0-9A-Fa-f]{4,8}):([0-9A-Fa-f]{2}:[0-9A-Fa-f]{2})\b)"_s);
    const auto found = address.match(text);
    if (!found.hasMatch())
        return {};
    return u"%1:%2"_s.arg(found.captured(1).toUInt(nullptr, 16), 4, 16, QChar(u'0')).arg(found.captured(2).toLower());
}

} // namespace rackglass
