#include "models/telemetry/exporter_source.h"

#include "models/core/text.h"

#include <QSet>

namespace rackglass {
namespace {

/// Polls that fall due within one tick go out together, which costs far less than waking for each.
constexpr Duration tickLength = 100ms;
/// How long before looking again for further exporters on a node whose devices have been found.
constexpr Duration rediscovery = 10min;

} // namespace

ExporterSource::ExporterSource(const Inventory& inventory, PollSettings settings, HttpClient::Options http,
                               const Dialects& dialects, const Clock& clock)
    : m_settings(std::move(settings))
    , m_clock(clock)
    , m_http(std::move(http))
{
    const Time now = m_clock.now();
    QSet<QString> names;
    m_hosts.reserve(inventory.entries.size());
    for (const InventoryEntry& entry : inventory.entries) {
        const size_t host = m_hosts.size();
        const size_t exporters = m_hosts.emplace_back(entry, dialects, m_settings).exporterCount();
        for (size_t exporter = 0; exporter < exporters; ++exporter) {
            m_schedule.emplace(now, m_channels.size());
            m_channels.push_back({.host = host, .exporter = exporter});
        }
        m_changedHosts.insert(m_changedHosts.end(), host);
        names.insert(entry.name);
    }
    m_unsettled = m_channels.size();

    for (const auto& [text, error] : inventory.badTargets) {
        // With its secrets removed, the text may be the name of a real node.
        const QString name = names.contains(text) ? text + u" (bad target)"_s : text;
        m_badTargets.push_back(
            {.name = name, .state = NodeState::Down, .since = now, .error = error, .isBadTarget = true});
    }

    m_timer.callOnTimeout(this, &ExporterSource::tick);
    m_timer.start(0);
}

Source::Changes ExporterSource::takeChanges()
{
    const Time now = m_clock.now();
    Changes changes{.nodes = std::exchange(m_badTargets, {})};
    for (const size_t host : std::exchange(m_changedHosts, {}))
        m_hosts[host].takeChanges(changes, now);
    return changes;
}

void ExporterSource::tick()
{
    m_timer.setInterval(m_settings.once ? 10ms : tickLength);
    const Time now = m_clock.now();
    while (!m_schedule.empty() && m_schedule.top().first <= now) {
        const auto [due, channel] = m_schedule.top();
        m_schedule.pop();
        // Counting the next poll from when this one was due keeps the ticks from adding up to a slower pace.
        m_channels[channel].askedAt = now - due <= 2 * tickLength ? due : now;
        poll(channel, now);
    }
    if (m_settings.once && m_unsettled == 0) {
        m_timer.stop();
        Q_EMIT finished();
    } else if (now - m_lastStaleCheck >= 1s) {
        findStale(now);
    }
}

void ExporterSource::poll(size_t channel, Time now)
{
    Channel& polled = m_channels[channel];
    PolledHost& host = m_hosts[polled.host];
    const Exporter& exporter = host.exporter(polled.exporter);
    if (exporter.isFruitless() && host.hasDevices() && !std::exchange(polled.isResting, true)) {
        if (m_settings.once)
            --m_unsettled;
        else
            m_schedule.emplace(now + rediscovery, channel);
        return;
    }
    polled.isResting = false;
    m_http.get(channel, exporter.request(), [this, channel](const HttpReply& reply) { receive(channel, reply); });
}

void ExporterSource::receive(size_t channel, const HttpReply& reply)
{
    const Time now = m_clock.now();
    const Channel& polled = m_channels[channel];
    Exporter& exporter = m_hosts[polled.host].exporter(polled.exporter);
    // Neighbouring channels share a libcurl handle, which checks all its connections in each second that it is used.
    const double phase = double(channel) / double(m_channels.size());
    const Time due = exporter.record(reply, polled.askedAt, now, phase);
    if (m_settings.once && exporter.state(now) != ExporterState::Waiting)
        --m_unsettled;
    else
        m_schedule.emplace(due, channel);
    noteChange(polled);
}

void ExporterSource::findStale(Time now)
{
    m_lastStaleCheck = now;
    for (Channel& channel : m_channels) {
        const bool isStale = m_hosts[channel.host].exporter(channel.exporter).isStale(now);
        if (std::exchange(channel.wasStale, isStale) != isStale)
            noteChange(channel);
    }
}

void ExporterSource::noteChange(const Channel& channel)
{
    m_hosts[channel.host].noteChange(channel.exporter);
    const bool wasQuiet = m_changedHosts.empty();
    m_changedHosts.insert(channel.host);
    if (wasQuiet)
        Q_EMIT changed();
}

} // namespace rackglass
