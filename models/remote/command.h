#pragma once

#include "models/core/clock.h"

#include <QByteArray>
#include <QMap>
#include <QStringList>

namespace rackglass {

/// A script for POSIX sh, to run on a node.
struct RemoteCommand
{
    /// Empty to log in and do nothing.
    QString script;
    /// Shell variables for it. They are in no command line and no environment, so they may hold secrets.
    QMap<QString, QString> parameters;
    /// From when the connection is open. The node keeps it too, in case the connection is lost.
    Duration deadline = 30s;
    /// Somebody is waiting for it, so a login may ask questions, and one that was refused is tried again.
    bool isAttended = false;
    /// How long its connection stays open afterwards.
    Duration linger = 10min;
};

struct SshFailure
{
    enum class Kind : quint8 {
        /// Somebody has to sign in: to answer a question, or after mending what made the host refuse.
        Refused,
        KeyChanged,
        /// The user would not answer.
        Declined,
        /// This machine has no way there.
        NoRoute,
        Silence,
        /// This machine's ssh, its config or the account is unfit, which says nothing about the node's health.
        Setup,
        /// It hung up after SSH began, without a word: a refusal by PAM, or a hiccup.
        HungUp,
        /// The command started, and did not end in time.
        Deadline,
        Other,
    };

    bool needsSignIn() const { return kind <= Kind::Declined; }

    Kind kind = Kind::Other;
    QString message;
    /// It was a jump host that failed, which says nothing about the node.
    bool isOfJumpHost = false;
};

struct RemoteOutcome
{
    /// What the script printed after each `section NAME`. A name that is repeated has several parts.
    QStringList sections(const QString& name) const;
    QString section(const QString& name) const { return sections(name).join(u'\n'); }
    QStringList lines(const QString& name) const { return section(name).split(u'\n', Qt::SkipEmptyParts); }

    /// It did, or it was cut short and only the node can tell.
    bool mayHaveSucceeded() const { return failure ? hasStarted : status == 0; }

    /// If set, there is no status, and the output is as far as it came.
    std::optional<SshFailure> failure;
    int status = -1;
    /// It was handed to the node, so it may have had its effect.
    bool hasStarted = false;
    /// Standard output and standard error together.
    QByteArray output;
    /// Random, so that nothing that the script passes on can pose as a section.
    QByteArray boundary;
};

/// One word for sh, whatever the text.
QString shellQuoted(QString text);
/// A line that runs exactly these words.
QString shellLine(const QStringList& words);
/// From resources/remote, less its comments.
QString remoteScript(const QString& name);

} // namespace rackglass
