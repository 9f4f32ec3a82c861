#include "models/telemetry/exporter.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <QRandomGenerator>

namespace rackglass {
namespace {

constexpr int missesForVerdict = 2;
constexpr int busyRepliesForVerdict = 3;
constexpr Duration defaultTimeout = 5s;
constexpr Duration longestBackOff = 60s;
/// Just over the 5 s that Gaudi's exporter leaves between any two requests.
constexpr Duration politeGap = 5200ms;

Duration randomUpTo(Duration longest)
{
    return std::chrono::round<Duration>(longest * QRandomGenerator::global()->generateDouble());
}

} // namespace

Exporter::Exporter(const QUrl& url, Origin origin, const Dialects& dialects, const PollSettings& settings)
    : m_url(url)
    , m_settings(settings)
    , m_usual(dialects.usualOn(url.port()))
    , m_dialect(m_usual)
    , m_isExpected(origin == Origin::Listed)
    , m_sendsCredentials(origin == Origin::Listed)
    , m_address(printable(settings.relayDelay
                              ? url.authority()
                              : url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment)))
    , m_reader(dialects)
{
    makeRequest();
}

const Dialect* Exporter::server() const
{
    // node_exporter can pass on a device exporter's series from a text file, and is still node_exporter.
    return m_usual && !m_usual->vendor && m_scrape.host ? m_usual : m_dialect;
}

QString Exporter::query() const
{
    return m_sendsQuery && server() ? server()->query : QString();
}

bool Exporter::betraysExporter(const HttpReply& reply) const
{
    const bool isStranger = reply.status == 404 || (reply.error.isEmpty() && exposition::Lines(reply.body).next());
    return m_usual && m_usual->vendor && !m_usual->portIsShared && reply.wasDelivered && !isStranger;
}

void Exporter::makeRequest()
{
    QUrl url = m_url;
    if (!url.hasQuery() && !query().isEmpty())
        url.setQuery(query());

    HttpRequest request{.address = HttpAddress(url)};
    request.timeout =
        m_settings.timeout.value_or(m_dialect ? m_dialect->timeout.value_or(defaultTimeout) : defaultTimeout);
    // A firewall drops what is sent to the ports that we guess, and the node's verdict waits for those too.
    request.connectTimeout = std::min(request.timeout, Duration(isExpected() || m_misses > 0 ? 3s : 1s));
    if (m_sendsCredentials)
        request.credentials = m_settings.credentials;
    if (!url.userInfo().isEmpty()) {
        request.credentials.user = url.userName().toStdString();
        request.credentials.password = url.password().toStdString();
        request.credentials.bearerToken.clear();
    }
    m_request = std::make_shared<HttpRequest>(std::move(request));
}

bool Exporter::adaptTo(const HttpReply& reply)
{
    const Credentials& credentials = m_settings.credentials;
    const bool hasCredentials = !credentials.user.empty() || !credentials.bearerToken.empty();
    // Anything may listen on a guessed port, so it gets credentials only if it asks.
    if (reply.status == 401 && !m_sendsCredentials && hasCredentials)
        m_sendsCredentials = true;
    else if (reply.status == 400 && !query().isEmpty())
        m_sendsQuery = false;
    else
        return false;
    makeRequest();
    return true;
}

Result<Scrape> Exporter::understand(const HttpReply& reply)
{
    m_missWasEmpty = reply.lacksDevices;
    if (!reply.error.isEmpty())
        return failure(reply.error);
    auto scrape = m_reader.read(reply.body);
    if (!scrape || (scrape->dialect && (!scrape->devices.empty() || m_scrape.devices.empty())))
        return scrape;

    m_missWasEmpty = true;
    if (scrape->goodLines == 0)
        return failure(u"the reply is empty"_s);
    return failure(u"the reply has %1 series, but none about a device"_s.arg(format::number(scrape->goodLines)));
}

