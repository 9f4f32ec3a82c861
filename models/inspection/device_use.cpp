#include "models/inspection/device_use.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <span>

namespace rackglass {

QString whyInUse(const DeviceFacts::Board& board)
{
    const Card& card = *board.device.card;
    if (board.processes && !board.processes->empty()) {
        const DeviceProcess& first = board.processes->front();
        return u"In use: "_s
               + format::dotted(
                   {u"%1 (%2)"_s.arg(first.name, QString::number(first.pid)), first.user, first.container});
    }
    const QStringList holders = card.pods + card.jobs;
    return holders.isEmpty() ? QString() : u"Handed out: "_s + format::someOf(holders);
}

QString doubtAbout(const std::optional<Result<SlurmNode>>& slurm, const Node* exported)
{
    // A node that has Slurm's programs need not be one of its nodes.
    static const QRegularExpression stranger(uR"(Node \S+ not found)"_s);
    if (slurm && !*slurm && !slurm->error().contains(stranger))
        return u"Slurm does not say whether a job has it: "_s + slurm->error();
    if (slurm && *slurm && (*slurm)->state.startsWith(u"ALLOC"))
        return u"Slurm has allocated the whole node"_s;
    if (exported && exported->state != NodeState::Up && exported->state != NodeState::NoDevices)
        return u"Its exporter does not answer, so a pod may have it"_s;
    return {};
}

bool isChosen(const Device& device, const Node* known, int index)
{
    for (const Device& polled : devicesOf(known)) {
        if (polled.index() == index && !polled.card->uuid.isEmpty() && polled.card->identity == polled.card->uuid
            && !device.card->identity.isEmpty())
            return polled.card->identity == device.card->identity;
    }
    return device.index() == index;
}

QString anotherMachineInWords()
{
    return u"SSH leads to a machine with other devices than this node's. Check its SSH name"_s;
}

} // namespace rackglass
