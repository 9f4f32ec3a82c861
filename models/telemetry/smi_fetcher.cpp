#include "models/telemetry/smi_fetcher.h"

#include "models/telemetry/smi_report.h"
#include "models/telemetry/ssh_reply.h"

namespace rackglass {
namespace {

/// Each question goes to the controller, which a large fleet must not flood.
constexpr Duration slurmGap = 1min;

} // namespace

SmiFetcher::SmiFetcher(Gateway& gateway, bool isAttended)
    : m_gateway(gateway)
    , m_isAttended(isAttended)
{
}

void SmiFetcher::fetch(size_t channel, const QString& host, std::shared_ptr<const HttpRequest> request,
                       HttpClient::Handler handler)
{
    static const QString readings = remoteScript(u"host"_s) + remoteScript(u"smi"_s);
    static const QString withSlurm = remoteScript(u"slurm"_s) + readings;
    Polled& polled = m_polled[channel];
    const bool asksSlurm = polled.slurmIsFresh.hasExpired();
    const RemoteCommand command{.script = asksSlurm ? withSlurm : readings,
                                .deadline = request->timeout,
                                .isAttended = std::exchange(polled.isNew, false) && m_isAttended};
    m_gateway.run(
        host, command, this, [&polled, asksSlurm, handler = std::move(handler)](const RemoteOutcome& outcome) {
            if (outcome.failure && outcome.failure->kind != SshFailure::Kind::Deadline) {
                handler(replyFor(*outcome.failure));
                return;
            }
            if (asksSlurm) {
                polled.slurmIsFresh.setRemainingTime(slurmGap);
                polled.slurm = SlurmNode::parse(outcome.section(u"slurm"_s)).value_or(polled.slurm);
            }
            const SmiReport report = SmiReport::of(outcome);
            const std::string body = report.asMetrics(polled.slurm) + outcome.section(u"host"_s).toStdString() + '\n';
            handler(
                {.status = 200,
                 .body = body,
                 .error = report.error,
                 .wasDelivered = true,
                 .lacksDevices = report.isEmpty,
                 .advice = u"Read the kernel log, and check the driver. If the tool hangs, the node needs a reboot"_s});
        });
}

} // namespace rackglass
