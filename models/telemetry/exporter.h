#pragma once

#include "models/net/http.h"
#include "models/telemetry/scrape_reader.h"

namespace rackglass {

struct PollSettings
{
    /// For exporters that bear it; a dialect can ask for longer.
    Duration interval = 5s;
    /// None leaves it to the dialect.
    std::optional<Duration> timeout;
    Credentials credentials;
    /// Polls that fall due within one tick go out together, which costs far less than waking for each.
    Duration tick = 100ms;
    /// Stop once every node has its verdict.
    bool once = false;
    /// For an exporter that is read through a metrics server: how long its readings may take to reach us.
    std::optional<Duration> relayDelay;
};

/// One address that is polled: what to ask, what it last said, and when to ask again. It does no I/O.
class Exporter
{
public:
    enum class Origin : quint8 {
        Listed,
        /// A usual port of a bare host. Nothing need be there.
        Guessed,
    };

    Exporter(const QUrl& url, Origin origin, const Dialects& dialects, const PollSettings& settings);

    const std::shared_ptr<const HttpRequest>& request() const { return m_request; }
    /// Takes the outcome of request(), and returns when to send the next. Everything is polled at once at the start;
    /// `phase`, from 0 to 1, then spreads the fleet over the interval.
    Time record(const HttpReply& reply, Time askedAt, Time now, double phase = 0);

    /// One miss changes nothing: it takes two in a row to be Failed or Empty.
    ExporterState state(Time now) const;
    ExporterStatus status(Time now) const;
    bool isStale(Time now) const;
    Duration freshFor() const;
    /// Of this exporter alone.
    const Reach& reach() const { return m_reach; }
    /// It limits how often it is asked, by all its clients together.
    bool isRationed() const { return m_dialect && m_dialect->jitter > 0; }
    void setId(size_t id) { m_id = id; }
    /// Its absence is news: it was listed, or it has been found.
    bool isExpected() const { return m_isExpected; }
    /// Known by its replies, or else by its port, to report no devices.
    bool isHostOnly() const { return m_dialect && !m_dialect->vendor; }
    bool isOnUsualPort() const { return m_usual != nullptr; }
    /// A guessed port that has been tried and has shown nothing. One that took the request gets a second try.
    bool isFruitless() const { return !m_isExpected && m_misses > (m_wasDelivered ? 1 : 0); }

    /// The last good one, however old.
    const Scrape& scrape() const { return m_scrape; }
    std::optional<Time> readAt() const { return m_readAt; }
    const QUrl& url() const { return m_url; }

private:
    Time recordBlock(const HttpReply& reply, Time now);
    Result<Scrape> understand(const HttpReply& reply);
    /// Changes the request where the reply shows that another would do better.
    bool adaptTo(const HttpReply& reply);
    /// Whether a failure on a guessed port comes from the exporter that belongs there, and not from a stranger.
    bool betraysExporter(const HttpReply& reply) const;
    /// The dialect of the program that answers, which sets the query and the pace.
    const Dialect* server() const;
    /// Empty if the server has none, or has refused it.
    QString query() const;
    void makeRequest();
    Duration interval() const;
    Time nextRegularPoll(Time askedAt, double phase) const;
    Duration retryDelay() const;

    QUrl m_url;
    const PollSettings& m_settings;
    /// Going by the port.
    const Dialect* m_usual;
    /// Going by the replies, once there are any.
    const Dialect* m_dialect;
    bool m_isExpected;
    bool m_sendsCredentials;
    bool m_sendsQuery = true;
    std::shared_ptr<const HttpRequest> m_request;
    QString m_address;

    ScrapeReader m_reader;
    Scrape m_scrape;
    std::optional<Time> m_readAt;
    std::optional<Time> m_firstAskedAt;
    int m_misses = 0;
    int m_busyReplies = 0;
    bool m_missWasEmpty = false;
    bool m_wasDelivered = false;
    QString m_error;
    Outage m_outage{};
    QString m_advice;
    /// Polls in a row that could not be made.
    int m_blocked = 0;
    Reach m_reach;
    size_t m_id = 0;
};

} // namespace rackglass
