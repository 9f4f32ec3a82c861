#pragma once

#include <QString>

#include <string_view>

namespace rackglass {

using namespace Qt::StringLiterals;

/// Orders runs of digits by value, so that gpu2 comes before gpu10. Only equal texts compare as equal.
bool naturalLess(QStringView left, QStringView right);

/// Outside text made safe for a terminal or a single line: no control or direction characters, and not too long.
QString printable(QStringView text, qsizetype maxLength = 200);
QString printable(std::string_view utf8, qsizetype maxLength = 200);

/// The first few thousand lines of outside text that contain `part`, each made printable, and how many more there are.
QString linesWith(const QByteArray& utf8, const QString& part);

/// Text that may hold a URL, less the parts where secrets travel: user, password and query.
QString withoutSecrets(QString text);

/// The number of insertions, removals, changes and swaps that turn one word into the other.
int editDistance(QStringView from, QStringView to);

} // namespace rackglass
