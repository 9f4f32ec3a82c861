#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "models/remote/questions.h"

#include <csignal>
#include <iostream>

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): the variant always holds a value
{
    rackglass::Questions::relayIfAsked(argc, argv);
    // A TLS peer that hangs up must cost one poll, not the program.
    std::signal(SIGPIPE, SIG_IGN);
    const int status = std::visit([](const auto& command) { return rackglass::cli::run(command); },
                                  rackglass::cli::parseCommandLine(argc, argv));
    return std::cout.flush() ? status : rackglass::cli::fail(QStringLiteral("Cannot write to standard output"));
}
