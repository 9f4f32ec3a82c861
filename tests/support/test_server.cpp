#include "tests/support/test_server.h"

#include "tests/support/suite.h"

#include <QProcess>
#include <QSslKey>
#include <QSslServer>

#include <future>
#include <zlib.h>

namespace rackglass::test {
namespace {

QByteArray gzipped(QByteArray data)
{
    z_stream stream{};
    constexpr int gzipWindow = 15 + 16;
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY);
    QByteArray result(qsizetype(deflateBound(&stream, uLong(data.size()))), Qt::Uninitialized);
    stream.next_in = reinterpret_cast<Bytef*>(data.data());
    stream.avail_in = uInt(data.size());
    stream.next_out = reinterpret_cast<Bytef*>(result.data());
    stream.avail_out = uInt(result.size());
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return result.first(qsizetype(stream.total_out));
}

std::unique_ptr<QTcpServer> serverWith(TestServer::Security security)
{
    if (security == TestServer::Security::None)
        return std::make_unique<QTcpServer>();
    const Certificates& files = Certificates::get();
    QFile key(files.serverKey);
    QSslConfiguration configuration = QSslConfiguration::defaultConfiguration();
    if (key.open(QIODevice::ReadOnly))
        configuration.setPrivateKey(QSslKey(&key, QSsl::Ec));
    configuration.setLocalCertificateChain(QSslCertificate::fromPath(files.server));
    configuration.setCaCertificates(QSslCertificate::fromPath(files.authority));
    configuration.setPeerVerifyMode(security == TestServer::Security::Tls ? QSslSocket::VerifyNone
                                                                          : QSslSocket::VerifyPeer);
    auto server = std::make_unique<QSslServer>();
    server->setSslConfiguration(configuration);
    return server;
}

void respond(QTcpSocket& socket, Response response)
{
    using Manner = Response::Manner;
    if (response.manner == Manner::Silent)
        return;
    if (response.manner == Manner::Gzipped) {
        response.body = gzipped(response.body);
        response.headers += "Content-Encoding: gzip\r\n";
    }
    if (response.manner == Manner::Endless) {
        QObject::connect(&socket, &QTcpSocket::bytesWritten, &socket, [&socket, body = response.body] {
            if (socket.bytesToWrite() == 0)
                socket.write(body);
        });
    } else {
        const qsizetype promised = response.body.size() + (response.manner == Manner::CutShort ? 100 : 0);
        response.headers += "Content-Length: " + QByteArray::number(promised) + "\r\n";
    }
    socket.write("HTTP/1.1 " + QByteArray::number(response.status) + " X\r\n" + response.headers + "\r\n"
                 + response.body);
    if (response.manner == Manner::CutShort)
        socket.disconnectFromHost();
}

} // namespace

const Certificates& Certificates::get()
{
    static const Certificates files = [] {
        const auto file = [](const char* name) { return scratchFile(QString::fromUtf8(name), {}); };
        Certificates made{file("ca.pem"), file("server.pem"), file("server.key"), file("client.pem"),
                          file("client.key")};
        const QString authorityKey = file("ca.key");
        const auto issue = [](const QString& certificate, const QString& key, const QStringList& more) {
            QProcess openssl;
            openssl.start(u"openssl"_s,
                          u"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"_s.split(u' ')
                              << u"-out"_s << certificate << u"-keyout"_s << key << more);
            if (!openssl.waitForFinished() || openssl.exitCode() != 0)
                qFatal("openssl failed: %s", openssl.readAllStandardError().constData());
        };
        const QStringList signing{"-CA",        made.authority, "-CAkey",
                                  authorityKey, "-addext",      "basicConstraints=CA:FALSE"};
        issue(made.authority, authorityKey, {"-subj", "/CN=Test CA"});
        issue(made.server, made.serverKey,
              signing + QStringList{"-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1"});
        issue(made.client, made.clientKey, signing + QStringList{"-subj", "/CN=client"});
        return made;
    }();
    return files;
}

TestServer::TestServer(Handler handler, const Options& options)
    : m_handler(std::move(handler))
    , m_address(options.address)
{
    std::promise<quint16> listening;
    auto port = listening.get_future();
    m_thread.emplace(u"test server"_s, [this, options, listening = std::move(listening)]() mutable {
        auto server = serverWith(options.security);
        QObject::connect(server.get(), &QTcpServer::pendingConnectionAvailable, [this, &listener = *server] {
            while (QTcpSocket* socket = listener.nextPendingConnection()) {
                ++m_connections;
                QObject::connect(socket, &QTcpSocket::readyRead, socket, [this, socket] { serve(*socket); });
                QObject::connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
            }
        });
        m_listener = server.get();
        server->setListenBacklogSize(1024);
        listening.set_value(server->listen(options.address, options.port) ? server->serverPort() : 0);
        return server;
    });
    m_port = port.get();
}

TestServer::TestServer(const Response& response)
    : TestServer(always(response), {})
{
}

TestServer::TestServer(const QByteArray& body)
    : TestServer(Response{body})
{
}

TestServer::Handler TestServer::always(const Response& response)
{
    return [response](const Request&) { return response; };
}

QString TestServer::deadTarget()
{
    return TestServer(always({}), {.address = QHostAddress(u"127.0.9.9"_s)}).target();
}

void TestServer::setResponse(const Response& response)
{
    const std::scoped_lock lock(m_mutex);
    m_handler = always(response);
}

void TestServer::setReach(Reach reach)
{
    const auto change = [this, reach] {
        qDeleteAll(m_listener->findChildren<QTcpSocket*>());
        m_listener->close();
        m_listener->setListenBacklogSize(reach == Reach::Dark ? 0 : 1024);
        if (reach != Reach::Refusing && !m_listener->listen(m_address, m_port))
            qFatal("Cannot listen again");
        if (reach == Reach::Dark) {
            // The kernel ignores newcomers once the queue is full.
            m_listener->pauseAccepting();
            auto* filler = new QTcpSocket(m_listener);
            filler->connectToHost(m_address, m_port);
            filler->waitForConnected();
        }
    };
    QMetaObject::invokeMethod(m_listener, change, Qt::BlockingQueuedConnection);
}

void TestServer::forgetRequests()
{
    const std::scoped_lock lock(m_mutex);
    m_requests.clear();
}

QString TestServer::target() const
{
    const bool isV6 = m_address.protocol() == QAbstractSocket::IPv6Protocol;
    return (isV6 ? u"[%1]:%2"_s : u"%1:%2"_s).arg(m_address.toString()).arg(m_port);
}

std::vector<Request> TestServer::requests() const
{
    const std::scoped_lock lock(m_mutex);
    return m_requests;
}

void TestServer::serve(QTcpSocket& socket)
{
    const QByteArray received = socket.peek(socket.bytesAvailable());
    const qsizetype end = received.indexOf("\r\n\r\n");
    if (end < 0)
        return;
    const QByteArrayList lines = received.first(end).split('\n');
    Request request{.target = lines.front().split(' ').value(1), .body = received.sliced(end + 4)};
    for (const QByteArray& line : lines.sliced(1)) {
        if (const qsizetype colon = line.indexOf(':'); colon > 0)
            request.headers[line.first(colon).toLower()] = line.sliced(colon + 1).trimmed();
    }
    if (request.body.size() < request.headers.value("content-length").toInt())
        return;
    socket.skip(received.size());
    const std::scoped_lock lock(m_mutex);
    m_requests.push_back(request);
    respond(socket, m_handler(request));
}

} // namespace rackglass::test
