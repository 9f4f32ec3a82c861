#pragma once

#include <QLabel>
#include <QPushButton>

namespace rackglass {

/// A label that never takes its text for markup. `role` picks a look from style.qss.
QLabel* plainLabel(const QString& text = {}, const char* role = "");
/// One that wraps, and that long text cannot widen.
QLabel* wrappingLabel(const QString& text = {}, const char* role = "");
QPushButton* pushButton(const QString& text, const char* role = "");

void setRole(QWidget* widget, const char* role);

/// For a menu or a button, which take & for a shortcut.
QString withLiteralAmpersands(QString text);

} // namespace rackglass
