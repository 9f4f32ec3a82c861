#pragma once

#include <QByteArray>
#include <QStringList>

#include <span>

namespace rackglass::test {

/// One of our parsers, for libFuzzer and for the seeded tests.
struct FuzzTarget
{
    const char* name = "";
    /// Returns the property that the input has broken; empty if it has broken none.
    QString (*check)(const QByteArray& input) = nullptr;
    /// Good inputs to start from.
    QByteArrayList seeds;
};

const std::vector<FuzzTarget>& fuzzTargets();

} // namespace rackglass::test
