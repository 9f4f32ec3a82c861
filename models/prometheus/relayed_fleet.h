#pragma once

#include "models/prometheus/roster.h"
#include "models/telemetry/source.h"

namespace rackglass::prometheus {

/// Puts a server's targets together into nodes, and decides which nodes there are.
class RelayedFleet
{
public:
    /// While there is no node to show, one called `serverName` says why.
    RelayedFleet(const Dialects& dialects, std::string nodeLabel, QString serverName, Memories recalled);

    RelayedNode::Context& context() { return m_context; }
    void record(Target& target, std::string_view baseName, const Feed::Samples& samples, const Feed::Reading& reading,
                Time now);
    /// Whether nodes have been named anew since the last call, and so must be read again.
    bool takeRenaming() { return std::exchange(m_isRenamed, false); }
    /// The server has not answered at all.
    void cut(const QString& cause, Time now);
    /// After a round in which it has.
    void settle(const Roster& roster, const QString& caveat, const QString& whyEmpty, Time now);

    bool isOverdue(Time now) const;
    const Directory& directory() const { return m_directory; }
    /// Those that had series in the last day, but none any more when the server was first asked.
    const QStringList& departed() const { return m_departed; }
    Source::Changes takeChanges(Time now);

private:
    struct Entry
    {
        std::unique_ptr<RelayedNode> node;
        /// From the store, and not yet found to be gone.
        bool isRecalled = false;
        /// Its cards are shown under another name.
        bool isDouble = false;
        bool isShown = false;
    };

    Entry& entryNamed(const QString& name);
    QString nameOf(const Target& target, std::string_view baseName) const;
    void recallSplit(const QString& name);
    bool addSplit(const Target& target, std::string_view baseName, const Target& rival);
    void forgetGone(const Census& census, Time now);
    void updateAddress(const QString& name, const RelayedNode& node, const Roster& roster);
    void findDoubles(Time now);
    void drop(const QString& name);

    RelayedNode::Context m_context;
    std::string m_nodeLabel;
    QString m_serverName;
    Memories m_recalled;
    QStringList m_departed;
    std::map<QString, Entry> m_nodes;
    /// For a name that several machines have, the labels that tell them apart.
    std::map<std::string, TextSet, std::less<>> m_splits;
    Directory m_directory;
    QStringList m_removed;
    bool m_isRenamed = false;
    /// Of the first whole answer.
    std::optional<Time> m_settledAt;
};

} // namespace rackglass::prometheus
