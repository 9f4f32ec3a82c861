#pragma once

#include "models/core/result.h"
#include "models/fleet/node.h"
#include "models/fleet/node_list.h"
#include "models/fleet/ssh_settings.h"

#include <QHash>
#include <QUrl>

namespace rackglass {

inline constexpr int maxTargets = 50'000;

/// A host, or a name that the user gave, and where its exporters are. Usually one node.
struct InventoryEntry
{
    QString name;
    /// Named with name=, and so one node whatever its exporters report.
    bool isNamed = false;
    Labels labels;
    /// Hosts given without a port, whose exporters are looked for on the usual ones.
    QStringList bareHosts;
    /// May hold a user and password.
    QList<QUrl> urls;
    /// Each one's own, for where they turn out to be different nodes.
    QHash<QUrl, Labels> urlLabels;
    SshNaming ssh;

    bool operator==(const InventoryEntry&) const = default;
};

/// A target that could not be understood. The others are polled all the same.
struct BadTarget
{
    QString inWords() const;

    /// Without secrets.
    QString text;
    QString error;

    bool operator==(const BadTarget&) const = default;
};

struct Inventory
{
    std::vector<InventoryEntry> entries;
    std::vector<BadTarget> badTargets;

    bool operator==(const Inventory&) const = default;
};

bool isLoopback(const QString& host);

/// `origin` names the file in messages.
/// Fails only where there are more than maxTargets.
/// With `ssh` agentless, a target is [user@]host[:port], and gets a URL of the scheme ssh.
Result<Inventory> inventoryOf(const NodeList& list, const QString& origin = {}, const SshSettings& ssh = {});

} // namespace rackglass
