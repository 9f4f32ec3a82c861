#include "models/fleet/scope.h"

#include <map>
#include <set>

namespace rackglass {

std::vector<Scope> scopesIn(const Snapshot& snapshot)
{
    constexpr size_t mostValues = 200;
    std::map<QString, std::set<QString>> values;
    for (const NodePointer& node : snapshot.nodes) {
        for (const auto [key, value] : node->labels.asKeyValueRange())
            values[key].insert(value);
        for (const Device& device : node->devices)
            values[u"model"_s].insert(device.card->model);
    }
    std::vector<Scope> scopes;
    for (const auto& [key, all] : values) {
        for (const QString& value : all) {
            if (all.size() <= mostValues && !value.isEmpty())
                scopes.push_back({key, value});
        }
    }
    return scopes;
}

} // namespace rackglass
