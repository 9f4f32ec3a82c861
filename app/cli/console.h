#pragma once

#include <QString>

#include <string_view>

namespace rackglass::cli {

/// The exit status for wrong usage, and for whatever else keeps a command from doing its job.
inline constexpr int exitFailure = 3;

/// To standard output. Returns whether it all arrived; if not, the program fails at its end.
bool print(std::string_view text);
/// To standard error.
void warn(const QString& message);
/// Warns, and returns exitFailure.
int fail(const QString& message);

/// Makes SIGINT, SIGTERM and SIGHUP end the event loop, so that the last minute of readings is written. A second kills.
void quitOnSignals();

/// Whether the signal that did so was SIGHUP: the terminal has gone, and nobody has asked for anything.
bool wasHungUp();

/// A Qt application that is given none of our arguments, some of which it would take for its own.
template <typename Application>
Application makeApplication()
{
    static int count = 1;
    static std::string name = "rackglass";
    static char* arguments[] = {name.data(), nullptr}; // NOLINT(*-avoid-c-arrays)
    return Application(count, arguments);
}

} // namespace rackglass::cli
