#pragma once

#include "models/core/worker_thread.h"

#include <QHostAddress>
#include <QMap>

#include <mutex>

class QTcpServer;
class QTcpSocket;

namespace rackglass::test {

struct Request
{
    QByteArray target;
    /// Names in lower case.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;
};

struct Response
{
    enum class Manner : quint8 { Whole, Gzipped, Silent, Endless, CutShort };

    QByteArray body;
    int status = 200;
    /// Whole lines, each ending in CRLF.
    QByteArray headers;
    Manner manner = Manner::Whole;
};

/// A certificate authority, with a certificate for the server at 127.0.0.1 and one for a client.
struct Certificates
{
    static const Certificates& get();

    QString authority, server, serverKey, client, clientKey;
};

/// An HTTP server on loopback, on a thread of its own.
class TestServer
{
public:
    using Handler = std::function<Response(const Request&)>;
    enum class Security : quint8 { None, Tls, ClientCertificate };

    enum class Reach : quint8 {
        Open,
        Refusing,
        /// As behind a dead switch: attempts to connect time out.
        Dark
    };

    struct Options
    {
        QHostAddress address = QHostAddress::LocalHost;
        quint16 port = 0;
        Security security = Security::None;
    };

    TestServer(Handler handler, const Options& options);
    explicit TestServer(const Response& response);
    explicit TestServer(const QByteArray& body);

    static Handler always(const Response& response);
    /// An address on loopback at which nothing listens.
    static QString deadTarget();

    void setResponse(const Response& response);
    void setReach(Reach reach);
    /// For a server that is asked thousands of times.
    void forgetRequests();
    /// 0 if it could not listen.
    quint16 port() const { return m_port; }
    /// "address:port".
    QString target() const;
    std::vector<Request> requests() const;
    int connections() const { return m_connections; }

private:
    void serve(QTcpSocket& socket);

    mutable std::mutex m_mutex;
    Handler m_handler;
    std::vector<Request> m_requests;
    std::atomic<int> m_connections = 0;
    QHostAddress m_address;
    quint16 m_port = 0;
    QTcpServer* m_listener = nullptr;
    std::optional<WorkerThread> m_thread;
};

} // namespace rackglass::test
