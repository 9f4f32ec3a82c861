#pragma once

#include "models/core/result.h"
#include "models/fleet/device.h"

#include <QRegularExpression>

namespace rackglass {

/// Temperature and power limits by model.
class LimitTable
{
public:
    /// The entries of `userFile`, if it exists, and then the built-in ones.
    static Result<LimitTable> load(const QString& userFile);

    Limits ofModel(Vendor vendor, const QString& model) const;

private:
    struct Entry
    {
        Vendor vendor{};
        QRegularExpression model;
        Limits limits;
    };

    Result<> read(const QString& path);

    std::vector<Entry> m_entries;
};

/// A model's limits, corrected by those that the device reports itself.
Limits withOwnLimits(Limits model, const Readings& readings);

} // namespace rackglass
