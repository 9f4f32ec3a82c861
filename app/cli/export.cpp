#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "models/core/format.h"
#include "models/reports/readings_export.h"

#include <QCoreApplication>
#include <QSaveFile>

namespace rackglass::cli {

int run(const ExportCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto config = command.source.resolved();
    if (!config)
        return fail(config.error());
    QSaveFile file(command.output);
    const auto cannotWrite = [&] { return fail(u"Cannot write %1: %2"_s.arg(command.output, file.errorString())); };
    if (!command.output.isEmpty() && !file.open(QIODevice::WriteOnly))
        return cannotWrite();

    const Time now = systemClock().now();
    const auto rows = exportReadings(
        {ClusterFiles::of(*config).store, command.nodes, now - command.since, now}, [&file](const QByteArray& text) {
            return file.isOpen() ? file.write(text) == text.size() : print({text.data(), size_t(text.size())});
        });
    if (!rows)
        return file.error() == QSaveFile::NoError ? fail(rows.error()) : cannotWrite();
    if (file.isOpen() && !file.commit())
        return cannotWrite();
    if (*rows == 0) {
        warn(u"No readings of %1 are stored for the last %2. The window and `rackglass watch` store them, each minute"_s
                 .arg(config->title(), format::age(command.since)));
    }
    return 0;
}

} // namespace rackglass::cli
