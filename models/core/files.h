#pragma once

#include "models/core/result.h"

#include <QDir>

namespace rackglass {

inline constexpr qint64 maxFileBytes = qint64(16) << 20;

/// The folder for settings, saved clusters and the user's own data tables. It need not exist.
QString configFolder();

/// Expands ~/ and takes a relative path from `base`. An empty path stays empty.
QString absolutePath(const QString& path, const QDir& base = QDir::current());

/// Reads a file or pipe of at most maxFileBytes. A byte-order mark decides the encoding; without one it is UTF-8.
Result<QString> readTextFile(const QString& path);

/// Replaces the file whole or not at all.
Result<> writeFile(const QString& path, const QByteArray& content);

/// Raises the soft limit on open files as far as allowed and returns it.
int raiseOpenFileLimit();

} // namespace rackglass
