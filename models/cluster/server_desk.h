#pragma once

#include "models/cluster/launch.h"
#include "models/core/latest_job.h"
#include "models/fleet/fleet_view.h"
#include "models/fleet/selection.h"
#include "models/launch/node_search.h"
#include "models/launch/visited_nodes.h"

namespace rackglass {

class Cluster;

/// The servers of a watched cluster, and the launches that are under way. They go on whatever page is shown.
class ServerDesk : public QObject
{
    Q_OBJECT

public:
    /// A server, a launch that has none yet, or a node that cannot be asked.
    struct Row
    {
        QString state() const;
        Health health() const;
        QString model() const;
        /// What is wrong, and what to do; empty if nothing is.
        QStringList trouble() const;
        /// From here, so that stopping it is cancelling that.
        bool isLaunching() const { return launch && !launch->isFinished() && !launch->hasJoined(); }
        bool canRestart() const
        {
            return server && !isLaunching() && server->listed.isOwn && server->state != Server::State::Stopping;
        }

        QString node;
        QString id;
        const Server* server = nullptr;
        const Launch* launch = nullptr;
        QString problem;
    };

    struct Search
    {
        qsizetype nodes = 0;
        qsizetype awaited = 0;
        /// Those that could not be asked.
        QStringList unasked;
    };

    explicit ServerDesk(Cluster& cluster);

    const Catalog& catalog() const { return *m_catalog; }
    /// Reads the recipes and presets again, in the background.
    void reload();
    /// The node that a selection stands for, if it is one, and its devices if some were picked out. One cell is only
    /// how a node is pointed at.
    std::pair<QString, QList<int>> placeOf(const Selection::Cells& cells) const;
    std::vector<Site> candidatesFor(const LaunchRequest& request) const;

    std::vector<Row> rows() const;
    ServedDevices servedDevices() const;
    /// Of the latest lookOn().
    Search search() const;

    /// A second one for the same request joins the first.
    void launch(const QString& node, const LaunchRequest& request, const Launch::Mandate& mandate = {});
    /// Also cancels its launch, or dismisses one that has failed.
    void stop(const QString& node, const QString& id);

    /// Asks those nodes for servers that were started from elsewhere.
    void lookOn(const QStringList& nodes);
    void lookOnAll();
    void setTunnel(const QString& node, const QString& id, bool isWanted);
    /// The node whose server is on screen; empty for none.
    void setShown(const QString& node);

Q_SIGNALS:
    void changed();
    void searchStarted();
    void launched(const QString& node, const QString& id);
    /// Nothing was started. The user has to look at it.
    void refused(const QString& node, const rackglass::LaunchRequest& request);
    void failed(const QString& message);

private:
    struct Found
    {
        QString stamp;
        /// Null if it has not changed.
        std::shared_ptr<const Catalog> catalog;
        std::vector<VisitedNode> visited;
    };

    void take(Found found);
    ServerWatch& watch(const QString& node, bool isAttended);
    void noteLaunch(const Launch& launch);
    void tidySoon();
    void tidy();
    /// Notes whether its node has servers, and returns whether it need no longer be watched.
    bool letGo(const ServerWatch& watch);

    Cluster& m_cluster;

    std::shared_ptr<const Catalog> m_catalog = std::make_shared<Catalog>();
    QString m_catalogStamp;
    std::map<QString, std::unique_ptr<ServerWatch>> m_watches;
    /// After the watches, to which they refer.
    std::vector<std::unique_ptr<Launch>> m_launches;
    QSet<QString> m_remembered;
    QStringList m_toLookOn;
    qsizetype m_lookedOn = 0;
    QStringList m_unasked;

    LatestJob<Found> m_reading;
    QTimer m_tidying;
};

} // namespace rackglass
