#include "models/cluster/recent_history.h"

namespace rackglass {
namespace {

using Tenths = std::chrono::duration<qint32, std::deci>;

constexpr size_t sampleBudget = 2'000'000;
constexpr size_t fewestSamples = 16;
constexpr size_t mostSamples = 1000;
constexpr quint16 noValue = std::numeric_limits<quint16>::max();
/// A pause this many times the usual one is an outage, such as the workstation sleeping.
constexpr int outageFactor = 4;

} // namespace

void RecentHistory::record(const Node& node)
{
    if (node.devices.empty())
        return;
    const std::scoped_lock lock(m_mutex);
    std::vector<Track>& tracks = m_tracks[node.name];
    if (const size_t width = size_t(node.devices.back().slot) + 1; width > tracks.size()) {
        m_trackCount += width - tracks.size();
        tracks.resize(width);
    }
    for (const Device& device : node.devices) {
        Track& track = tracks[device.slot];
        if (!track.card || isReplacement(*device.card, *track.card))
            track = {.start = device.readAt};
        track.card = device.card;
        append(track, device);
    }
}

void RecentHistory::append(Track& track, const Device& device) const
{
    Sample sample{.time = std::chrono::round<Tenths>(device.readAt - track.start).count()};
    for (size_t i = 0; i < layers.size(); ++i) {
        const auto value = presentValue(device, layers[i]);
        sample.values[i] = value ? quint16(std::lround(*value * 10)) : noValue;
    }
    std::vector<Sample>& samples = track.samples;
    // Nothing new was read, though the first news of an outage does add an empty sample.
    if (!samples.empty() && sample.time <= samples.back().time
        && (device.state == DeviceState::Reporting || sample.values == samples.back().values)) {
        return;
    }

    // Trimming a quarter at a time keeps the moves rare.
    const size_t depth = std::clamp(sampleBudget / m_trackCount, fewestSamples, mostSamples);
    if (samples.size() >= depth || (!samples.empty() && Tenths(sample.time - samples.front().time) > span * 4 / 3))
        samples.erase(samples.begin(), samples.begin() + std::max<qsizetype>(std::ssize(samples) / 4, 1));
    if (samples.size() == samples.capacity())
        samples.reserve(std::clamp(samples.size() * 2, fewestSamples, depth));
    samples.push_back(sample);
}

std::vector<History::Run> RecentHistory::runs(const Place& place, Layer layer) const
{
    const auto column = size_t(std::ranges::find(layers, layer) - layers.begin());
    Track track;
    {
        const std::scoped_lock lock(m_mutex);
        const auto tracks = m_tracks.constFind(place.node);
        if (column == layers.size() || tracks == m_tracks.constEnd() || size_t(place.slot) >= tracks->size())
            return {};
        track = (*tracks)[place.slot];
    }

    std::vector<qint32> pauses;
    for (size_t i = 1; i < track.samples.size(); ++i)
        pauses.push_back(track.samples[i].time - track.samples[i - 1].time);
    std::ranges::sort(pauses);
    const Tenths longestPause(pauses.empty() ? 0 : outageFactor * pauses[(pauses.size() - 1) / 2]);

    std::vector<Run> result;
    bool isBroken = true;
    for (const Sample& sample : track.samples) {
        if (sample.values[column] == noValue) {
            isBroken = true;
            continue;
        }
        const Time time = track.start + Tenths(sample.time);
        if (std::exchange(isBroken, false) || time - result.back().back().time > std::max<Duration>(longestPause, 15s))
            result.emplace_back();
        result.back().push_back({time, sample.values[column] / 10.0});
    }
    return result;
}

} // namespace rackglass
