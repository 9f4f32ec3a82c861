#pragma once

#include "models/fleet/history.h"
#include "models/fleet/node.h"

#include <mutex>

namespace rackglass {

/// The last minutes of every device, in memory. A large fleet gets fewer of them, so that the total stays bounded.
class RecentHistory : public History
{
public:
    static constexpr Duration span = 15min;
    static constexpr std::array layers{Layer::Temperature, Layer::Power, Layer::Utilization, Layer::Memory};

    void record(const Node& node);
    std::vector<Run> runs(const Place& place, Layer layer) const override;

private:
    struct Sample
    {
        /// In tenths of a second, from the track's start.
        qint32 time = 0;
        /// In tenths.
        std::array<quint16, layers.size()> values{};
    };
    struct Track
    {
        std::shared_ptr<const Card> card;
        Time start;
        std::vector<Sample> samples;
    };

    void append(Track& track, const Device& device) const;

    mutable std::mutex m_mutex;
    QHash<QString, std::vector<Track>> m_tracks;
    size_t m_trackCount = 0;
};

} // namespace rackglass
