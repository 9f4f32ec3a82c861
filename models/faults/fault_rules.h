#pragma once

#include "models/faults/device_rules.h"
#include "models/faults/limit_table.h"
#include "models/faults/warmth.h"

#include <QSet>

#include <map>
#include <unordered_map>

namespace rackglass {

/// Says what is wrong with each node, going by its readings and by what it remembers of them.
class FaultRules
{
public:
    FaultRules(const LimitTable& limits, const XidCatalog& xids, Thresholds thresholds = {},
               const Memories& recalled = {});

    const Thresholds& thresholds() const { return m_thresholds; }
    void setThresholds(Thresholds thresholds) { m_thresholds = std::move(thresholds); }

    /// The heat of these cards, by loadKeyOf(), is a diagnostic's doing, which judges it by itself.
    void setLoadedCards(QSet<QString> keys) { m_loadedCards = std::move(keys); }

    /// Fills in the node's faults, and its devices' limits, keys and health.
    void judge(Node& node, Time now);
    /// The same for a moment of the past, as a single poll would have found it. Nothing is remembered.
    void judgeAlone(Node& node, Time then);
    /// Compares each node with the others of its group, and replaces those whose faults change by that.
    void judgeGroups(Snapshot& snapshot);
    /// Those that have changed, since the last call, in a way that must survive a restart.
    Memories takeChangedMemories();

private:
    struct Watch
    {
        NodeMemory memory;
        /// By slot; none until it has been read.
        std::vector<std::optional<CardTrends>> trends;
        Warmth warmth;
        bool isKnown = false;
        bool isCompared = false;
        /// Of the memory when it was last handed on.
        size_t digest = 0;
    };

    const Limits& limitsOfModel(const Card& card);
    void rememberCards(Node& node, Watch& watch);
    void adopt(CardMemory& card, const QString& node, NodeMemory& memory);
    void judgeDevice(Node& node, Device& device, CardMemory& memory, Watch& watch, Time now);
    void remember(const Node& node, Watch& watch);
    bool isLoaded(const Node& node, const Device& device) const;

    const LimitTable& m_limits;
    const XidCatalog& m_xids;
    Thresholds m_thresholds;
    QSet<QString> m_loadedCards;
    std::map<std::pair<Vendor, QString>, Limits> m_limitsByModel;
    const decltype(m_limitsByModel)::value_type* m_lastModel = nullptr;
    std::unordered_map<QString, Watch> m_watches;
    /// The node of each recalled card.
    QHash<QString, QString> m_formerHomes;
    Memories m_changed;
};

} // namespace rackglass
