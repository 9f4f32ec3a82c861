#include "widgets/dialogs/launch_dialog.h"

#include "models/cluster/server_desk.h"
#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/launch/hub_token.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/dialogs/find_node_dialog.h"
#include "widgets/dialogs/job_dialog.h"
#include "widgets/panels/parameter_form.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QtConcurrentRun>

namespace rackglass {
namespace {

QWidget* labelledRow(const QString& title, QLayout* fields)
{
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    QLabel* label = plainLabel(title);
    label->setFixedSize(ParameterForm::labelWidth, 28);
    layout->addWidget(label, 0, Qt::AlignTop);
    layout->addLayout(fields, 1);
    return row;
}

/// The first takes what room there is.
template <typename Layout>
Layout* lineOf(std::initializer_list<QWidget*> widgets)
{
    auto* layout = new Layout;
    for (QWidget* widget : widgets)
        layout->addWidget(widget, layout->count() == 0 ? 1 : 0);
    return layout;
}

} // namespace

void LaunchDialog::offer(Cluster& cluster, const QString& node, const LaunchRequest& request, QWidget* parent)
{
    if (const QString why = cluster.gateway().whyNoChanges(); !why.isEmpty())
        showMessage(parent, tr("Launch"), tr("Cannot launch: %1.").arg(why));
    else
        (new LaunchDialog(cluster, node, request, parent))->open();
}

LaunchDialog::LaunchDialog(Cluster& cluster, const QString& node, const LaunchRequest& request, QWidget* parent)
    : QDialog(parent)
    , m_cluster(cluster)
    , m_draft(cluster)
    , m_input{.replaces = request.replaces}
    , m_node(plainLabel({}, "heading"))
    , m_find(pushButton(tr("Find a node…"), "crumb"))
    , m_recipe(new QComboBox)
    , m_deviceGrid(new QGridLayout)
    , m_devices(new QButtonGroup(this))
    , m_form(new ParameterForm)
    , m_token(new QLineEdit(request.token))
    , m_savesToken(new QCheckBox(tr("Keep it in the system's keychain")))
    , m_presetName(new QLineEdit)
    , m_save(pushButton(tr("Save")))
    , m_checks(new ReportView)
    , m_commands(codeView())
    , m_overrides(new QCheckBox(tr("Launch it though a check fails")))
{
    auto* body = new QHBoxLayout;
    body->setSpacing(16);
    body->addWidget(makeForm());
    body->addLayout(makePreview(), 1);
    m_accept =
        layOutDialog(this, tr("Launch a server"),
                     tr("It runs over SSH, stays private unless you expose it, and goes on when Rackglass is closed."),
                     body, tr("Launch"));
    resize(1120, 680);

    const Catalog& catalog = cluster.servers().catalog();
    for (const auto [name, recipe] : catalog.recipes.asKeyValueRange()) {
        if (!catalog.isJob(name))
            m_recipe->addItem(recipe ? (*recipe)->title : name, name);
    }
    m_recipe->insertSeparator(m_recipe->count());
    for (const QString& name : catalog.presets.keys()) {
        if (!catalog.isJob(name))
            m_recipe->addItem(tr("Preset: %1").arg(name), name);
    }
    m_input.recipe = request.recipe ? request.recipe->name : Catalog::usualRecipeFor(cluster.snapshot()->find(node));
    m_recipe->setCurrentIndex(m_recipe->findData(m_input.recipe));
    m_form->setRecipe(*catalog.recipeOf(m_input.recipe), request.values);

    connect(&m_draft, &LaunchDraft::changed, this, &LaunchDialog::showPlan);
    connect(m_recipe, &QComboBox::currentIndexChanged, this, [this] { choose(m_recipe->currentData().toString()); });
    connect(m_checks, &ReportView::remedyChosen, this, [this](const Remedy& remedy) {
        reject();
        JobDialog::offer(m_cluster, {m_input.node}, remedy, parentWidget());
    });
    connect(m_form, &ParameterForm::edited, this, &LaunchDialog::readInput);
    connect(m_token, &QLineEdit::editingFinished, this, &LaunchDialog::readInput);
    connect(m_devices, &QButtonGroup::idToggled, this, &LaunchDialog::readInput);
    connect(m_overrides, &QCheckBox::toggled, this, &LaunchDialog::showPlan);
    connect(m_presetName, &QLineEdit::textChanged, this, &LaunchDialog::showPlan);
    connect(m_find, &QPushButton::clicked, this, &LaunchDialog::findNode);
    connect(m_save, &QPushButton::clicked, this, &LaunchDialog::savePreset);
    setNode(node, request.devices);
    m_form->setFocus();
}

QWidget* LaunchDialog::makeForm()
{
    m_recipe->setAccessibleName(tr("Server"));
    m_token->setAccessibleName(tr("Hub token"));
    m_token->setEchoMode(QLineEdit::Password);
    m_token->setPlaceholderText(tr("for a gated model; else HF_TOKEN or the saved one"));
    m_presetName->setAccessibleName(tr("Preset"));
    m_presetName->setPlaceholderText(tr("a name, to launch this in one click"));
    m_devices->setExclusive(false);
    m_deviceGrid->setSpacing(3);
    m_tokenRow = labelledRow(tr("Hub token"), lineOf<QVBoxLayout>({m_token, m_savesToken}));

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(0, 0, 4, 0);
    layout->addWidget(labelledRow(tr("Node"), lineOf<QHBoxLayout>({m_node, m_find})));
    layout->addWidget(labelledRow(tr("Only on devices"), m_deviceGrid));
    layout->addWidget(labelledRow(tr("Server"), lineOf<QHBoxLayout>({m_recipe})));
    layout->addWidget(m_form);
    layout->addWidget(m_tokenRow);
    layout->addStretch(1);
    layout->addWidget(labelledRow(tr("Save as a preset"), lineOf<QHBoxLayout>({m_presetName, m_save})));
    auto* area = new QScrollArea;
    area->setAccessibleName(tr("Settings"));
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFixedWidth(470);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setRole(area, "clear");
    return area;
}

QLayout* LaunchDialog::makePreview()
{
    QPushButton* again = pushButton(tr("Check again"), "crumb");
    connect(again, &QPushButton::clicked, &m_draft, &LaunchDraft::checkAgain);
    return previewOf(m_checks, {m_overrides, again}, m_commands);
}

void LaunchDialog::choose(const QString& name)
{
    const Catalog& catalog = m_cluster.servers().catalog();
    const auto preset = catalog.recipes.contains(name) ? failure({}) : catalog.request(name);
    m_input.recipe = preset ? preset->recipe->name : name;
    m_form->setRecipe(*catalog.recipeOf(m_input.recipe), preset ? preset->values : Values());
    m_presetName->setText(preset ? name : QString());
    readInput();
}

void LaunchDialog::setNode(const QString& node, const QList<int>& chosen)
{
    m_input.node = node;
    m_node->setText(node.isEmpty() ? tr("None yet") : node);
    qDeleteAll(m_devices->buttons());
    const NodePointer polled = m_cluster.snapshot()->share(node);
    constexpr int perRow = 8;
    for (const Device& device : devicesOf(polled)) {
        const int place = int(m_devices->buttons().size());
        QPushButton* button = pushButton(QString::number(device.index()));
        button->setAccessibleName(tr("Device %1").arg(device.index()));
        button->setToolTip(tr("With none chosen, idle and healthy ones are picked"));
        button->setCheckable(true);
        button->setAutoDefault(false);
        button->setChecked(chosen.contains(device.index()));
        button->setFixedWidth(39);
        m_devices->addButton(button, device.index());
        m_deviceGrid->addWidget(button, place / perRow, place % perRow);
    }
    m_deviceGrid->setColumnStretch(perRow, 1);
    m_deviceGrid->parentWidget()->setVisible(!m_devices->buttons().isEmpty());
    readInput();
}

void LaunchDialog::readInput()
{
    m_input.values = m_form->values();
    m_input.token = m_token->text();
    m_input.devices.clear();
    for (QAbstractButton* button : m_devices->buttons()) {
        if (button->isChecked())
            m_input.devices << m_devices->id(button);
    }
    std::ranges::sort(m_input.devices);
    m_tokenRow->setVisible(
        m_cluster.servers().catalog().recipeOf(m_input.recipe)->parameterOfType(Parameter::Type::Model));
    m_draft.setInput(m_input);
}

void LaunchDialog::showPlan()
{
    const auto& request = m_draft.request();
    const auto& plan = m_draft.plan();
    if (plan && plan->obstacle.isEmpty())
        m_checks->addChecks(tr("Preflight"), plan->checks, plan->consents);
    else
        m_checks->addText(tr("Preflight"), {plan                     ? tr("Cannot launch: %1.").arg(plan->obstacle)
                                            : !request               ? request.error()
                                            : m_input.node.isEmpty() ? tr("Find a node on which it fits.")
                                                                     : tr("Reading %1…").arg(m_input.node)});
    m_checks->finish();
    if (const QString commands = plan && !plan->isRunning ? plan->commands : QString();
        commands != m_commands->toPlainText())
        m_commands->setPlainText(commands);

    // An override is for the failures that were on the screen when it was ticked.
    if (!m_overrides->isChecked() || !plan || !m_overridden || !plan->isCoveredBy(*m_overridden)) {
        const QSignalBlocker quiet(m_overrides);
        m_overrides->setChecked(false);
        m_overridden = plan;
    }
    m_overrides->setVisible(plan && plan->refusal(false) != plan->refusal(true));
    m_accept->setEnabled(plan && plan->refusal(m_overrides->isChecked()).isEmpty());
    m_accept->setText(plan && plan->isRunning             ? tr("Show it")
                      : plan && !plan->consents.isEmpty() ? tr("Agree and launch")
                                                          : tr("Launch"));
    m_find->setEnabled(request && m_input.replaces.isEmpty());
    m_save->setEnabled(request && !m_presetName->text().trimmed().isEmpty());
    m_save->setText(tr("Save"));
}

void LaunchDialog::findNode()
{
    LaunchRequest request = *m_draft.request();
    request.devices.clear();
    auto* dialog = new FindNodeDialog(m_cluster, request, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { setNode(dialog->node(), {}); });
    dialog->open();
}

void LaunchDialog::savePreset()
{
    // It goes on if the dialog closes meanwhile.
    ServerDesk& desk = m_cluster.servers();
    whenReady(
        QtConcurrent::run(&Catalog::savePreset, desk.catalog(), m_presetName->text().trimmed(), *m_draft.request()),
        &desk, [&desk, dialog = QPointer(this)](const Result<>& saved) {
            desk.reload();
            if (!saved)
                Q_EMIT desk.failed(saved.error());
            else if (dialog)
                dialog->m_save->setText(tr("Saved"));
        });
}

void LaunchDialog::accept()
{
    readInput();
    if (!m_accept->isEnabled())
        return;
    ServerDesk& desk = m_cluster.servers();
    const LaunchRequest& request = *m_draft.request();
    // A name that is typed and is new is meant; that of the preset that was chosen is not overwritten unasked.
    if (m_save->isEnabled() && !desk.catalog().presets.contains(m_presetName->text().trimmed()))
        savePreset();
    if (m_savesToken->isChecked() && !request.token.isEmpty()) {
        saveHubToken(request.token, &desk, [&desk](const Result<>& saved) {
            if (!saved)
                Q_EMIT desk.failed(saved.error());
        });
    }
    desk.launch(m_input.node, request, {.reviewed = m_draft.plan(), .overrides = m_overrides->isChecked()});
    QDialog::accept();
}

} // namespace rackglass
