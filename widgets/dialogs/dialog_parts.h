#pragma once

#include "models/core/result.h"

#include <QDialog>
#include <QFuture>

class QPlainTextEdit;
class QVBoxLayout;

namespace rackglass {

/// An explanation, the body, and buttons to accept and to cancel. The dialog is deleted when it closes. Returns the one
/// that accepts.
QPushButton* layOutDialog(QDialog* dialog, const QString& title, const QString& explanation, QLayout* body,
                          const QString& acceptText);

/// A preflight above the commands that it is about, with `controls` at both ends of the line between them.
QVBoxLayout* previewOf(QWidget* checks, const std::array<QWidget*, 2>& controls, QPlainTextEdit* commands);

/// After a failure it stays open, with all that was typed, and says why.
void closeIfSaved(QDialog* dialog, const QFuture<Result<>>& saving);

/// The suggested name's suffix is the type of the file. It does not block.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                    const std::function<void(const QString&)>& save);

/// As plain text, and without blocking.
void showMessage(QWidget* parent, const QString& title, const QString& text, const QString& details = {});

} // namespace rackglass
