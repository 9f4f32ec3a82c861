#include "widgets/panels/server_view.h"

#include "models/core/format.h"
#include "models/launch/server_report.h"
#include "models/launch/server_sharing.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/dialogs/launch_dialog.h"
#include "widgets/panels/log_view.h"
#include "widgets/panels/phase_strip.h"
#include "widgets/panels/prompt_box.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace rackglass {

ServerView::ServerView(Cluster& cluster, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_title(plainLabel({}, "heading"))
    , m_state(plainLabel({}, "heading"))
    , m_retry(pushButton({}, "primary"))
    , m_edit(pushButton(tr("Change…")))
    , m_restart(pushButton({}))
    , m_stop(pushButton({}))
    , m_phases(new PhaseStrip)
    , m_endpoint(wrappingLabel())
    , m_connect(pushButton({}))
    , m_copyCurl(pushButton(tr("Copy curl")))
    , m_copyKey(pushButton(tr("Copy key")))
    , m_report(new ReportView)
    , m_prompt(new PromptBox(cluster.gateway()))
    , m_log(new LogView)
{
    m_report->setAccessibleName(tr("The server"));
    auto* left = new QVBoxLayout;
    left->addWidget(m_phases);
    left->addWidget(makeEndpoint());
    left->addWidget(m_report, 1);
    left->addWidget(m_prompt);
    auto* body = new QHBoxLayout;
    body->setSpacing(14);
    body->addLayout(left, 1);
    body->addWidget(m_log, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(8);
    layout->addLayout(makeHeader());
    layout->addLayout(body, 1);
}

QLayout* ServerView::makeHeader()
{
    m_state->setObjectName("serverState");
    m_title->setMinimumWidth(1);
    auto* header = new QHBoxLayout;
    header->setSpacing(6);
    header->addWidget(m_state);
    header->addWidget(m_title);
    header->addStretch(1);
    for (QPushButton* button : {m_retry, m_edit, m_restart, m_stop})
        header->addWidget(button);
    connect(m_retry, &QPushButton::clicked, this, [this] { restart(m_server->ending->fix); });
    connect(m_restart, &QPushButton::clicked, this, [this] { restart({}); });
    connect(m_edit, &QPushButton::clicked, this, &ServerView::edit);
    connect(m_stop, &QPushButton::clicked, this, &ServerView::stop);
    return header;
}

QWidget* ServerView::makeEndpoint()
{
    m_endpoint->setObjectName("endpoint");
    m_endpoint->setAlignment(Qt::AlignVCenter);
    m_endpointRow = new QWidget;
    QPushButton* sharing = pushButton(tr("Share…"));
    auto* row = new QHBoxLayout(m_endpointRow);
    row->setContentsMargins({});
    row->addWidget(m_endpoint, 1);
    for (QPushButton* button : {m_copyCurl, m_copyKey, sharing, m_connect})
        row->addWidget(button);
    connect(m_connect, &QPushButton::clicked, this,
            [this] { m_cluster.servers().setTunnel(m_node, m_id, !m_server->wantsTunnel); });
    connect(m_copyCurl, &QPushButton::clicked, this, [this] { copy(m_copyCurl, curlLineFor(*m_server)); });
    connect(m_copyKey, &QPushButton::clicked, this, [this] { copy(m_copyKey, m_server->listed.key); });
    connect(sharing, &QPushButton::clicked, this, &ServerView::share);
    return m_endpointRow;
}

void ServerView::setRow(const ServerDesk::Row& row)
{
    m_node = row.node;
    m_id = row.id;
    m_server = row.server ? std::optional(*row.server) : std::nullopt;
    m_title->setText(tr("·  %1 on %2").arg(row.model().isEmpty() ? tr("servers") : row.model(), row.node));
    m_state->setText(row.state());
    setRole(m_state, headingRole(row.health()));
    const bool isStarting = m_server && m_server->state == Server::State::Starting;
    m_phases->setVisible(isStarting);
    if (isStarting)
        m_phases->setProgress(m_server->phase(), m_server->percent(), m_server->record().runtime != Runtime::Bare);
    showButtons(row);
    showReport(row);
    m_prompt->setServer(row.server);
    m_log->setServer(row.server);
}

void ServerView::showButtons(const ServerDesk::Row& row)
{
    const bool mayChange = m_cluster.gateway().whyNoChanges().isEmpty();
    const bool hasEnded = !m_server || m_server->state == Server::State::Ended;
    const bool mayRestart = mayChange && row.canRestart();
    const Values fix = m_server && m_server->ending ? m_server->ending->fix : Values();
    m_retry->setVisible(mayRestart && !fix.isEmpty());
    m_retry->setText(tr("Retry with %1").arg(withLiteralAmpersands(fixInWords(fix))));
    m_edit->setVisible(mayRestart);
    m_restart->setVisible(mayRestart);
    m_restart->setText(hasEnded ? tr("Start again") : tr("Restart"));
    m_stop->setVisible(mayChange && !row.id.isEmpty());
    m_stop->setText(row.isLaunching() ? tr("Cancel") : hasEnded ? tr("Remove") : tr("Stop"));

    m_endpointRow->setVisible(!hasEnded && m_server->listed.wasReady);
    if (hasEnded)
        return;
    const QString endpoint = endpointOf(*m_server);
    m_endpoint->setText(!endpoint.isEmpty()                 ? endpoint
                        : !m_server->wantsTunnel            ? tr("No tunnel is open")
                        : m_server->tunnelProblem.isEmpty() ? tr("Opening a tunnel…")
                                                            : tr("The tunnel is down"));
    setRole(m_endpoint, endpoint.isEmpty() ? "muted" : "heading");
    m_connect->setText(m_server->wantsTunnel ? tr("Disconnect") : tr("Connect"));
    setRole(m_connect, m_server->wantsTunnel ? "" : "primary");
    m_copyCurl->setVisible(!endpoint.isEmpty());
    m_copyKey->setVisible(!m_server->listed.key.isEmpty());
}

void ServerView::showReport(const ServerDesk::Row& row)
{
    if (const QStringList trouble = row.trouble(); !trouble.isEmpty())
        m_report->addText(m_server && m_server->ending ? tr("Why it ended") : tr("What is wrong"), trouble);
    if (m_server) {
        m_report->addFacts(tr("Load"), loadOf(*m_server));
        m_report->addFacts(tr("Server"), factsOf(*m_server, m_cluster.clock().now()));
        if (const QString curl = curlLineFor(*m_server); !curl.isEmpty())
            m_report->addText(tr("From a terminal"), {curl});
    }
    m_report->finish();
}

void ServerView::confirm(const QString& question, const QString& action, const std::function<void()>& proceed)
{
    if (question.isEmpty()) {
        proceed();
        return;
    }
    auto* dialog = new QDialog(this);
    auto* body = new QVBoxLayout;
    layOutDialog(dialog, action, question, body, action);
    connect(dialog, &QDialog::accepted, this, proceed);
    dialog->open();
}

void ServerView::stop()
{
    if (const QString why = m_server ? whyNoStop(*m_server) : QString(); !why.isEmpty()) {
        showMessage(this, tr("Stop"), tr("Cannot stop %1: %2.").arg(m_id, why));
        return;
    }
    confirm(m_server ? questionBeforeStopping(*m_server) : QString(), tr("Stop it"),
            [this, node = m_node, id = m_id] { m_cluster.servers().stop(node, id); });
}

void ServerView::restart(const Values& fix)
{
    const auto request = restartOf(*m_server, fix);
    if (request)
        confirm(questionBeforeStopping(*m_server), tr("Restart it"),
                [this, node = m_node, request] { m_cluster.servers().launch(node, *request); });
    else
        showMessage(this, tr("Restart"), tr("Cannot restart %1: %2.").arg(m_id, request.error()));
}

void ServerView::edit()
{
    const auto request = restartOf(*m_server);
    if (request)
        confirm(questionBeforeStopping(*m_server), tr("Go on"),
                [this, node = m_node, request] { LaunchDialog::offer(m_cluster, node, *request, this); });
    else
        showMessage(this, tr("Change"), tr("Cannot change %1: %2.").arg(m_id, request.error()));
}

void ServerView::share()
{
    describeSharing(*m_server, m_cluster.gateway().targetOf(m_node).value(), this,
                    [this, isExposed = m_server->record().isExposed](const QString& text) {
                        auto* dialog = new QDialog(this);
                        QPlainTextEdit* view = codeView();
                        view->setAccessibleName(tr("For a teammate"));
                        view->setLineWrapMode(QPlainTextEdit::WidgetWidth);
                        view->setPlainText(text);
                        auto* body = new QVBoxLayout;
                        body->addWidget(view);
                        layOutDialog(dialog, tr("Share"),
                                     isExposed ? tr("The server is open to the network. This text holds no key.")
                                               : tr("The server stays on the node's loopback, and a teammate opens a "
                                                    "tunnel of their own. This text holds no key."),
                                     body, tr("Copy"));
                        dialog->resize(720, 260);
                        connect(dialog, &QDialog::accepted, this,
                                [text] { QGuiApplication::clipboard()->setText(text); });
                        dialog->open();
                    });
}

void ServerView::copy(QPushButton* button, const QString& text)
{
    auto* content = new QMimeData;
    content->setText(text);
    // Clipboard managers then keep it out of their history.
    if (button == m_copyKey)
        content->setData(QStringLiteral("x-kde-passwordManagerHint"), "secret");
    QGuiApplication::clipboard()->setMimeData(content);
    if (button->text() != tr("Copied"))
        QTimer::singleShot(1200ms, button, [button, title = button->text()] { button->setText(title); });
    button->setText(tr("Copied"));
}

} // namespace rackglass
