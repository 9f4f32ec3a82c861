#pragma once

#include "models/core/clock.h"
#include "models/core/names.h"

#include <QMap>
#include <QStringList>

#include <optional>
#include <vector>

namespace rackglass {

/// One attempt at a job on one node, as far as it is known to have come.
struct Job
{
    enum class State : quint8 {
        Starting,
        Running,
        Cancelling,
        Succeeded,
        Failed,
        NeedsReboot,
        /// It ended without a word, as by a reboot.
        Interrupted,
        Cancelled,
        /// The node has no record of it.
        Lost,
    };

    struct Step
    {
        /// One that is kept was finished by an earlier attempt.
        enum class State : quint8 { Waiting, Running, Stopped, Done, Kept };

        QString title;
        /// The same only for the same commands with the same values.
        QString key;
        State state{};
        Duration length{};

        bool operator==(const Step&) const = default;
    };

    /// None for what is not one.
    static std::optional<Job> decode(std::string_view json);
    std::string encode() const;

    bool hasEnded() const { return state >= State::Succeeded; }

    /// The same for the same wish.
    QString id;
    /// Unique, and in order of time.
    QString attempt;
    QString recipe;
    QString title;
    /// These two are as they were asked for.
    QMap<QString, QString> values;
    QList<int> devices;
    QString owner;
    Time started;

    State state{};
    std::vector<Step> steps;
    /// What it has found, or why it has stopped.
    QString result;
    QString advice;

    bool operator==(const Job&) const = default;
};

template <>
struct Names<Job::State>
{
    static constexpr std::array values{"starting",     "running",     "cancelling", "succeeded", "failed",
                                       "needs_reboot", "interrupted", "cancelled",  "lost"};
};

template <>
struct Names<Job::Step::State>
{
    static constexpr std::array values{"waiting", "running", "stopped", "done", "kept"};
};

} // namespace rackglass
