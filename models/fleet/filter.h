#pragma once

#include "models/core/result.h"
#include "models/fleet/node.h"

#include <functional>

namespace rackglass {

/// A search such as `rack=r03 temp>80 model~H100 gpu[010-020]`; docs/window.md has the syntax.
/// A node must fit any of the bare names, and every other term.
class Filter
{
public:
    static Result<Filter> parse(const QString& text);

    bool isEmpty() const { return m_names.empty() && m_nodeTerms.empty() && m_deviceTerms.empty(); }

    /// The terms about names and labels.
    bool admitsNode(const Node& node) const;
    /// The other terms. `device` is null for a node that has none.
    bool admitsDevice(const Node& node, const Device* device) const;

    /// Fails if a term asks for a label that no node has: a typo should not read as "nothing is wrong".
    Result<> checkLabels(const Snapshot& snapshot) const;

private:
    Result<> addTerm(const QString& term);

    std::vector<std::function<bool(const Node&)>> m_names;
    std::vector<std::function<bool(const Node&)>> m_nodeTerms;
    std::vector<std::function<bool(const Node&, const Device*)>> m_deviceTerms;
    QStringList m_labels;
};

} // namespace rackglass
