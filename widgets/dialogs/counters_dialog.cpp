#include "widgets/dialogs/counters_dialog.h"

#include "models/core/files.h"
#include "models/core/text.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/theme/controls.h"

#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>
#include <QtConcurrentRun>

namespace rackglass {

CountersDialog::CountersDialog(QWidget* parent)
    : QDialog(parent)
    , m_content(readTextFile(u":/dcgm-counters.csv"_s).value())
{
    QPlainTextEdit* text = codeView();
    text->setPlainText(m_content);
    auto* body = new QVBoxLayout;
    body->addWidget(text);
    QPushButton* job = pushButton(tr("Or start one with this file on the node…"), "crumb");
    connect(job, &QPushButton::clicked, this, [this] {
        reject();
        Q_EMIT jobChosen();
    });
    body->addWidget(job, 0, Qt::AlignLeft);
    layOutDialog(this, tr("Counters for dcgm-exporter"),
                 tr("dcgm-exporter leaves these counters out unless asked. Copy this file to the nodes, and start it "
                    "with --collectors FILE. "
                    "A counter that is still missing then is one that the device does not have."),
                 body, tr("Save…"));
    resize(820, 560);
}

void CountersDialog::accept()
{
    askWhereToSave(this, tr("Save the counters file"), u"dcgm-counters.csv"_s, [this](const QString& path) {
        closeIfSaved(this, QtConcurrent::run(writeFile, path, m_content.toUtf8()));
    });
}

} // namespace rackglass
