#pragma once

#include "models/alerts/outbox.h"
#include "models/alerts/sender.h"
#include "models/core/clock.h"
#include "models/store/file_lock.h"

namespace rackglass {

/// Tells a cluster's receivers of its incidents. Of several processes that know a receiver, one at a time serves it.
class Courier
{
public:
    /// Where what each receiver has heard is kept.
    class Memory
    {
    public:
        virtual ~Memory() = default;
        virtual std::string value(const QString& key) = 0;
        virtual void setValue(const QString& key, const std::string& value) = 0;
    };

    /// `folder` is the cluster's store, for the locks.
    Courier(QString cluster, QString folder, Memory& memory, const Clock& clock);

    void configure(const AlertSettings& settings);
    /// The heartbeat, if there is one, goes out only while `isWatching`.
    /// With `standsIn`, whoever holds the locks has stopped.
    void update(const std::shared_ptr<const IncidentList>& list, bool isWatching, bool standsIn);
    /// One for each receiver that cannot be reached.
    QStringList problems() const;

private:
    struct Line
    {
        Line(Receiver served, const QString& lockFile)
            : receiver(std::move(served))
            , lock(lockFile)
        {
        }

        Receiver receiver;
        FileLock lock;
        /// None while another process serves it.
        std::optional<Outbox> outbox;
        std::string savedState;
    };

    void serve(const std::shared_ptr<Line>& line, const std::shared_ptr<const IncidentList>& list);
    void save(Line& line);

    QString m_cluster;
    QString m_folder;
    Memory& m_memory;
    const Clock& m_clock;
    std::vector<std::shared_ptr<Line>> m_lines;
    QString m_heartbeatUrl;
    Time m_nextBeat;
    QString m_beatError;
    Sender m_sender;
};

} // namespace rackglass
