#include "models/cluster/site_change.h"

#include "models/core/text.h"
#include "models/core/when_ready.h"

#include <QtConcurrentRun>

namespace rackglass {

void changeSite(const Site& site, const NodeChange& change, QObject* context,
                std::function<void(const RemoteOutcome&)> done)
{
    auto* work = new QObject(context);
    const auto outcome = std::make_shared<std::optional<RemoteOutcome>>();
    const auto recorded = [=, done = std::move(done)](const Result<Run>& run) {
        if (run && !*outcome)
            return;
        work->deleteLater();
        done(outcome->value_or(RemoteOutcome{SshFailure{.message = run ? QString() : run.error()}}));
    };
    makeChange(*site.gateway, site.store, change, site.clock->now(), context, recorded,
               {.work = work, .finished = [outcome](const RemoteOutcome& came) { *outcome = came; }});
}

void changeSiteIfAllowed(const Site& site, const NodeChange& change, QObject* context,
                         std::function<void(const Result<>&)> done)
{
    whenReady(QtConcurrent::run(site.permission, QString()), context,
              [=, done = std::move(done)](const Result<>& allowed) {
                  if (!allowed) {
                      done(allowed);
                      return;
                  }
                  changeSite(site, change, context, [done](const RemoteOutcome& outcome) {
                      done(!outcome.failure && outcome.status == 0 ? Result<>() : failure(problemOf(outcome)));
                  });
              });
}

QString problemOf(const RemoteOutcome& outcome)
{
    return outcome.failure ? outcome.failure->message
                           : printable(QString::fromUtf8(outcome.output).simplified().right(400), 400);
}

} // namespace rackglass
