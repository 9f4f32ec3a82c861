#pragma once

#include "models/core/result.h"
#include "models/fleet/node.h"

namespace rackglass {

/// How nodes are sorted into the map's groups.
class Grouping
{
public:
    /// One group for all.
    Grouping() = default;
    /// "none", "name:N" for the Nth part of the name, "model", or a label.
    explicit Grouping(const QString& key);

    /// Those that would tell this fleet's nodes apart, and "none".
    static std::vector<Grouping> choicesFor(const Snapshot& snapshot);
    /// By rack if there is such a label, else by a label that makes groups worth their titles, else not at all.
    static Grouping usualFor(const Snapshot& snapshot);

    bool isNone() const { return m_key.isEmpty(); }
    QString title() const;
    /// Empty where the node lacks what is asked for.
    QString groupOf(const Node& node) const;

    /// Fails if it asks for a label or a part of the name that no node has.
    Result<> check(const Snapshot& snapshot) const;

    bool operator==(const Grouping&) const = default;

private:
    QString m_key;
    int m_namePart = 0;
};

} // namespace rackglass
