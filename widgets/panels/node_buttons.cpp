#include "widgets/panels/node_buttons.h"

#include "models/core/format.h"
#include "models/core/when_ready.h"
#include "models/inspection/inspection_report.h"
#include "widgets/dialogs/diagnose_dialog.h"
#include "widgets/dialogs/slurm_dialog.h"
#include "widgets/panels/launch_menu.h"
#include "widgets/theme/controls.h"

#include <QHBoxLayout>
#include <QShortcut>

namespace rackglass {

NodeButtons::NodeButtons(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_status(wrappingLabel({}, "muted"))
{
    m_status->setObjectName("remoteStatus");
    m_status->setAlignment(Qt::AlignVCenter);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(6);
    const auto add = [this, layout](const QString& text, Qt::Key key, bool canChange, auto action) {
        QPushButton* button = pushButton(text);
        const QKeySequence keys(Qt::CTRL | key);
        const bool isBarred = canChange && m_cluster.config().ssh.isReadOnly;
        button->setEnabled(!isBarred);
        button->setToolTip(isBarred ? tr("The cluster is read-only") : tr("Key: %1").arg(keys.toString()));
        new QShortcut(keys, button, button, [button] { button->menu() ? button->showMenu() : button->click(); });
        connect(button, &QPushButton::clicked, this, action);
        layout->addWidget(button);
        return button;
    };
    add(tr("Read kernel log"), Qt::Key_L, false, [this] { m_cluster.remote().inspect(m_node, false); });
    add(tr("Inspect"), Qt::Key_I, false, [this] {
        m_cluster.remote().inspect(m_node, true);
        Q_EMIT inspecting({m_node});
    });
    add(tr("Diagnose…"), Qt::Key_G, true, [this] {
        Selection::SlotSet slots;
        DiagnoseDialog::offer(m_cluster, {{m_node, m_slot ? slots.set(size_t(*m_slot)) : slots.set()}}, this);
    });
    attachLaunchMenu(add(tr("Launch ▾"), Qt::Key_E, true, [] {}), cluster,
                     [this] { return Selection::Cells{{m_node, Selection::SlotSet().set()}}; });
    add(tr("Drain or resume…"), Qt::Key_D, true, [this] { askSlurm(); });
    add(tr("Terminal"), Qt::Key_T, true, [this] {
        whenReady(m_cluster.remote().openTerminal(m_node), this, [this](const Result<>& opened) {
            tell(opened ? QString() : tr("No terminal: %1").arg(opened.error()), true);
        });
    });
    m_exporter = add(tr("Start an exporter…"), Qt::Key_J, true, [this] { offerExporter(m_cluster, m_node, this); });
    layout->addSpacing(6);
    layout->addWidget(m_status, 1);
    connect(&cluster.remote(), &RemoteDesk::inspected, this, [this](const QString& node) {
        if (node == m_node)
            showInspection();
    });
}

void NodeButtons::setTarget(const Dossier& dossier)
{
    m_slot = dossier.subject.slot;
    const NodePointer node = m_cluster.snapshot()->share(dossier.subject.node);
    m_exporter->setVisible(node && node->mayLackExporter() && !m_cluster.config().ssh.isAgentless);
    m_reason = dossier.focus && !dossier.focus->resolvedAt ? drainReason(*dossier.focus) : QString();
    if (std::exchange(m_node, dossier.subject.node) != m_node) {
        m_asking.reset();
        showInspection();
    }
}

void NodeButtons::tell(const QString& text, bool isTrouble)
{
    m_status->setText(text);
    setRole(m_status, isTrouble ? "warning" : "muted");
}

void NodeButtons::showInspection()
{
    const Inspection* found = m_cluster.remote().inspectionOf(m_node);
    if (!found)
        tell({});
    else if (!found->isFinished)
        tell(progressOf(*found));
    else if (!found->error.isEmpty())
        tell(tr("Not read: %1").arg(found->error), true);
    else
        tell(format::dotted({format::moment(found->time, m_cluster.clock().now()), logInBrief(*found->log)}),
             found->log->source.isEmpty());
}

void NodeButtons::askSlurm()
{
    tell(tr("Asking Slurm…"));
    m_asking = std::make_unique<QObject>();
    rackglass::askSlurm(m_cluster.gateway(), m_node, m_asking.get(), [this](const Result<SlurmNode>& slurm) {
        tell(slurm ? QString() : tr("Cannot drain or resume: %1").arg(slurm.error()), true);
        if (!slurm)
            return;
        auto* dialog = new SlurmDialog(m_node, *slurm, m_reason, this);
        connect(dialog, &QDialog::accepted, this, [this, dialog] {
            m_cluster.remote().change(dialog->change(), this, [this](const Result<Run>& run) {
                if (run)
                    tell(format::dotted(
                             {run->title + u' ' + run->node, nameOf(run->outcome), run->output.simplified().left(200)}),
                         run->outcome > Run::Outcome::Succeeded);
                else
                    tell(run.error(), true);
            });
        });
        dialog->open();
    });
}

} // namespace rackglass
