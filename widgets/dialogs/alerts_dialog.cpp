#include "widgets/dialogs/alerts_dialog.h"

#include "models/core/text.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/theme/controls.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>
#include <QtConcurrentRun>

namespace rackglass {

Receiver AlertsDialog::Row::receiver() const
{
    Receiver edited = saved.movedTo(url->text().trimmed());
    edited.type = Receiver::Type(type->currentIndex());
    edited.least = Severity(least->currentIndex());
    return edited;
}

AlertsDialog::AlertsDialog(const AlertSettings& settings, QString path, QString cluster, QWidget* parent)
    : QDialog(parent)
    , m_path(std::move(path))
    , m_cluster(std::move(cluster))
    , m_desktop(new QCheckBox(tr("Notify this desktop of warnings and worse")))
    , m_list(new QVBoxLayout)
    , m_heartbeat(new QLineEdit(settings.heartbeatUrl))
    , m_outcome(wrappingLabel({}, "value"))
    , m_sender(u"test alerts"_s, [] { return std::make_unique<Sender>(); })
{
    m_desktop->setChecked(settings.notifiesDesktop);
    QPushButton* testDesktop = pushButton(tr("Send test"));
    connect(testDesktop, &QPushButton::clicked, this, [this] { sendTest({Receiver::Type::Desktop}); });
    auto* desktop = new QHBoxLayout;
    desktop->addWidget(m_desktop, 1);
    desktop->addWidget(testDesktop);
    for (const Receiver& receiver : settings.receivers)
        addRow(receiver);
    QPushButton* add = pushButton(tr("Add a receiver"));
    connect(add, &QPushButton::clicked, this, [this] {
        addRow({});
        m_rows.back().url->setFocus();
    });
    m_heartbeat->setAccessibleName(tr("Heartbeat"));
    m_heartbeat->setPlaceholderText(tr("https://…  (optional)"));
    m_outcome->setObjectName("outcome");

    auto* body = new QVBoxLayout;
    body->addLayout(desktop);
    body->addLayout(m_list);
    body->addWidget(add, 0, Qt::AlignLeft);
    body->addSpacing(10);
    body->addWidget(plainLabel(
        tr("Heartbeat: “rackglass watch” asks for this address once a minute while it can see the cluster."), "muted"));
    body->addWidget(m_heartbeat);
    body->addWidget(m_outcome, 1);
    layOutDialog(this, tr("Alerts"),
                 tr("For this cluster. They go out only while this window, or “rackglass watch”, is running. The "
                    "addresses are saved in a file that only you can read."),
                 body, tr("Save"));
    setMinimumWidth(780);
}

void AlertsDialog::addRow(const Receiver& receiver)
{
    const Row& row =
        m_rows.emplace_back(Row{new QWidget, new QComboBox, new QLineEdit(receiver.url), new QComboBox, receiver});
    row.type->setAccessibleName(tr("Kind of receiver"));
    row.type->addItems({tr("JSON webhook"), tr("Slack webhook"), tr("Alertmanager")});
    row.type->setCurrentIndex(int(receiver.type));
    row.url->setObjectName("url");
    row.url->setAccessibleName(tr("Address"));
    row.url->setPlaceholderText(tr("https://…"));
    row.url->setCursorPosition(0);
    row.least->setAccessibleName(tr("Severity"));
    row.least->addItems({tr("Everything"), tr("Warning or worse"), tr("Critical")});
    row.least->setCurrentIndex(int(receiver.least));
    QPushButton* test = pushButton(tr("Send test"));
    connect(test, &QPushButton::clicked, this, [this, row] { sendTest(row.receiver()); });
    QPushButton* remove = pushButton(tr("Remove"), "flat");
    connect(remove, &QPushButton::clicked, this, [this, widget = row.widget] {
        std::erase_if(m_rows, [widget](const Row& each) { return each.widget == widget; });
        widget->deleteLater();
    });

    auto* layout = new QHBoxLayout(row.widget);
    layout->setContentsMargins({});
    for (QWidget* part : std::initializer_list<QWidget*>{row.type, row.url, row.least, remove, test})
        layout->addWidget(part, part == row.url ? 1 : 0);
    m_list->addWidget(row.widget);
}

void AlertsDialog::sendTest(const Receiver& receiver)
{
    if (const auto checked = receiver.check(); !checked) {
        m_outcome->setText(checked.error());
        return;
    }
    m_outcome->setText(tr("Sending a test to %1…").arg(receiver.title()));
    m_sender.post([this, receiver, message = Message::test(m_cluster, systemClock().now())](Sender& sender) {
        sender.send(receiver, message, [this, title = receiver.title()](const Result<>& outcome) {
            const QString text = outcome ? tr("Sent a test to %1.").arg(title)
                                         : tr("The test did not reach %1: %2").arg(title, outcome.error());
            QMetaObject::invokeMethod(m_outcome, [this, text] { m_outcome->setText(text); });
        });
    });
}

void AlertsDialog::accept()
{
    AlertSettings settings{.notifiesDesktop = m_desktop->isChecked(), .heartbeatUrl = m_heartbeat->text().trimmed()};
    for (const Row& row : m_rows)
        settings.receivers.push_back(row.receiver());
    closeIfSaved(this, QtConcurrent::run([settings, path = m_path] { return settings.save(path); }));
}

} // namespace rackglass
