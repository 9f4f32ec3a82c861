#include "app/cli/console.h"

#include "models/core/text.h"

#include <QCoreApplication>
#include <QSocketNotifier>

#include <csignal>
#include <iostream>
#include <sys/eventfd.h>

namespace rackglass::cli {

namespace {

volatile std::sig_atomic_t lastSignal = 0; // NOLINT(*-avoid-non-const-global-variables): a handler sets it

} // namespace

bool print(std::string_view text)
{
    return bool(std::cout << text << std::flush);
}

void warn(const QString& message)
{
    std::cerr << "rackglass: " << printable(message, 2000).toStdString() << '\n';
}

int fail(const QString& message)
{
    warn(message);
    return exitFailure;
}

void quitOnSignals()
{
    static const int wakeUp = eventfd(0, EFD_CLOEXEC);
    auto* notifier = new QSocketNotifier(wakeUp, QSocketNotifier::Read, QCoreApplication::instance());
    QObject::connect(notifier, &QSocketNotifier::activated, [notifier] {
        notifier->setEnabled(false);
        QCoreApplication::exit();
    });
    struct sigaction action{};
    action.sa_handler = [](int number) {
        lastSignal = number;
        eventfd_write(wakeUp, 1);
    };
    action.sa_flags = int(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // nohup has asked for SIGHUP to be ignored.
        if (struct sigaction before{};
            sigaction(number, &action, &before) == 0 && number == SIGHUP && before.sa_handler == SIG_IGN)
            sigaction(number, &before, nullptr);
    }
}

bool wasHungUp()
{
    return lastSignal == SIGHUP;
}

} // namespace rackglass::cli
