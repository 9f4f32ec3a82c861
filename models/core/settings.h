#pragma once

#include "models/core/files.h"
#include "models/core/text.h"

#include <QSettings>

namespace rackglass {

/// Small preferences, such as the theme.
class Settings : public QSettings
{
public:
    Settings()
        : QSettings(configFolder() + u"/settings.ini"_s, IniFormat)
    {
    }
};

} // namespace rackglass
