#include "widgets/dialogs/dialog_parts.h"

#include "models/core/when_ready.h"
#include "widgets/theme/controls.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace rackglass {

QPushButton* layOutDialog(QDialog* dialog, const QString& title, const QString& explanation, QLayout* body,
                          const QString& acceptText)
{
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setMinimumWidth(460);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* accept = buttons->addButton(acceptText, QDialogButtonBox::AcceptRole);
    setRole(accept, "primary");
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);

    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(20, 18, 20, 18);
    layout->setSpacing(10);
    layout->addWidget(wrappingLabel(explanation, "muted"));
    layout->addLayout(body, 1);
    layout->addWidget(buttons);
    accept->setDefault(true);
    return accept;
}

QVBoxLayout* previewOf(QWidget* checks, const std::array<QWidget*, 2>& controls, QPlainTextEdit* commands)
{
    checks->setAccessibleName(QObject::tr("Preflight"));
    commands->setAccessibleName(QObject::tr("Commands"));
    commands->setPlaceholderText(QObject::tr("The exact commands appear here"));
    auto* between = new QHBoxLayout;
    between->addWidget(controls.front());
    between->addStretch(1);
    between->addWidget(controls.back());
    auto* layout = new QVBoxLayout;
    layout->addWidget(checks, 5);
    layout->addLayout(between);
    layout->addWidget(commands, 4);
    return layout;
}

void closeIfSaved(QDialog* dialog, const QFuture<Result<>>& saving)
{
    whenReady(saving, dialog, [dialog](const Result<>& saved) {
        if (saved)
            dialog->done(QDialog::Accepted);
        else
            showMessage(dialog, QDialog::tr("Not saved"), saved.error());
    });
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                    const std::function<void(const QString&)>& save)
{
    const QString suffix = QFileInfo(suggestedName).suffix();
    auto* dialog = new QFileDialog(parent, title, {}, QStringLiteral("%1 (*.%2)").arg(suffix.toUpper(), suffix));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(suggestedName);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, save);
    dialog->open();
}

void showMessage(QWidget* parent, const QString& title, const QString& text, const QString& details)
{
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, text, QMessageBox::Close, parent);
    box->setTextFormat(Qt::PlainText);
    box->setDetailedText(details);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace rackglass
