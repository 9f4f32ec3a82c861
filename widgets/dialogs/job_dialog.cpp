#include "widgets/dialogs/job_dialog.h"

#include "models/cluster/cluster.h"
#include "models/cluster/job_desk.h"
#include "models/cluster/server_desk.h"
#include "models/core/format.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/panels/parameter_form.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>

namespace rackglass {

void JobDialog::offer(Cluster& cluster, const QStringList& nodes, const Remedy& wish, QWidget* parent,
                      const QList<int>& devices)
{
    const auto recipe =
        cluster.servers().catalog().recipes.value(wish.job, failure(tr("there is no recipe %1").arg(wish.job)));
    const QString why = !recipe           ? recipe.error()
                        : !(*recipe)->job ? tr("%1 is no job").arg(wish.job)
                                          : cluster.gateway().whyNoChanges();
    if (!why.isEmpty())
        showMessage(parent, tr("Jobs"), tr("Cannot run a job: %1.").arg(why));
    else
        (new JobDialog(cluster, nodes, wish, devices, parent))->open();
}

JobDialog::JobDialog(Cluster& cluster, const QStringList& nodes, const Remedy& wish, QList<int> devices,
                     QWidget* parent)
    : QDialog(parent)
    , m_cluster(cluster)
    , m_devices(std::move(devices))
    , m_catalog(cluster.servers().catalog())
    , m_recipe(new QComboBox)
    , m_summary(wrappingLabel({}, "muted"))
    , m_form(new ParameterForm)
    , m_startsOver(new QCheckBox(tr("Start over, and keep no finished step")))
    , m_checks(new ReportView)
    , m_commands(codeView())
    , m_overrides(new QCheckBox(tr("Run it though a check fails")))
    , m_password(new QLineEdit)
    , m_again(pushButton(tr("Check again"), "crumb"))
{
    for (const QString& node : nodes)
        m_sites.push_back(cluster.siteOf(node));
    auto* body = new QHBoxLayout;
    body->setSpacing(16);
    body->addWidget(m_inputs = makeForm(nodes));
    body->addLayout(makePreview(), 1);
    m_accept = layOutDialog(this, tr("Run a job"),
                            tr("It runs over SSH, goes on when Rackglass is closed, and never reboots the node."), body,
                            tr("Run"));
    resize(1120, 680);

    for (const RecipePointer& job : m_catalog.jobsFor(nullptr))
        m_recipe->addItem(job->title, job->name);
    // The answers of many nodes come in a burst.
    m_showing.setSingleShot(true);
    m_showing.setInterval(40ms);
    m_showing.callOnTimeout(this, &JobDialog::showBatch);
    connect(m_recipe, &QComboBox::activated, this, [this] { choose({m_recipe->currentData().toString()}); });
    connect(m_checks, &ReportView::remedyChosen, this, &JobDialog::choose);
    connect(m_form, &ParameterForm::edited, this, &JobDialog::readInput);
    connect(m_startsOver, &QCheckBox::toggled, this, &JobDialog::readInput);
    connect(m_overrides, &QCheckBox::toggled, this, &JobDialog::showBatch);
    connect(m_password, &QLineEdit::textChanged, this, &JobDialog::showBatch);
    connect(m_again, &QPushButton::clicked, this, [this] {
        m_overrides->setChecked(false);
        m_batch->checkAgain();
    });
    choose(wish);
}

QWidget* JobDialog::makeForm(const QStringList& nodes)
{
    m_recipe->setAccessibleName(tr("Job"));
    QStringList indices;
    for (const int index : std::as_const(m_devices))
        indices << u"#%1"_s.arg(index);
    auto* form = new QWidget;
    form->setFixedWidth(400);
    auto* layout = new QVBoxLayout(form);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    layout->addWidget(wrappingLabel(format::dotted({format::someOf(nodes, 4), indices.join(u' ')}), "heading"));
    for (QWidget* part : std::initializer_list<QWidget*>{m_recipe, m_summary, m_form, m_startsOver})
        layout->addWidget(part);
    layout->addStretch(1);
    return form;
}

QLayout* JobDialog::makePreview()
{
    m_password->setAccessibleName(tr("Password for sudo"));
    m_password->setEchoMode(QLineEdit::Password);
    m_password->setPlaceholderText(tr("Your password for sudo. It is not stored"));
    QVBoxLayout* layout = previewOf(m_checks, {m_overrides, m_again}, m_commands);
    layout->addWidget(m_password);
    return layout;
}

void JobDialog::choose(const Remedy& wish)
{
    if (m_isStarting || !m_catalog.isJob(wish.job))
        return;
    const RecipePointer recipe = m_catalog.recipeOf(wish.job);
    m_batch.reset();
    m_recipe->setCurrentIndex(m_recipe->findData(wish.job));
    m_summary->setText(recipe->job->summary);
    m_form->setRecipe(*recipe, wish.values);
    readInput();
}

void JobDialog::readInput()
{
    auto request = m_catalog.request(m_recipe->currentData().toString(), m_form->values());
    m_inputProblem = request ? QString() : request.error();
    if (request) {
        request->devices = request->recipe->has(NamedCheck::Devices) ? m_devices : QList<int>();
        request->startsOver = m_startsOver->isChecked();
    }
    if (request && m_batch) {
        m_batch->setRequest(*request);
    } else if (request) {
        m_batch = std::make_unique<JobBatch>(m_sites, *request);
        connect(m_batch.get(), &JobBatch::started, &m_cluster.jobs(), &JobDesk::follow);
        connect(m_batch.get(), &JobBatch::changed, this, [this] {
            if (!m_showing.isActive())
                m_showing.start();
        });
    }
    // An override is for the failures that were on the screen when it was ticked.
    m_overrides->setChecked(false);
    showBatch();
}

void JobDialog::showChecks(const std::vector<JobBatch::Group>& groups)
{
    // Laying out more would be felt.
    constexpr size_t mostShown = 20;
    if (!m_inputProblem.isEmpty())
        m_checks->addText(tr("Preflight"), {m_inputProblem});
    else if (m_batch->isBusy())
        m_checks->addText(
            m_isStarting ? tr("Starting…") : tr("Reading %1…").arg(format::count(std::ssize(m_sites), u"node")), {});
    for (const auto& [nodes, first] : std::span(groups).first(std::min(groups.size(), mostShown))) {
        LaunchChecks checks = first->plan.checks;
        if (!first->plan.obstacle.isEmpty())
            checks.insert(checks.begin(), {LaunchCheck::Level::Failure, tr("Cannot run"), first->plan.obstacle});
        if (!first->problem.isEmpty() && first->problem != first->plan.obstacle)
            checks.insert(checks.begin(), {LaunchCheck::Level::Failure, tr("Not started"), first->problem});
        m_checks->addChecks(m_sites.size() == 1 ? tr("Preflight") : format::someOf(nodes, 5), checks,
                            first->plan.consents);
    }
    if (groups.size() > mostShown) {
        QStringList consents;
        for (const JobBatch::Group& group : std::span(groups).subspan(mostShown))
            consents += group.first->plan.consents;
        consents.removeDuplicates();
        m_checks->addChecks(tr("Other nodes. Choose fewer to see their checks"), {}, consents);
    }
    m_checks->finish();
}

void JobDialog::showBatch()
{
    const bool isReady = m_inputProblem.isEmpty() && !m_batch->isBusy();
    if (m_isStarting && isReady) {
        m_isStarting = false;
        if (std::ranges::all_of(m_batch->entries(), &QString::isEmpty, &JobBatch::Entry::problem)) {
            QDialog::accept();
            return;
        }
        m_overrides->setChecked(false);
    }
    const std::vector groups = m_inputProblem.isEmpty() ? m_batch->groups() : std::vector<JobBatch::Group>();
    showChecks(groups);
    if (const QString commands = m_inputProblem.isEmpty() ? m_batch->commands() : QString();
        !m_isStarting && commands != m_commands->toPlainText())
        m_commands->setPlainText(commands);

    const bool overrides = m_overrides->isChecked();
    const auto fit = isReady ? m_batch->startable(overrides) : std::vector<const JobBatch::Entry*>();
    const auto holdsOfAny = [&groups](auto isSo) {
        return std::ranges::any_of(groups, [&](const auto& each) { return isSo(each.first->plan); });
    };
    const bool needsPassword = isReady && m_batch->needsPassword(overrides);
    m_inputs->setEnabled(!m_isStarting);
    m_again->setEnabled(isReady);
    m_startsOver->setVisible(m_startsOver->isChecked() || holdsOfAny(std::mem_fn(&JobPlan::isResumed)));
    m_overrides->setVisible(isReady && (overrides || m_batch->startable(true).size() > fit.size()));
    m_password->setVisible(needsPassword);
    m_accept->setEnabled(!fit.empty() && (!needsPassword || !m_password->text().isEmpty()));
    const QString verb =
        !fit.empty() && std::ranges::all_of(fit, [](const auto* each) { return each->plan.isRunning; }) ? tr("Show it")
        : holdsOfAny([](const JobPlan& plan) { return !plan.consents.isEmpty(); }) ? tr("Agree and run")
                                                                                   : tr("Run");
    m_accept->setText(m_sites.size() == 1 ? verb
                                          : tr("%1 on %2 of %3 nodes").arg(verb).arg(fit.size()).arg(m_sites.size()));
}

void JobDialog::reject()
{
    // Some nodes would have the job and the rest never get it, without a word.
    if (!m_isStarting) {
        QDialog::reject();
        return;
    }
    auto* question =
        new QMessageBox(QMessageBox::NoIcon, tr("Jobs"),
                        tr("The job is still being started. If you leave now, nodes that have it go on, as the "
                           "Runs page shows, and the others do not get it."),
                        QMessageBox::NoButton, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setDefaultButton(question->addButton(tr("Go on starting"), QMessageBox::RejectRole));
    connect(question->addButton(tr("Start no more"), QMessageBox::DestructiveRole), &QPushButton::clicked, this,
            [this] { QDialog::reject(); });
    question->open();
}

void JobDialog::accept()
{
    showBatch();
    if (!m_accept->isEnabled())
        return;
    m_isStarting = true;
    m_batch->start(m_overrides->isChecked(), m_password->text());
    m_password->setText({});
    showBatch();
}

} // namespace rackglass
