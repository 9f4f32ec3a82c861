#pragma once

#include "app/cli/commands.h"
#include "app/cli/sign_in.h"
#include "models/cluster/launch.h"

namespace rackglass::cli {

/// Prints the lines of a log that it has not printed yet.
class LogPrinter
{
public:
    explicit LogPrinter(std::ostream& stream)
        : m_stream(stream)
    {
    }

    void print(const Server& server);

private:
    std::ostream& m_stream;
    Time m_started;
    qint64 m_printed = 0;
};

/// Checks, asks, starts and follows it. Returns the exit status.
int launchFromTerminal(const Site& site, const std::shared_ptr<const Catalog>& catalog, const LaunchRequest& request,
                       const LaunchManner& manner, const TerminalSignIn& signIn);
/// Until a signal, or until the server ends. Returns the exit status.
int keepConnected(ServerWatch& watch, const QString& id, int localPort, bool asJson);

} // namespace rackglass::cli