Time Exporter::record(const HttpReply& reply, Time askedAt, Time now, double phase)
{
    m_firstAskedAt = m_firstAskedAt.value_or(askedAt);
    if (reply.contact == Contact::Cut || reply.contact == Contact::Barred)
        return recordBlock(reply, now);
    m_blocked = 0;
    m_outage = reply.error.isEmpty() ? Outage::BadReply : reply.outage;
    m_advice = reply.advice;
    const bool isSilent = reply.contact != Contact::Made;
    m_reach = {.contactAt = isSilent ? m_reach.contactAt : now,
               .missingSince = m_reach.missingSince,
               .silenceAt = isSilent ? std::optional(askedAt) : std::nullopt,
               .hasNoRoute = reply.contact == Contact::NoRoute};
    if (adaptTo(reply))
        return now;
    m_wasDelivered = reply.wasDelivered;
    m_isExpected = m_isExpected || betraysExporter(reply);
    if (reply.status == 429 && m_isExpected) {
        // Another client had its turn just before ours. The exporter is alive, then.
        m_misses = 0;
        m_reach.missingSince.reset();
        m_error = reply.error;
        const Duration backOff = m_settings.once ? 0s : std::min(m_busyReplies, 4) * politeGap / 2;
        ++m_busyReplies;
        return now + politeGap + randomUpTo(backOff + 1s);
    }

    auto scrape = understand(reply);
    if (!scrape) {
        m_error = scrape.error();
        if (++m_misses == 1) {
            m_reach.missingSince = now;
            makeRequest();
        }
        return now + retryDelay();
    }

    const bool wasRegular = m_readAt && m_error.isEmpty();
    const bool isNews = !m_readAt || scrape->dialect != m_dialect;
    m_scrape = std::move(*scrape);
    m_dialect = m_scrape.dialect;
    m_readAt = now;
    m_isExpected = true;
    m_misses = m_busyReplies = 0;
    m_error.clear();
    m_reach.missingSince.reset();
    if (isNews)
        makeRequest();
    return std::max(nextRegularPoll(askedAt, wasRegular ? 0 : phase), now + (interval() / 5));
}

/// It is no miss, since the exporter was never asked.
Time Exporter::recordBlock(const HttpReply& reply, Time now)
{
    const bool isCut = reply.contact == Contact::Cut;
    // A tunnel is silent for a while before it is known to be dead. A node that was down before that stays down.
    const bool wasTheWay = m_reach.silenceAt && m_reach.missingSince > now - 45s;
    if (!isCut || wasTheWay || m_misses < missesForVerdict) {
        m_misses = 0;
        m_error = reply.error;
        m_outage = reply.outage;
        m_advice = reply.advice;
        m_reach.missingSince.reset();
    }
    m_reach.silenceAt.reset();
    m_reach.hasNoRoute = false;
    m_reach.cut = isCut ? reply.error : QString();
    m_reach.contactAt = isCut ? m_reach.contactAt : now;
    m_blocked += wasTheWay ? missesForVerdict : 1;
    return now + (m_blocked < missesForVerdict ? 50ms : std::min<Duration>(interval(), 5s));
}

Duration Exporter::interval() const
{
    return server() && !m_settings.relayDelay ? std::max(m_settings.interval, server()->interval) : m_settings.interval;
}

Time Exporter::nextRegularPoll(Time askedAt, double phase) const
{
    const auto jitter = std::chrono::round<Duration>(interval() * m_dialect->jitter);
    const auto offset = std::chrono::round<Duration>(std::min<Duration>(interval(), 5s) * phase);
    return askedAt + interval() - jitter + randomUpTo(2 * jitter) + offset;
}

Duration Exporter::retryDelay() const
{
    const bool needsRest = m_wasDelivered && isRationed();
    if (m_misses >= missesForVerdict) {
        const Duration doubled = interval() * (1 << std::min(m_misses - missesForVerdict, 10));
        const Duration delay = std::max(std::min(doubled, longestBackOff), interval());
        return delay + randomUpTo(delay / 5);
    }
    if (!m_readAt)
        return needsRest ? politeGap : 50ms;
    return needsRest ? politeGap : std::min(interval(), politeGap);
}

Duration Exporter::freshFor() const
{
    return (3 * interval()) + m_settings.relayDelay.value_or(m_request->timeout);
}

bool Exporter::isStale(Time now) const
{
    const auto since = m_readAt ? m_readAt : m_firstAskedAt;
    return since && now - *since > freshFor();
}

ExporterState Exporter::state(Time now) const
{
    if (m_misses >= missesForVerdict)
        return m_missWasEmpty ? ExporterState::Empty : ExporterState::Failed;
    if (m_blocked >= missesForVerdict)
        return ExporterState::Blocked;
    // It takes several in a row, or else the first 429 after the workstation slept would be an alarm.
    if (m_busyReplies >= busyRepliesForVerdict && (m_settings.once || isStale(now)))
        return ExporterState::Busy;
    return m_readAt ? ExporterState::Answering : ExporterState::Waiting;
}

ExporterStatus Exporter::status(Time now) const
{
    return {.name = m_dialect ? m_dialect->name : QString(),
            .address = m_address,
            .port = m_request->address.port,
            .state = state(now),
            .error = m_error,
            .outage = m_outage,
            .advice = m_advice,
            .badLines = m_scrape.badLines,
            .interval = interval(),
            .readAt = m_readAt,
            .id = m_id,
            .isRelayed = m_settings.relayDelay.has_value()};
}

} // namespace rackglass
