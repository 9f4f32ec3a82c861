#include "models/core/format.h"
#include "models/core/text.h"
#include "models/remote/ssh_connection.h"
#include "models/remote/ssh_pool.h"

#include <QCoreApplication>
#include <QLocalServer>
#include <QLocalSocket>
#include <QRegularExpression>

namespace rackglass {
namespace {

constexpr Duration unattendedPatience = 30s;
/// Time enough to find a phone and approve the login there.
constexpr Duration attendedPatience = 2min;

/// ssh runs its local commands with $SHELL, which for a service's account is nologin.
QProcessEnvironment sshEnvironment()
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert(u"SHELL"_s, u"/bin/sh"_s);
    return environment;
}

} // namespace

void SshConnection::open(const Demand& demand)
{
    m_state = State::Opening;
    m_demand = demand;
    m_hasAsked = false;
    m_log.clear();
    if (demand.isAttended)
        m_round = m_pool.questions().joinRound();
    nextStep();
    pass(m_pool.gate(demand.isAttended), [this] {
        m_patience.start(unattendedPatience);
        m_process = startChild(
            SshRoute::wordsToAsk(m_target), QProcess::SeparateChannels, [this] { followRoute(); }, sshEnvironment());
    });
}

QObject* SshConnection::nextStep()
{
    m_patience.stop();
    m_step = std::make_unique<QObject>();
    return m_step.get();
}

void SshConnection::pass(Gate& gate, std::function<void()> next)
{
    gate.enqueue([&gate, step = QPointer(m_step.get()), next = std::move(next)](Gate::Ticket ticket) {
        if (!step) {
            gate.finish(ticket);
            return;
        }
        connect(step, &QObject::destroyed, [&gate, ticket] { gate.finish(ticket); });
        next();
    });
}

void SshConnection::followRoute()
{
    const ChildProcess asker = std::move(m_process);
    const bool isMissing = asker->error() == QProcess::FailedToStart;
    const SshRoute route =
        isMissing ? SshRoute::of(m_target) : SshRoute::parse(QString::fromUtf8(asker->readAllStandardOutput()));
    if (route.isLocal() && !m_isJumpHost)
        noteOpen();
    else if (isMissing)
        fail({SshFailure::Kind::Setup, u"cannot run ssh, the OpenSSH client: "_s + asker->errorString()});
    else if (asker->exitCode() != 0)
        fail({SshFailure::Kind::Setup, failureFrom(QString::fromUtf8(asker->readAllStandardError()), false).message});
    else if (route.jumps.isEmpty())
        logIn(route);
    else
        passJumpHost(route);
}

/// Left to itself, ssh would log in to the jump host anew for each node, and ask for a code each time.
void SshConnection::passJumpHost(const SshRoute& route)
{
    auto target = SshTarget::parse(route.jumps);
    if (!target) { // it uses ssh's own tokens, so ssh must follow it
        logIn({route.host, route.user, route.port, {}, true, route.hasConnectTimeout, route.hasForwards});
        return;
    }
    target->configFile = m_target.configFile;
    SshConnection& jumpHost = m_pool.connection(*target, true);
    for (const SshConnection* each = &jumpHost; each; each = each->m_jumpHost) {
        if (each == this) {
            fail({SshFailure::Kind::Setup, u"its jump hosts lead in a circle"_s});
            return;
        }
    }
    m_jumpHost = &jumpHost;
    ++jumpHost.m_passengers;
    Demand demand = m_demand;
    demand.linger = 10s;
    jumpHost.whenOpen(demand, nextStep(), [this, route](const std::optional<SshFailure>& failure) {
        failure ? fail(*failure) : logIn(route);
    });
}

QStringList SshConnection::controlWords(const QStringList& options) const
{
    return sshWords({.host = u"shared"_s, .configFile = u"none"_s},
                    QStringList{u"-oProxyCommand=false"_s, u"-S"_s, m_socket} + options);
}

void SshConnection::logIn(const SshRoute& route)
{
    m_socket = m_pool.newSocketPath();
    if (m_socket.isEmpty()) {
        fail({SshFailure::Kind::Setup, u"cannot make a private folder for the connection"_s});
        return;
    }
    const bool mayAsk = m_demand.isAttended && m_pool.canAsk();
    // Nothing here touches how the host's key is checked, or how the user is known.
    QStringList options = u"-N -T -x -a -oControlMaster=yes -oControlPersist=no -oForkAfterAuthentication=no "
                          "-oExitOnForwardFailure=no -oRemoteCommand=none -oLogLevel=VERBOSE -oServerAliveInterval=5 "
                          "-oServerAliveCountMax=3 -oPermitLocalCommand=yes"_s.split(u' ');
    // That runs once it is logged in and can be shared.
    options << u"-S"_s << m_socket << u"-oLocalCommand=echo "_s + m_socket;
    if (!mayAsk)
        options << u"-oBatchMode=yes"_s;
    // The tunnel is no port, which every user of this machine could connect to.
    if (m_isJumpHost)
        options << u"-C"_s << u"-oClearAllForwardings=no"_s << u"-D"_s << tunnelSocket();
    else
        options << u"-oClearAllForwardings=yes"_s;
    m_hasStrayForwards = m_isJumpHost && route.hasForwards;
    // It would run out while a proxy's question is waiting.
    if (!route.hasConnectTimeout && !(mayAsk && route.hasProxyCommand))
        options << u"-oConnectTimeout=8"_s;
    if (m_jumpHost) {
        const QString destination =
            u"[%1]:%2"_s.arg(QString(route.host).replace(u'%', u"%%"_s), QString::number(route.port));
        options << u"-oProxyCommand="_s + shellLine(m_jumpHost->controlWords({u"-W"_s, destination}));
    }

    // A proxy command may well lead every node through the same sshd.
    const QString door = route.hasProxyCommand ? QString() : u"%1 %2 %3"_s.arg(route.jumps, route.host).arg(route.port);
    nextStep();
    pass(m_pool.door(door), [this, options, mayAsk] {
        pass(m_pool.gate(m_demand.isAttended), [this, options, mayAsk] {
            m_patience.start(mayAsk ? attendedPatience : unattendedPatience);
            m_process = startChild(
                sshWords(m_target, options), QProcess::MergedChannels, [this] { noteEnd(); }, listenForQuestions());
            connect(m_process.get(), &QProcess::readyRead, this, &SshConnection::readLog);
        });
    });
}

