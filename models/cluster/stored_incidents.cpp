#include "models/cluster/stored_incidents.h"

#include "models/cluster/cluster_setup.h"
#include "models/cluster/ledger.h"

namespace rackglass {

Result<IncidentList> storedIncidents(const ClusterConfig& config)
{
    IncidentList list;
    const auto read = attempt([&] {
        IncidentStore store(ClusterFiles::of(config).store, Database::Access::Read);
        list = IncidentList(store.all(), store.silences());
    });
    return read.transform([&list] { return std::move(list); });
}

Result<> applyToStored(const ClusterConfig& config, const IncidentAction& action, Time now)
{
    Ledger ledger(ClusterFiles::of(config).store, Database::Access::Write);
    const auto isKept = [&ledger] { return ledger.problem().isEmpty() ? Result<>() : failure(ledger.problem()); };
    const auto checkScopes = [&](const ClusterSetup& setup) {
        return setup.checkScopes(action.scopes, ledger.recall());
    };
    const auto checked =
        action.type == IncidentAction::Type::Silence ? ClusterSetup::prepare(config).and_then(checkScopes) : Result<>();
    return checked.and_then(isKept).and_then([&] { return ledger.apply(action, now); }).and_then(isKept);
}

} // namespace rackglass
