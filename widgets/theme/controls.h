#pragma once

#include "models/fleet/fault.h"

#include <QLabel>
#include <QPushButton>

class QPlainTextEdit;
class QTableView;

namespace rackglass {

/// A label that never takes its text for markup. `role` picks a look from style.qss.
QLabel* plainLabel(const QString& text = {}, const char* role = "");
/// One that wraps, and that long text cannot widen.
QLabel* wrappingLabel(const QString& text = {}, const char* role = "");
/// Fills a page that has nothing to show yet, and says how to change that.
QLabel* emptyState(const QString& text);
QPushButton* pushButton(const QString& text, const char* role = "");

/// For outside text that has lines and columns.
QPlainTextEdit* codeView();
/// Makes a table look and act like a list of rows.
void makeRowList(QTableView* table);

void setRole(QWidget* widget, const char* role);
const char* headingRole(Health health);

/// For a menu or a button, which take & for a shortcut.
QString withLiteralAmpersands(QString text);

} // namespace rackglass