QProcessEnvironment SshConnection::listenForQuestions()
{
    auto* server = new QLocalServer(this);
    connect(m_step.get(), &QObject::destroyed, server, &QObject::deleteLater);
    server->listen(m_socket + u".ask"_s);
    connect(server, &QLocalServer::newConnection, m_step.get(), [this, server] {
        // BatchMode does not reach an ssh that the user's config starts.
        if (!m_demand.isAttended || !m_pool.canAsk()) {
            fail({SshFailure::Kind::Refused, u"the way to it asks for a password, a code or a touch"_s});
            return;
        }
        m_hasAsked = true;
        m_patience.stop();
        QLocalSocket* helper = server->nextPendingConnection();
        connect(helper, &QLocalSocket::readyRead, m_step.get(), [this, helper] {
            if (helper->peek(helper->bytesAvailable()).endsWith('\0'))
                m_pool.questions().add(helper, m_target.title(), m_socket);
        });
        connect(helper, &QLocalSocket::disconnected, m_step.get(), [this] { m_patience.start(); });
    });
    QProcessEnvironment environment = sshEnvironment();
    environment.insert(u"SSH_ASKPASS"_s, u"/proc/%1/exe"_s.arg(QCoreApplication::applicationPid()));
    environment.insert(u"SSH_ASKPASS_REQUIRE"_s, u"force"_s);
    environment.insert(QString::fromUtf8(Questions::socketVariable), server->fullServerName());
    return environment;
}

void SshConnection::readLog()
{
    static const QRegularExpression complaint(u"open failed: (?:connect failed: )?(.*)"_s);
    while (m_process && m_process->canReadLine()) {
        const QString line = QString::fromUtf8(m_process->readLine()).trimmed();
        if (m_state == State::Open && line.contains(complaint)) {
            m_complaints.insert(printable(complaint.match(line).captured(1).toLower(), 80), QDeadlineTimer(1s));
            if (line.contains(u"administratively prohibited"))
                noteForbiddenForward();
        } else if (m_state == State::Open || !line.endsWith(m_socket)) { // a banner may lack its line end
            m_log = (m_log + line + u'\n').right(8000);
        } else if (showsChangedKey(m_log)) {
            fail(failureFrom(m_log, false));
        } else {
            noteLogin();
        }
    }
}

void SshConnection::noteLogin()
{
    m_log.clear();
    // ssh cannot leave out the config's own forwards and keep the tunnel. Their ports are for the user's own logins.
    if (m_hasStrayForwards)
        m_forwardCanceller =
            startChild(sshWords(m_target, {u"-Ocancel"_s, u"-S"_s, m_socket}), QProcess::MergedChannels, [] {});
    noteOpen();
}

QString SshConnection::tunnelSocket() const
{
    return m_socket + u".socks"_s;
}

QString SshConnection::complaint()
{
    // ssh logs it before it hangs up on whoever asked, so it is in the pipe by now.
    if (m_process && m_state == State::Open)
        m_process->waitForReadyRead(0);
    m_complaints.removeIf([](QHash<QString, QDeadlineTimer>::iterator each) { return each->hasExpired(); });
    const QString cause = m_complaints.size() == 1 ? m_complaints.begin().key() : QString();
    return cause.startsWith(u"administratively prohibited") ? Tunnel::forbidden.toString() : cause;
}

void SshConnection::noteEnd()
{
    const QString log = m_log + QString::fromUtf8(m_process->readAll());
    SshFailure failure = failureFrom(log, m_demand.isAttended && m_pool.canAsk());
    using enum SshFailure::Kind;
    if (m_state == State::Open && failure.kind >= Setup)
        failure = {.message = u"the connection was lost"_s};
    // Each further try could count towards a ban.
    if (failure.kind == HungUp && m_failure && (m_failure->kind == HungUp || m_failure->kind == Refused))
        failure.kind = Refused;
    if (m_jumpHost) {
        const QString cause = m_jumpHost->complaint();
        if (m_jumpHost->m_state != State::Open)
            failure = m_jumpHost->m_failure.value_or(SshFailure{.message = failure.message, .isOfJumpHost = true});
        else if (log.contains(u"Stdio forwarding request failed") && cause == Tunnel::forbidden)
            failure = {Setup, u"jump host %1: %2"_s.arg(m_jumpHost->m_target.title(), cause), true};
        else if (log.contains(u"Stdio forwarding request failed"))
            failure = {.message = format::dotted({u"the jump host cannot connect to it"_s, cause})};
    }
    fail(failure);
}

} // namespace rackglass
