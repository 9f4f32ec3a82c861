#pragma once

#include "models/launch/server_record.h"
#include "models/remote/command.h"

#include <QSet>

namespace rackglass {

/// What a node says of one server.
struct ListedServer
{
    /// It runs, or something of it still does.
    bool isAlive() const { return hasKeeper || hasWorkers || isInContainer || isUncertain; }
    /// Its own process has gone, though workers may be left.
    bool hasEnded() const { return status || !(hasKeeper || hasWorkers || isInContainer || isUncertain); }

    ServerRecord record;
    /// On the node. Empty where only a container is left to tell of it.
    QString account;
    bool isOfThisAccount = false;
    /// This account keeps its folder, so its record can be trusted, and its key and log read.
    bool isOwn = false;
    bool hasKeeper = false;
    bool hasWorkers = false;
    bool isInContainer = false;
    /// It has no keeper, and the engine that would know of it does not answer.
    bool isUncertain = false;
    bool isStopping = false;
    bool wasReady = false;
    std::optional<int> status;
    QString key;
    /// Since it last logged or downloaded anything.
    std::optional<Duration> quietFor;
    std::optional<double> downloadedBytes;
    /// The bytes of its log from `logStart` on. Where that is none, they are the engine's last lines.
    QByteArray log;
    std::optional<qint64> logStart;
};

struct ServerListing
{
    struct Wish
    {
        qsizetype logBytes = 0;
        /// By id, how far each log has been read.
        QMap<QString, qint64> offsets;
        /// Those that are to be remembered as having answered.
        QStringList ready;
    };

    static RemoteCommand command(const Wish& wish);
    /// Fails unless it came whole, since a part would pass for fewer servers.
    static Result<ServerListing> of(const RemoteOutcome& outcome);

    const ListedServer* find(const QString& id) const;

    /// Oldest first.
    std::vector<ListedServer> servers;
    QString account;
    /// The ids of all keepers, even one whose record cannot be read.
    QStringList kept;
    /// The ids of the jobs that run, under any account.
    QStringList jobs;
    /// On which anything listens.
    QSet<int> ports;
};

} // namespace rackglass
