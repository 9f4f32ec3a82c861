#include "models/inspection/inspection.h"

#include "models/core/text.h"
#include "models/core/when_ready.h"
#include "models/inspection/device_reader.h"
#include "models/inspection/device_use.h"
#include "models/inspection/log_reader.h"
#include "models/telemetry/slot_map.h"

#include <QtConcurrentRun>

namespace rackglass {
namespace {

/// The log comes first and the devices last, because it is when their driver hangs that the log is needed most.
class Inspector : public QObject
{
public:
    Inspector(Gateway& gateway, std::shared_ptr<const Tables> tables, const Clock& clock, const QString& node,
              const Inspection::Request& request, QObject* context, std::function<void(const Inspection&)> progress)
        : QObject(context)
        , m_gateway(gateway)
        , m_tables(std::move(tables))
        , m_clock(clock)
        , m_request(request)
        , m_progress(std::move(progress))
        , m_found{.node = node, .time = clock.now()}
    {
        step(remoteScript(u"kernel_log"_s), &Inspector::afterLog,
             [](Inspection& found, const RemoteOutcome& outcome, const Tables& known, Time now) {
                 found.log = readKernelLog(outcome, known, now);
             });
    }

private:
    using Read = void (*)(Inspection&, const RemoteOutcome&, const Tables&, Time);

    void afterLog()
    {
        if (!m_request.isWhole) {
            m_found.log->entries.empty() ? finish() : readDeviceFacts();
            return;
        }
        step(remoteScript(u"slurm"_s) + remoteScript(u"system"_s), &Inspector::readDeviceFacts,
             [](Inspection& found, const RemoteOutcome& outcome, const Tables&, Time) {
                 if (!outcome.failure)
                     found.system = SystemFacts::of(outcome);
                 else
                     found.error = u"reading what is installed: "_s + outcome.failure->message;
             });
    }

    void readDeviceFacts()
    {
        step(remoteScript(u"smi"_s)
                 + (m_request.isWhole ? remoteScript(u"device_use"_s) + remoteScript(u"dcgm"_s) : QString()),
             &Inspector::finish, [](Inspection& found, const RemoteOutcome& outcome, const Tables& tables, Time now) {
                 found.devices = readDevices(outcome, found.system.value_or(SystemFacts()), tables, now);
                 if (outcome.failure && found.system)
                     found.error = u"reading its devices: "_s + found.devices->error;
                 for (const DeviceFacts::Board& board : found.devices->boards)
                     found.log->uuids.insert(pciDevice(board.device.card->pciAddress), board.device.card->uuid);
                 if (found.system)
                     found.readiness = Readiness::of(*found.system, *found.devices, tables.cuda);
             });
    }

    void step(const QString& script, void (Inspector::*next)(), Read read)
    {
        const RemoteCommand command{.script = script,
                                    .parameters = {{u"window"_s, QString::number(m_request.window / 1s)},
                                                   {u"most"_s, QString::number(mostLogLines)}},
                                    .deadline = 45s,
                                    .isAttended = m_request.isAttended,
                                    .linger = m_request.isAttended ? 10min : Duration(5s)};
        if (m_found.log)
            m_progress(m_found);
        m_gateway.run(m_found.node, command, this, [this, next, read](const RemoteOutcome& outcome) {
            if (outcome.failure && outcome.failure->kind != SshFailure::Kind::Deadline) {
                m_found.error = outcome.failure->message;
                finish();
                return;
            }
            const auto work = [found = m_found, outcome, tables = m_tables, now = m_clock.now(), read]() mutable {
                read(found, outcome, *tables, now);
                return found;
            };
            whenReady(QtConcurrent::run(work), this, [this, next](Inspection found) {
                m_found = std::move(found);
                (this->*next)();
            });
        });
    }

    void finish()
    {
        m_found.isFinished = true;
        deleteLater();
        m_progress(m_found);
    }

    Gateway& m_gateway;
    std::shared_ptr<const Tables> m_tables;
    const Clock& m_clock;
    Inspection::Request m_request;
    std::function<void(const Inspection&)> m_progress;
    Inspection m_found;
};

} // namespace

bool Inspection::contradicts(const Node& known) const
{
    QSet<QString> theirs;
    for (const DeviceFacts::Board& board :
         devices ? std::span(devices->boards) : std::span<const DeviceFacts::Board>()) {
        if (const Card& card = *board.device.card; !card.identity.isEmpty())
            theirs << card.identity << card.serial;
    }
    const auto isNamed = [](const Device& device) {
        return !device.card->identity.isEmpty() && device.state == DeviceState::Reporting;
    };
    const auto isThere = [&theirs](const Device& device) {
        return !device.card->identity.isEmpty()
               && (theirs.contains(device.card->identity)
                   || (!device.card->serial.isEmpty() && theirs.contains(device.card->serial)));
    };
    return !theirs.isEmpty() && std::ranges::any_of(known.devices, isNamed)
           && std::ranges::none_of(known.devices, isThere);
}

void inspect(Gateway& gateway, std::shared_ptr<const Tables> tables, const Clock& clock, const QString& node,
             const Inspection::Request& request, QObject* context, std::function<void(const Inspection&)> progress)
{
    new Inspector(gateway, std::move(tables), clock, node, request, context, std::move(progress));
}

QString Inspection::anotherMachine()
{
    return anotherMachineInWords() + u". Its log was not merged"_s;
}

void Inspection::addSchedulersOf(const Node& known)
{
    for (DeviceFacts::Board& board : devices ? std::span(devices->boards) : std::span<DeviceFacts::Board>()) {
        const auto polled = std::ranges::find_if(
            known.devices, [&board](const Device& each) { return isSameBoard(*each.card, *board.device.card); });
        if (polled == known.devices.end())
            continue;
        auto card = std::make_shared<Card>(*board.device.card);
        card->pods = polled->card->pods;
        card->jobs += polled->card->jobs;
        card->jobs.removeDuplicates();
        board.device.card = std::move(card);
    }
}

} // namespace rackglass
