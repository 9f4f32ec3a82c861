#pragma once

#include "models/faults/fault_rules.h"
#include "models/prometheus/history_line.h"
#include "models/prometheus/history_query.h"

namespace rackglass::prometheus {

/// Shared, since a history can outlive its cluster.
struct RuleTables
{
    std::shared_ptr<const Dialects> dialects;
    std::shared_ptr<const LimitTable> limits;
    std::shared_ptr<const XidCatalog> xids;
};

/// The past of a fleet as a server has it.
class ServerHistory : public History
{
public:
    struct Parts
    {
        std::shared_ptr<HistoryLine> line;
        Api api;
        RuleTables tables;
        Thresholds thresholds;
        /// Of the devices' series that the server has.
        TextSet names;
        Duration skew{};
        Directory directory;
        Snapshot present;
        QStringList departed;
    };

    explicit ServerHistory(Parts parts);

    Result<> scan(const QStringList& nodes, Time from, Time to, const Need& need, const Visitor& visit) const override;
    Duration restFor(Duration length) const override;
    QStringList unreadableNodes() const override;
    QString caveat() const override { return m_parts.line->caveat(); }

private:
    class Scan;

    Result<> scanAt(Duration leastInterval, const QStringList& nodes, Time from, Time to, const Need& need,
                    const Visitor& visit) const;

    Parts m_parts;
};

} // namespace rackglass::prometheus
