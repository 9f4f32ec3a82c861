#pragma once

#include "models/fleet/ssh_target.h"
#include "models/remote/command.h"

namespace rackglass {

/// The words that start OpenSSH for that target, with `options` before its name. They leave out its jump hosts.
QStringList sshWords(const SshTarget& target, const QStringList& options);

/// What the user's config makes of a target.
struct SshRoute
{
    /// As if there were no config.
    static SshRoute of(const SshTarget& target);
    static QStringList wordsToAsk(const SshTarget& target);
    /// From what those words print.
    static SshRoute parse(const QString& text);

    /// It only leads back to this user on this machine.
    bool isLocal() const;

    QString host;
    QString user;
    int port = 22;
    QString jumps;
    bool hasProxyCommand = false;
    bool hasConnectTimeout = false;
    bool hasForwards = false;
};

/// Whether ssh has printed that the host is not the one that it knows. It can go on to log in all the same.
bool showsChangedKey(const QString& log);
/// Why ssh failed, going by what it printed.
SshFailure failureFrom(const QString& log, bool couldAsk);

} // namespace rackglass
