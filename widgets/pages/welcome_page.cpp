#include "widgets/pages/welcome_page.h"

#include "models/cluster/saved_clusters.h"
#include "models/core/when_ready.h"
#include "widgets/panels/access_form.h"
#include "widgets/panels/prometheus_form.h"
#include "widgets/panels/reach_results.h"
#include "widgets/panels/ssh_form.h"
#include "widgets/panels/top_bar.h"
#include "widgets/theme/controls.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QShortcut>
#include <QStackedWidget>
#include <QtConcurrentRun>

namespace rackglass {

WelcomePage::WelcomePage(ClusterConfig draft, bool canCancel, QMenu* mainMenu, QWidget* parent)
    : QWidget(parent)
    , m_draft(std::move(draft))
    , m_targets(new QPlainTextEdit(m_draft.targets.join(u'\n')))
    , m_nodesFile(new QLineEdit(m_draft.nodesFile))
    , m_prometheus(new PrometheusForm(m_draft.prometheus))
    , m_sources(new QStackedWidget)
    , m_access(new AccessForm)
    , m_ssh(new SshForm(m_draft.ssh))
    , m_name(new QLineEdit(m_draft.name))
    , m_check(pushButton(tr("Check now")))
    , m_open(pushButton({}, "primary"))
    , m_error(wrappingLabel({}, "critical"))
    , m_results(new ReachResults)
{
    QPushButton* demo = pushButton(tr("Open the demo"));
    auto* heading = new QHBoxLayout;
    heading->addWidget(
        plainLabel(m_draft.name.isEmpty() ? tr("Connect a cluster") : tr("Edit the cluster"), "headline"), 1);
    heading->addWidget(plainLabel(tr("No cluster at hand?"), "muted"));
    heading->addWidget(demo);
    if (canCancel) {
        QPushButton* back = pushButton(tr("Back to the fleet"));
        connect(back, &QPushButton::clicked, this, &WelcomePage::cancelled);
        new QShortcut(Qt::Key_Escape, this, this, &WelcomePage::cancelled);
        heading->addWidget(back);
    }

    auto* columns = new QHBoxLayout;
    columns->setSpacing(16);
    columns->addWidget(makeForm(), 1);
    columns->addWidget(m_results, 1);

    auto* content = new QWidget;
    content->setMaximumSize(1120, 720);
    auto* contentLayout = new QVBoxLayout(content);
    contentLayout->setContentsMargins(24, 20, 24, 20);
    contentLayout->addLayout(heading);
    contentLayout->addWidget(wrappingLabel(
        tr("Rackglass reads the exporters that your nodes already run (NVIDIA's, "
           "Gaudi's, AMD's, node_exporter), the vendor's own tool over SSH, or the Prometheus that scrapes them."),
        "muted"));
    contentLayout->addSpacing(10);
    contentLayout->addLayout(columns, 1);

    auto* centered = new QWidget;
    (new QHBoxLayout(centered))->addWidget(content);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(new TopBar(tr("Clusters"), false, mainMenu, nullptr));
    layout->addWidget(centered, 1);

    m_pause.setSingleShot(true);
    m_pause.callOnTimeout(this, &WelcomePage::probe);
    connect(m_targets, &QPlainTextEdit::textChanged, this, &WelcomePage::noteEdit);
    connect(m_nodesFile, &QLineEdit::textChanged, this, &WelcomePage::noteEdit);
    connect(m_prometheus, &PrometheusForm::changed, this, &WelcomePage::noteEdit);
    connect(m_sources, &QStackedWidget::currentChanged, this, &WelcomePage::noteEdit);
    connect(m_access, &AccessForm::changed, this, &WelcomePage::noteEdit);
    connect(m_ssh, &SshForm::changed, this, &WelcomePage::noteEdit);
    connect(m_check, &QPushButton::clicked, this, &WelcomePage::probe);
    connect(m_open, &QPushButton::clicked, this, &WelcomePage::open);
    connect(m_name, &QLineEdit::returnPressed, m_open, &QPushButton::click);
    connect(demo, &QPushButton::clicked, this, &WelcomePage::demoChosen);
    noteEdit();
}

QWidget* WelcomePage::makeForm()
{
    m_targets->setAccessibleName(tr("Nodes"));
    m_targets->setTabChangesFocus(true);
    m_targets->setPlaceholderText(tr("gpu[001-128]\nlab[1-4]:9400 rack=r02\nhttps://dgx-01:9400/metrics"));
    m_name->setAccessibleName(tr("Cluster name"));
    m_name->setPlaceholderText(tr("A name to save it under"));
    m_error->setObjectName("welcomeError");
    m_error->hide();
    m_access->setAccess(m_draft.access);
    m_access->setVisible(m_draft.access != Access());

    QPushButton* more = pushButton(tr("Credentials and certificates…"), "flat");
    connect(more, &QPushButton::clicked, this, [this] {
        m_access->setVisible(m_access->isHidden());
        m_ssh->details()->hide();
    });
    QPushButton* moreSsh = pushButton(tr("SSH settings…"), "flat");
    connect(moreSsh, &QPushButton::clicked, this, [this] {
        m_ssh->details()->setVisible(m_ssh->details()->isHidden());
        m_access->hide();
    });
    const auto nameButton = [this] {
        m_open->setText(m_name->text().trimmed().isEmpty() ? tr("Open") : tr("Save and open"));
    };
    connect(m_name, &QLineEdit::textChanged, this, nameButton);
    nameButton();

    auto* tools = new QHBoxLayout;
    tools->addWidget(moreSsh);
    tools->addWidget(more);
    tools->addStretch();
    tools->addWidget(m_check);
    auto* save = new QHBoxLayout;
    save->addWidget(m_name, 1);
    save->addWidget(m_open);

    auto* form = new QFrame;
    setRole(form, "card");
    auto* layout = new QVBoxLayout(form);
    layout->setContentsMargins(16, 16, 16, 16);
    layout->setSpacing(8);
    layout->addWidget(makeSources(), 1);
    layout->addWidget(m_ssh);
    layout->addLayout(tools);
    layout->addWidget(m_access);
    layout->addWidget(m_error);
    layout->addLayout(save);
    return form;
}

QWidget* WelcomePage::makeSources()
{
    auto* nodes = new QWidget;
    auto* list = new QVBoxLayout(nodes);
    list->setContentsMargins({});
    list->addWidget(wrappingLabel(tr("Hosts, ranges or URLs, one to a line, with any labels after them. "
                                     "A bare host is tried on the usual ports."),
                                  "muted"));
    list->addWidget(m_targets, 1);
    m_nodesFile->setAccessibleName(tr("Nodes file"));
    m_nodesFile->setPlaceholderText(tr("Or drop a file: a list, CSV, file_sd or Ansible inventory"));
    // They would take a file's address for text.
    m_targets->setAcceptDrops(false);
    m_nodesFile->setAcceptDrops(false);
    QPushButton* browse = pushButton(tr("Choose…"));
    connect(browse, &QPushButton::clicked, this, &WelcomePage::chooseFile);
    auto* file = new QHBoxLayout;
    file->addWidget(m_nodesFile, 1);
    file->addWidget(browse);
    list->addLayout(file);
    m_sources->addWidget(nodes);
    m_sources->addWidget(m_prometheus);
    m_sources->setCurrentIndex(m_draft.prometheus.isUsed() ? 1 : 0);
    setRole(m_sources, "clear");

    m_choices = new QButtonGroup(this);
    auto* bar = new QHBoxLayout;
    bar->setSpacing(4);
    for (const QString& title : {tr("Nodes"), tr("Prometheus")}) {
        QPushButton* button = pushButton(title, "tab");
        button->setMinimumHeight(32);
        button->setCheckable(true);
        button->setChecked(bar->count() == m_sources->currentIndex());
        m_choices->addButton(button, bar->count());
        bar->addWidget(button);
    }
    bar->addStretch();
    connect(m_choices, &QButtonGroup::idClicked, this, [this](int id) {
        m_sources->setCurrentIndex(id);
        setFocus();
    });

    auto* both = new QWidget;
    auto* layout = new QVBoxLayout(both);
    layout->setContentsMargins({});
    layout->addLayout(bar);
    layout->addWidget(m_sources, 1);
    return both;
}

void WelcomePage::chooseFile()
{
    auto* dialog = new QFileDialog(this, tr("Choose a list of nodes"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &WelcomePage::setNodesFile);
    dialog->open();
}

void WelcomePage::setNodesFile(const QString& path)
{
    m_choices->button(0)->click();
    m_nodesFile->setText(path);
}

bool WelcomePage::isPrometheus() const
{
    return m_sources->currentWidget() == m_prometheus;
}

ClusterConfig WelcomePage::config() const
{
    ClusterConfig config = m_draft;
    config.name = m_name->text().trimmed();
    config.targets =
        isPrometheus() ? QStringList() : m_targets->toPlainText().trimmed().split(u'\n', Qt::SkipEmptyParts);
    config.nodesFile = isPrometheus() ? QString() : m_nodesFile->text().trimmed();
    config.prometheus = isPrometheus() ? m_prometheus->settings() : PrometheusSettings();
    config.access = m_access->access();
    config.ssh = m_ssh->settings();
    return config;
}

void WelcomePage::showError(const QString& message)
{
    m_error->setText(message);
    m_error->setVisible(!message.isEmpty());
}

void WelcomePage::focusInEvent(QFocusEvent* /*event*/)
{
    isPrometheus() ? m_prometheus->setFocus() : m_targets->setFocus();
}

void WelcomePage::noteEdit()
{
    const QString text = m_targets->toPlainText();
    const bool wasPasted = text.size() - std::exchange(m_lastLength, text.size()) > 1;
    const bool hasNodes = config().hasSource();
    m_ssh->setSourceEnabled(!isPrometheus());
    m_open->setEnabled(hasNodes);
    m_check->setEnabled(hasNodes);
    m_pause.stop();
    showError({});
    if (!hasNodes)
        m_results->stop(tr("The nodes that answer will be listed here."));
    else if (isPrometheus())
        m_results->stop(tr("Press Check now to see which nodes the server has."));
    else if (const SshSettings ssh = m_ssh->settings(); ssh.isAgentless || !ssh.via.isEmpty())
        m_results->stop(tr("Rackglass logs in only when you press Check now."));
    else if (m_access->access().provesIdentity() || text.contains(u'@')) // half a name is some other host
        m_results->stop(tr("Credentials are sent only when you press Check now."));
    else
        m_pause.start(wasPasted ? 0ms : 800ms);
}

void WelcomePage::probe()
{
    m_results->probe(config());
}

void WelcomePage::open()
{
    const ClusterConfig chosen = config();
    const auto ifTaken = chosen.name == m_draft.name ? saved::IfTaken::Replace : saved::IfTaken::Refuse;
    m_open->setEnabled(false);
    whenReady(QtConcurrent::run([chosen, ifTaken] {
                  return ClusterSetup::prepare(chosen).and_then([&](const ClusterSetup&) {
                      return chosen.name.isEmpty() ? Result<>() : saved::saveCluster(chosen, ifTaken);
                  });
              }),
              this, [this, chosen](const Result<>& done) {
                  m_open->setEnabled(true);
                  if (done)
                      Q_EMIT clusterChosen(chosen);
                  else
                      showError(done.error());
              });
}

} // namespace rackglass
