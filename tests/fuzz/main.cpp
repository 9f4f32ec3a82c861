// For libFuzzer. $FUZZ_TARGET names the parser, and its seeds are written to the folder $FUZZ_CORPUS.
#include "models/core/files.h"
#include "models/core/text.h"
#include "tests/fuzz/targets.h"

#include <QCoreApplication>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) // NOLINT(readability-identifier-naming)
{
    using namespace rackglass;
    static const test::FuzzTarget* const target = [] {
        for (const test::FuzzTarget& each : test::fuzzTargets()) {
            if (qgetenv("FUZZ_TARGET") == each.name)
                return &each;
        }
        qFatal("FUZZ_TARGET names no target");
    }();
    if (const QString broken = target->check({data, qsizetype(size)}); !broken.isEmpty())
        qFatal("%s", qPrintable(broken));
    return 0;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) // NOLINT(readability-identifier-naming)
{
    using namespace rackglass;
    static const QCoreApplication application(*count, *arguments);
    for (const test::FuzzTarget& target : test::fuzzTargets()) {
        for (qsizetype i = 0; qgetenv("FUZZ_TARGET") == target.name && i < target.seeds.size(); ++i)
            writePrivateFile(qEnvironmentVariable("FUZZ_CORPUS") + u"/seed-%1"_s.arg(i), target.seeds[i]).value();
    }
    return 0;
}
