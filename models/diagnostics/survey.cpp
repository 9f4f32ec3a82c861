#include "models/diagnostics/survey.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/diagnostics/dcgm_reader.h"
#include "models/diagnostics/qual_reader.h"
#include "models/inspection/device_reader.h"
#include "models/inspection/device_use.h"
#include "models/inspection/log_reader.h"

namespace rackglass {
namespace {

DeviceDiagnosis diagnosisFor(const Device& device)
{
    const Card& card = *device.card;
    return {.index = device.index(),
            .uuid = card.uuid,
            .identity = card.identity,
            .model = card.model,
            .pciAddress = card.pciAddress,
            .limitWatts = device.limits.power};
}

bool isForTool(const Card& card, Tool tool)
{
    return tool == Tool::Qual ? card.vendor == Vendor::Intel && !qualGeneration(card.model).isEmpty()
                              : card.vendor == Vendor::Nvidia;
}

QList<int> missingOf(const Survey::Wish& wish, const std::vector<DeviceFacts::Board>& boards)
{
    const Node* known = wish.chosenOn.get();
    QList<int> missing = wish.indices;
    // Where all are asked for, a card that has been replaced is not missed.
    if (missing.isEmpty() && known && known->devices.size() > boards.size())
        std::ranges::transform(known->devices, std::back_inserter(missing), &Device::index);
    missing.removeIf([&](int index) {
        return std::ranges::any_of(boards,
                                   [&](const DeviceFacts::Board& each) { return isChosen(each.device, known, index); });
    });
    return missing;
}

Check refusal(Grade grade, const QString& why)
{
    return {checks::setup.toString(), grade, why};
}

std::optional<Check> obstacleOf(const Survey& survey, Tool tool, const Result<ProbeFile>& probe)
{
    const auto fits =
        probe.and_then([&survey](const ProbeFile& file) { return file.checkFits(survey.processor, survey.libc); });
    if (tool == Tool::Probe && !fits)
        return refusal(Grade::SetupProblem, fits.error());
    if (tool == Tool::Dcgm && !survey.hasDcgm)
        return refusal(Grade::SetupProblem, u"DCGM's dcgmi is not installed"_s);
    return std::nullopt;
}

std::optional<Check> obstacleOf(const DeviceFacts::Board& board, Tool tool, bool takesBusy)
{
    if (board.device.isLost)
        return Check{checks::presence.toString(), Grade::HardwareFault, u"The driver has lost it"_s};
    if (!isForTool(*board.device.card, tool))
        return refusal(Grade::NotTested, u"The tool (%1) is not for this model"_s.arg(inWords(tool)));
    if (const QString user = whyInUse(board); !user.isEmpty() && !takesBusy)
        return refusal(Grade::NotTested, user);
    // The probe looks for itself.
    if (!board.processes && tool != Tool::Probe && !takesBusy)
        return refusal(Grade::NotTested, u"The driver does not say whether it is in use"_s);
    return std::nullopt;
}

} // namespace

RemoteCommand Survey::command(const DiagnosisPlan& plan, const Result<ProbeFile>& probe)
{
    QString script;
    for (const QStringView part : {u"probe", u"probe_fit", u"kernel_log", u"slurm", u"smi", u"device_use"})
        script += remoteScript(part.toString());
    return {.script = plan.tool == Tool::Dcgm ? script + remoteScript(u"dcgm"_s) : script,
            .parameters = {{u"hash"_s, probe ? probe->sha256 : QString()},
                           {u"window"_s, u"600"_s},
                           {u"most"_s, QString::number(mostLogLines)}},
            .deadline = 60s,
            .isAttended = true};
}

Survey Survey::of(const RemoteOutcome& outcome, const Tables& tables, Time now)
{
    Survey survey{.slurm = slurmIn(outcome),
                  .processor = outcome.section(u"processor"_s),
                  .libc = outcome.section(u"libc"_s),
                  .hasProbe = !outcome.sections(u"has-probe"_s).isEmpty(),
                  .hasDcgm = !outcome.sections(u"dcgm"_s).isEmpty(),
                  .dcgmDiscovery = outcome.section(u"dcgm"_s)};
    survey.devices = readDevices(outcome, {.slurm = survey.slurm}, tables, now);
    readKernelLog(outcome, tables, now).burstsAfter(survey.cursor);
    return survey;
}

void Survey::choose(const DiagnosisPlan& plan, const Result<ProbeFile>& probe, const Wish& wish,
                    NodeDiagnosis& diagnosis) const
{
    const Node* known = wish.chosenOn.get();
    diagnosis.devices.clear();
    Inspection seen{.devices = devices};
    if (wish.exported)
        seen.addSchedulersOf(*wish.exported);
    const bool isAnother = known && seen.contradicts(*known);
    if (isAnother || !devices.error.isEmpty()) {
        diagnosis.checks = {refusal(Grade::SetupProblem, isAnother
                                                             ? anotherMachineInWords()
                                                             : u"Its devices cannot be listed: "_s + devices.error)};
        return;
    }

    std::vector<DeviceFacts::Board> boards = seen.devices->boards;
    std::erase_if(boards, [&](const DeviceFacts::Board& board) {
        return !wish.indices.isEmpty()
               && std::ranges::none_of(wish.indices, std::bind_front(isChosen, board.device, known));
    });
    const bool isGaudi = !boards.empty() && boards.front().device.card->vendor == Vendor::Intel;
    diagnosis.tool = plan.tool.value_or(isGaudi ? Tool::Qual : Tool::Probe);
    diagnosis.driver = devices.driver();
    diagnosis.isWhole = boards.size() == devices.boards.size();
    const auto obstacle = obstacleOf(*this, diagnosis.tool, probe);
    const QString doubt = plan.takesBusy ? QString() : doubtAbout(slurm, wish.exported.get());
    if (obstacle || !doubt.isEmpty())
        diagnosis.checks = {obstacle.value_or(refusal(Grade::NotTested, doubt))};
    for (const DeviceFacts::Board& board : boards) {
        DeviceDiagnosis& device = diagnosis.devices.emplace_back(diagnosisFor(board.device));
        device.isShared = board.processes && !board.processes->empty();
        if (const auto own = obstacleOf(board, diagnosis.tool, plan.takesBusy))
            device.set(*own);
        device.isTaken = device.checks.empty() && diagnosis.checks.empty();
    }

    const QMap<int, int> numbers = dcgmNumbers(diagnosis, dcgmDiscovery);
    for (DeviceDiagnosis& device : diagnosis.devices) {
        if (diagnosis.tool == Tool::Dcgm && !numbers.contains(device.index) && std::exchange(device.isTaken, false))
            device.set(refusal(Grade::SetupProblem, u"DCGM does not list this device"_s));
    }
    for (const int index : missingOf(wish, boards))
        diagnosis.devices.push_back(
            {.index = index, .checks = {refusal(Grade::NotTested, u"The node's driver does not list this device"_s)}});
    std::ranges::stable_sort(diagnosis.devices, {}, &DeviceDiagnosis::index);
}

} // namespace rackglass
