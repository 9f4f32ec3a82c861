#include "app/cli/command_line.h"

#include <csignal>

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): the variant always holds a value
{
    // A TLS peer that hangs up must cost one poll, not the program.
    std::signal(SIGPIPE, SIG_IGN);
    return std::visit([](const auto& command) { return rackglass::cli::run(command); },
                      rackglass::cli::parseCommandLine(argc, argv));
}
