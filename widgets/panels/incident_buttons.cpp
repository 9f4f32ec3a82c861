#include "widgets/panels/incident_buttons.h"

#include "models/cluster/card_record.h"
#include "models/core/format.h"
#include "models/core/when_ready.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/dialogs/silence_dialog.h"
#include "widgets/theme/controls.h"

#include <QHBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QToolTip>
#include <QtConcurrentRun>

namespace rackglass {

IncidentButtons::IncidentButtons(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_evidence(pushButton(tr("Save evidence…"), "primary"))
    , m_acknowledge(pushButton(tr("Acknowledge")))
    , m_resolve(pushButton(tr("Resolve")))
    , m_reopen(pushButton(tr("Reopen")))
    , m_note(pushButton(tr("Note…")))
    , m_silence(pushButton(tr("Silence…")))
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(6);
    // Each needs Ctrl, so that a stray key at 3 a.m. resolves nothing.
    const auto add = [this, layout](QPushButton* button, Qt::Key key, auto action) {
        const QKeySequence keys(Qt::CTRL | key);
        button->setToolTip(tr("Key: %1").arg(keys.toString()));
        new QShortcut(keys, button, button, &QPushButton::click);
        connect(button, &QPushButton::clicked, this, action);
        layout->addWidget(button);
    };
    using Type = IncidentAction::Type;
    add(m_evidence, Qt::Key_S, [this] { offerEvidence(); });
    add(m_acknowledge, Qt::Key_K, [this] { apply(actionOn(Type::Acknowledge)); });
    add(m_resolve, Qt::Key_R, [this] { apply(actionOn(Type::Resolve)); });
    add(m_note, Qt::Key_N, [this] { askForNote(); });
    add(m_silence, Qt::Key_M, [this] { askForSilence(); });
    add(m_reopen, Qt::Key_O, [this] { apply(actionOn(Type::Reopen)); });
    layout->addStretch();
    setTarget({}, std::nullopt);
}

void IncidentButtons::setTarget(std::vector<IncidentPointer> incidents, std::optional<Subject> subject)
{
    m_incidents = std::move(incidents);
    m_subject = std::move(subject);
    const auto any = [this](auto isSo) {
        return std::ranges::any_of(m_incidents, [&isSo](const IncidentPointer& each) { return isSo(*each); });
    };
    m_evidence->setEnabled(m_subject.has_value());
    m_acknowledge->setEnabled(any(std::mem_fn(&Incident::awaitsAcknowledging)));
    m_resolve->setEnabled(any([](const Incident& each) { return !each.resolvedAt; }));
    m_reopen->setVisible(any(std::mem_fn(&Incident::canBeReopened)));
    m_note->setEnabled(!m_incidents.empty());
    m_silence->setEnabled((m_subject && !m_subject->node.isEmpty())
                          || any([](const Incident& each) { return each.isShared() || !each.node.isEmpty(); }));
}

IncidentAction IncidentButtons::actionOn(IncidentAction::Type type) const
{
    IncidentAction action{type};
    for (const IncidentPointer& incident : m_incidents)
        action.incidents.push_back(incident->id);
    return action;
}

void IncidentButtons::apply(const IncidentAction& action)
{
    whenReady(m_cluster.apply(action), this, [this, action](const Result<>& outcome) {
        // With the note, so that it can be copied and is not lost.
        if (!outcome)
            showMessage(this, tr("That was not done"), outcome.error(), action.text);
    });
}

void IncidentButtons::askForNote()
{
    auto* dialog = new QDialog(this);
    auto* note = new QPlainTextEdit;
    note->setAccessibleName(tr("Note"));
    note->setTabChangesFocus(true);
    auto* body = new QVBoxLayout;
    body->addWidget(note);
    QPushButton* add = layOutDialog(dialog, tr("Note"),
                                    tr("It goes into the timeline of %1, and into saved evidence.")
                                        .arg(format::count(std::ssize(m_incidents), u"incident")),
                                    body, tr("Add the note"));
    add->setEnabled(false);
    connect(note, &QPlainTextEdit::textChanged, add,
            [=] { add->setEnabled(!note->toPlainText().trimmed().isEmpty()); });
    connect(dialog, &QDialog::accepted, this, [this, note, action = actionOn(IncidentAction::Type::Note)]() mutable {
        action.text = note->toPlainText();
        apply(action);
    });
    dialog->resize(520, 220);
    dialog->open();
}

void IncidentButtons::askForSilence()
{
    QStringList nodes;
    for (const IncidentPointer& incident : m_incidents)
        nodes += incident->nodes();
    // On a node's own page, it is that node and not all that share its outage.
    if (m_subject && !m_subject->node.isEmpty())
        nodes = {m_subject->node};
    nodes.removeDuplicates();
    auto* dialog = new SilenceDialog(nodes, *m_cluster.snapshot(), this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { apply(dialog->action()); });
    dialog->open();
}

void IncidentButtons::offerEvidence()
{
    const auto save = [this, subject = *m_subject](const QString& path) {
        whenReady(QtConcurrent::run(saveEvidence, path, subject, m_cluster.snapshot(), m_cluster.config(),
                                    m_cluster.files().store, m_cluster.clock().now()),
                  this, [this, path](const Result<>& outcome) {
                      if (outcome)
                          QToolTip::showText(m_evidence->mapToGlobal(m_evidence->rect().bottomLeft()),
                                             u"<p>%1</p>"_s.arg(tr("Saved as %1").arg(path).toHtmlEscaped()));
                      else
                          showMessage(this, tr("The evidence was not saved"), outcome.error());
                  });
    };
    askWhereToSave(this, tr("Save evidence"), evidenceFileName(*m_subject, m_cluster.clock().now()), save);
}

} // namespace rackglass
