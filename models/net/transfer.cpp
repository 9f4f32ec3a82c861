#include "models/net/transfer.h"

#include "models/core/text.h"

#include <cstring>
#include <fcntl.h>

namespace rackglass {
namespace {

constexpr size_t ordinaryReplyBytes = size_t(512) << 10;
/// Keeps a thousand endless replies from taking a thousand times maxReplyBytes.
constexpr size_t maxOversizeBytes = size_t(256) << 20;

size_t beyondOrdinary(size_t bytes)
{
    return bytes - std::min(bytes, ordinaryReplyBytes);
}

const char* orNull(const std::string& text)
{
    return text.empty() ? nullptr : text.c_str();
}

/// Or else a terminal that the user opens would hold every node's connection.
int closeOnExec(void* /*data*/, curl_socket_t socket, curlsocktype /*purpose*/)
{
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

template <typename T>
T infoOf(CURL* handle, CURLINFO what)
{
    T value{};
    curl_easy_getinfo(handle, what, &value);
    return value;
}

/// The server's own words are left out: they can echo a credential.
QString describeStatus(int status)
{
    switch (status) {
    case 401: return u"HTTP 401: credentials are missing or wrong"_s;
    case 403: return u"HTTP 403: access is forbidden"_s;
    case 404: return u"HTTP 404: nothing is served at this path"_s;
    case 429: return u"HTTP 429: too many requests"_s;
    default: return (status >= 500 ? u"HTTP %1: the server reports an error"_s : u"HTTP %1"_s).arg(status);
    }
}

} // namespace

Transfer::Transfer(const std::string& caFile, size_t& oversize)
    : m_handle(curl_easy_init())
    , m_headers(curl_slist_append(nullptr, "Accept: text/plain;version=0.0.4,*/*;q=0.1"))
    , m_postHeaders(curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"))
    , m_oversize(oversize)
{
    curl_easy_setopt(m_handle, CURLOPT_WRITEFUNCTION, &Transfer::receive);
    curl_easy_setopt(m_handle, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(m_handle, CURLOPT_ERRORBUFFER, m_detail.data());

    curl_easy_setopt(m_handle, CURLOPT_USERAGENT, "Rackglass/" RACKGLASS_VERSION);
    curl_easy_setopt(m_handle, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(m_handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(m_handle, CURLOPT_HTTP_VERSION, long(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(m_handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(m_handle, CURLOPT_SOCKOPTFUNCTION, closeOnExec);
    curl_easy_setopt(m_handle, CURLOPT_BUFFERSIZE, 64L << 10);
    curl_easy_setopt(m_handle, CURLOPT_MAXFILESIZE, long(maxReplyBytes));

    if (!caFile.empty()) {
        curl_easy_setopt(m_handle, CURLOPT_CAINFO, caFile.c_str());
        curl_easy_setopt(m_handle, CURLOPT_CAPATH, nullptr);
    } else if (infoOf<char*>(m_handle, CURLINFO_CAPATH)) {
        // The system's folder holds the same authorities as its bundle, which is parsed whole for each connection.
        curl_easy_setopt(m_handle, CURLOPT_CAINFO, nullptr);
    }
}

Transfer::~Transfer()
{
    curl_easy_cleanup(m_handle);
    curl_slist_free_all(m_headers);
    curl_slist_free_all(m_postHeaders);
    curl_slist_free_all(m_ownHeaders);
    curl_slist_free_all(m_addresses);
}

void Transfer::prepare(const HttpRequest& request, const Addresses& addresses, const std::string& tunnel,
                       bool keepConnection)
{
    const auto& [address, credentials, connectTimeout, timeout, body, mayUseProxy, trustsOrigin, unixSocket, received,
                 headers] = request;
    m_received = received;
    m_timeout = timeout;
    m_isTunnelled = !tunnel.empty();
    curl_slist_free_all(std::exchange(m_addresses, nullptr));
    if (!addresses.empty()) {
        const std::string entry = address.host.toStdString() + ':' + std::to_string(address.port) + ':' + addresses;
        m_addresses = curl_slist_append(nullptr, entry.c_str());
    }
    curl_easy_setopt(m_handle, CURLOPT_URL, address.url.c_str());
    curl_easy_setopt(m_handle, CURLOPT_RESOLVE, m_addresses);
    curl_easy_setopt(m_handle, CURLOPT_UNIX_SOCKET_PATH, orNull(unixSocket));
    // A workstation's http_proxy leads to the internet, not to the cluster, and would see the credentials.
    curl_easy_setopt(m_handle, CURLOPT_PROXY, mayUseProxy ? nullptr : tunnel.c_str());
    // Nor may no_proxy send a request past the tunnel, to whatever has that name here.
    curl_easy_setopt(m_handle, CURLOPT_NOPROXY, mayUseProxy ? nullptr : "");
    curl_slist_free_all(std::exchange(m_ownHeaders, nullptr));
    for (const std::string& header : headers)
        m_ownHeaders = curl_slist_append(m_ownHeaders, header.c_str());
    curl_slist* usualHeaders = body.empty() ? m_headers : m_postHeaders;
    curl_easy_setopt(m_handle, CURLOPT_HTTPHEADER, m_ownHeaders ? m_ownHeaders : usualHeaders);
    if (body.empty())
        curl_easy_setopt(m_handle, CURLOPT_HTTPGET, 1L);
    else
        curl_easy_setopt(m_handle, CURLOPT_POSTFIELDS, body.c_str());
    curl_easy_setopt(m_handle, CURLOPT_CONNECTTIMEOUT_MS, long(connectTimeout.count()));
    curl_easy_setopt(m_handle, CURLOPT_TIMEOUT_MS, long(timeout.count()));
    curl_easy_setopt(m_handle, CURLOPT_FORBID_REUSE, keepConnection ? 0L : 1L);
    curl_easy_setopt(m_handle, CURLOPT_HTTPAUTH, credentials.bearerToken.empty() ? CURLAUTH_BASIC : CURLAUTH_BEARER);
    curl_easy_setopt(m_handle, CURLOPT_USERNAME, orNull(credentials.user));
    curl_easy_setopt(m_handle, CURLOPT_PASSWORD, orNull(credentials.password));
    curl_easy_setopt(m_handle, CURLOPT_XOAUTH2_BEARER, orNull(credentials.bearerToken));
    curl_easy_setopt(m_handle, CURLOPT_SSLCERT, orNull(credentials.certificateFile));
    curl_easy_setopt(m_handle, CURLOPT_SSLKEY, orNull(credentials.keyFile));
    // Without a password, OpenSSL would stop to ask the terminal for that of an encrypted key.
    curl_easy_setopt(m_handle, CURLOPT_KEYPASSWD, credentials.certificateFile.empty() ? nullptr : "");
}

size_t Transfer::receive(const char* data, size_t size, size_t count, void* self)
{
    auto& transfer = *static_cast<Transfer*>(self);
    const size_t bytes = size * count;
    const size_t total = transfer.m_body.size() + bytes;
    const size_t growth = beyondOrdinary(total) - beyondOrdinary(transfer.m_body.size());
    transfer.m_crowdedOut = transfer.m_oversize + growth > maxOversizeBytes;
    if (total > maxReplyBytes || transfer.m_crowdedOut)
        return 0;
    transfer.m_oversize += growth;
    transfer.m_body.append(data, bytes);
    if (transfer.m_received)
        transfer.m_received({data, bytes});
    return bytes;
}

HttpReply Transfer::reply(CURLcode code) const
{
    if (code != CURLE_OK)
        return {.error = describe(code),
                .outage = outage(code),
                .wasDelivered = infoOf<long>(m_handle, CURLINFO_REQUEST_SIZE) > 0,
                .contact = contact(code),
                .isTooLarge = code == CURLE_WRITE_ERROR || code == CURLE_FILESIZE_EXCEEDED};
    const int status = int(infoOf<long>(m_handle, CURLINFO_RESPONSE_CODE));
    return {.status = status,
            .body = m_body,
            .error = status / 100 == 2 ? QString() : describeStatus(status),
            .outage = status == 401 || status == 403 ? Outage::Credentials
                      : status >= 500                ? Outage::ServerError
                                                     : Outage::BadReply,
            .wasDelivered = true};
}

Outage Transfer::outage(CURLcode code) const
{
    switch (code) {
    case CURLE_WRITE_ERROR:
    case CURLE_FILESIZE_EXCEEDED:
    case CURLE_PARTIAL_FILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_BAD_CONTENT_ENCODING: return Outage::BadReply;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CONNECT_ERROR: return Outage::Tls;
    // In TLS 1.3 the client learns that it was refused only after its side of the handshake.
    default: return std::string_view(m_detail.data()).contains("SSL routines") ? Outage::Tls : Outage::NoAnswer;
    }
}

Contact Transfer::contact(CURLcode code) const
{
    if (m_isTunnelled && (code == CURLE_PROXY || code == CURLE_COULDNT_CONNECT))
        return Contact::Unrelayed;
    const long cause = infoOf<long>(m_handle, CURLINFO_OS_ERRNO);
    if (code == CURLE_COULDNT_CONNECT) {
        if (cause == ENETUNREACH || cause == ENETDOWN || cause == EADDRNOTAVAIL)
            return Contact::NoRoute;
        return cause == ECONNREFUSED ? Contact::Made : Contact::Silence;
    }
    // A connection that was kept open takes a request whether or not anything is still at its other end.
    const bool hasConnected =
        infoOf<long>(m_handle, CURLINFO_NUM_CONNECTS) > 0 && infoOf<long>(m_handle, CURLINFO_REQUEST_SIZE) > 0;
    // A timeout sets no errno, and before 8.8 libcurl keeps that of the handle's earlier transfers.
    const bool isLost = code == CURLE_OPERATION_TIMEDOUT
                        || ((code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR) && cause != ECONNRESET);
    return isLost && !hasConnected ? Contact::Silence : Contact::Made;
}

QUrl Transfer::redirect() const
{
    const char* location = infoOf<char*>(m_handle, CURLINFO_REDIRECT_URL);
    return location ? QUrl::fromEncoded(location) : QUrl();
}

void Transfer::clear(bool keepsMemory)
{
    m_oversize -= beyondOrdinary(m_body.size());
    m_body.clear();
    if (m_body.capacity() > ordinaryReplyBytes && !keepsMemory)
        m_body.shrink_to_fit();
}

QString Transfer::describe(CURLcode code) const
{
    if (contact(code) == Contact::Unrelayed)
        return u"the jump host cannot connect to it"_s;
    const QString detail = withoutSecrets(printable(m_detail[0] ? m_detail.data() : curl_easy_strerror(code)));
    switch (code) {
    case CURLE_COULDNT_CONNECT: {
        const int cause = int(infoOf<long>(m_handle, CURLINFO_OS_ERRNO));
        return cause == 0 ? u"cannot connect"_s : QString::fromUtf8(strerrordesc_np(cause)).toLower();
    }
    case CURLE_OPERATION_TIMEDOUT:
        if (infoOf<long>(m_handle, CURLINFO_REQUEST_SIZE) == 0)
            return u"connection timed out"_s;
        return (m_body.empty() ? u"timed out: no reply in %1 s"_s : u"timed out: the reply had not ended after %1 s"_s)
            .arg(toSeconds(m_timeout));
    case CURLE_WRITE_ERROR:
    case CURLE_FILESIZE_EXCEEDED:
        return code == CURLE_WRITE_ERROR && m_crowdedOut
                   ? u"the reply is too large to hold beside the other large replies"_s
                   : u"the reply is too large: the limit is %1 MiB"_s.arg(maxReplyBytes >> 20);
    case CURLE_GOT_NOTHING: return u"the connection was closed without a reply"_s;
    case CURLE_PARTIAL_FILE: return u"the reply was cut short"_s;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY: return u"the reply is not HTTP"_s;
    case CURLE_BAD_CONTENT_ENCODING: return u"the reply cannot be decompressed"_s;
    case CURLE_PEER_FAILED_VERIFICATION: return u"the server's certificate is not trusted (%1)"_s.arg(detail);
    case CURLE_SSL_CERTPROBLEM: return u"the client certificate cannot be used (%1)"_s.arg(detail);
    case CURLE_SSL_CACERT_BADFILE: return u"the CA file cannot be used (%1)"_s.arg(detail);
    case CURLE_SSL_CONNECT_ERROR: return u"the TLS handshake failed (%1)"_s.arg(detail);
    default:
        if (outage(code) == Outage::Tls)
            return u"the server ended TLS, as one does that wants a client certificate (%1)"_s.arg(detail);
        return detail.endsWith(u"reset by peer") ? u"connection reset"_s : detail;
    }
}

} // namespace rackglass
