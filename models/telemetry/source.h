#pragma once

#include "models/core/result.h"
#include "models/fleet/node.h"

#include <QObject>

#include <functional>

namespace rackglass {

struct Thresholds;

/// Where readings come from. It lives on the collector's thread and starts by itself.
class Source : public QObject
{
    Q_OBJECT

public:
    struct Changes
    {
        /// New or changed, and not yet judged: without faults, limits or health.
        std::vector<Node> nodes;
        /// Names that no longer stand for a node.
        QStringList removed;
    };

    /// Everything since the last call. The first call gives every node.
    virtual Changes takeChanges() = 0;
    /// Tries whatever is failing again by that time, however long it meant to wait.
    virtual void retryBy(Time time) = 0;
    /// Tries at once those exporters of the node that do not answer.
    virtual void pollAgain(const QString& /*node*/) {}
    /// Hands over the next reply of the exporter with that id, and asks for one now if the exporter bears it.
    virtual void capture(size_t exporter, std::function<void(Result<QByteArray>)> receive) = 0;
    /// Why what it gives may not be the whole picture; empty if it is.
    virtual QString caveat() const { return {}; }
    /// The past of these nodes, from a source that has it. Otherwise Rackglass records its own.
    virtual std::shared_ptr<const History> historyOf(const std::vector<NodePointer>& /*nodes*/,
                                                     const Thresholds& /*thresholds*/) const
    {
        return nullptr;
    }

Q_SIGNALS:
    /// takeChanges() has something, where before it had nothing.
    void changed();
    /// For a source that polls once: every node has its verdict.
    void finished();
};

} // namespace rackglass
