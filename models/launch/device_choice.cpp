#include "models/launch/device_choice.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/inspection/device_use.h"
#include "models/inspection/readiness.h"
#include "models/launch/model_checks.h"

namespace rackglass {
namespace {

using Boards = std::vector<DeviceFacts::Board>;

/// Of its memory, what a device may hold and still be idle.
constexpr double idleShare = 0.05;

std::optional<double> totalMibOf(const DeviceFacts::Board& board)
{
    return board.device.reading(Metric::MemoryTotal);
}

QString indicesOf(const Boards& boards)
{
    QStringList indices;
    for (const DeviceFacts::Board& board : boards)
        indices << u"#%1"_s.arg(board.device.index());
    return indices.join(u' ');
}

/// The links between Gaudi cards suit only one, an aligned two or four, or all.
bool isGaudiSet(const Boards& boards)
{
    const int count = int(boards.size());
    const auto groupOf = [count](const DeviceFacts::Board& board) {
        return board.moduleId.value_or(board.device.index()) / count;
    };
    return std::has_single_bit(boards.size())
           && std::ranges::all_of(boards, [&](const auto& board) { return groupOf(board) == groupOf(boards.front()); });
}

class DeviceChooser
{
public:
    DeviceChooser(const LaunchRequest& request, const LaunchFacts& facts)
        : m_request(request)
        , m_recipe(*request.recipe)
        , m_values(m_recipe.completed(request.values))
        , m_facts(facts)
        , m_replaced(facts.listing.find(request.replaces))
        , m_counter(m_recipe.parameterOfType(Parameter::Type::DeviceCount))
        , m_wanted(request.deviceCount())
    {

        std::ranges::copy_if(facts.devices.boards, std::back_inserter(m_suitable),
                             [this](const DeviceFacts::Board& board) {
                                 return m_recipe.supports(hardwareOf(board.device.card->vendor));
                             });
    }

    DeviceChoice choose()
    {
        const bool hasNone = m_facts.devices.boards.empty() && !m_facts.devices.isDriverBroken
                             && (!m_facts.polled || m_facts.polled->devices.empty());
        const bool isForCpu = m_request.devices.isEmpty() && m_recipe.supports(Hardware::Cpu)
                              && (m_wanted == 0 || (hasNone && !m_wanted && m_facts.obstacle.isEmpty()));
        if (isForCpu) {
            const bool isWished = m_wanted == 0;
            return {Hardware::Cpu,
                    {},
                    {{isWished ? CheckLevel::Pass : CheckLevel::Warning, subject(),
                      isWished ? u"None: it runs on the CPU"_s : u"The node shows none, so it runs on the CPU"_s}}};
        }
        if (m_suitable.empty())
            return withoutDevices();
        return judged(m_request.devices.isEmpty() ? picked() : named());
    }

private:
    static QString subject() { return u"Devices"_s; }

    /// With made-up ones, so that the commands can still be shown.
    DeviceChoice withoutDevices() const
    {
        const Boards& others = m_facts.devices.boards;
        const QString text = !others.empty()
                                 ? u"%1 does not run on %2"_s.arg(m_recipe.title, others.front().device.card->model)
                             : m_facts.devices.isDriverBroken ? u"They cannot be listed: "_s + m_facts.devices.error
                                                              : u"The node shows none"_s;
        const QString onCpu = m_counter && m_recipe.supports(Hardware::Cpu)
                                  ? u", or set %1 to 0 for the CPU"_s.arg(m_counter->name)
                                  : QString();
        DeviceChoice choice{m_recipe.vendors.front(),
                            {},
                            {{CheckLevel::Failure, subject(), text, u"Choose another node or recipe"_s + onCpu}}};
        if (others.empty() && m_recipe.vendors.front() != Hardware::Cpu)
            choice.checks.back().remedy = {
                driverJobFor(vendorOf(m_facts.job.system, m_facts.devices).value_or(Vendor(m_recipe.vendors.front())))};
        for (int i = 0;
             i < (m_request.devices.isEmpty() ? std::max(m_wanted.value_or(1), 1) : m_request.devices.size()); ++i) {
            const int index = m_request.devices.value(i, i);
            choice.boards.push_back(
                {.device = {.card = std::make_shared<Card>(Card{.index = index})}, .moduleId = index});
        }
        return choice;
    }

    bool isHandedOn(const DeviceFacts::Board& board) const
    {
        return m_replaced && m_replaced->record.holds(board.device.index(), board.device.card->identity);
    }

    QString faultOf(const Device& device) const
    {
        for (const IncidentPointer& incident : m_facts.incidents) {
            const bool isOfCard = incident->uuid.isEmpty() || device.card->identity.isEmpty()
                                      ? incident->index == device.index()
                                      : incident->uuid == device.card->uuid;
            if (incident->slot && isOfCard && incident->severity() > Severity::Notice)
                return incident->lead().summary;
        }
        const auto faultIn = [](const std::vector<Fault>& faults, int slot) {
            const auto found = std::ranges::find_if(
                faults, [slot](const Fault& each) { return each.slot == slot && each.severity > Severity::Notice; });
            return found == faults.end() ? QString() : found->summary;
        };
        for (const Device& polled : devicesOf(m_facts.polled)) {
            if (const QString fault = faultIn(m_facts.polled->faults, polled.slot);
                !fault.isEmpty() && isChosen(device, m_facts.polled.get(), polled.index()))
                return fault;
        }
        return device.isLost ? u"The driver has lost it"_s : faultIn(m_facts.devices.faults, device.slot);
    }

    /// Empty if it is idle, healthy and nobody's.
    QString whyNot(const DeviceFacts::Board& board) const
    {
        const Device& device = board.device;
        if (QString fault = faultOf(device); !fault.isEmpty())
            return fault;
        if (isHandedOn(board) && m_replaced->isAlive() && !m_replaced->hasEnded())
            return {};
        for (const ListedServer& server : m_facts.listing.servers) {
            if (server.isAlive() && &server != m_replaced && server.record.id != m_request.id()
                && server.record.holds(device.index(), device.card->identity))
                return u"Serves %1 for %2"_s.arg(server.record.id, server.record.owner);
        }
        if (QString user = whyInUse(board); !user.isEmpty())
            return user;
        for (const Device& polled : devicesOf(m_facts.polled)) {
            if (!polled.slices.empty() && isChosen(device, m_facts.polled.get(), polled.index()))
                return u"It is split into slices"_s;
        }
        // A process in another container's namespace is not listed, but its memory shows.
        const auto used = device.reading(Metric::MemoryUsed);
        if (used && totalMibOf(board) && *used > idleShare * *totalMibOf(board))
            return u"In use: it holds "_s + format::mebibytes(*used);
        return used || board.processes ? QString() : u"The driver does not say whether it is in use"_s;
    }

    Boards named()
    {
        Boards boards;
        for (const int index : m_request.devices) {
            const auto found = std::ranges::find_if(
                m_suitable, [&](const auto& board) { return isChosen(board.device, m_facts.polled.get(), index); });
            if (found != m_suitable.end()) {
                boards.push_back(*found);
                continue;
            }
            m_checks.push_back({CheckLevel::Failure, subject(),
                                u"The node has no #%1 for %2"_s.arg(QString::number(index), m_recipe.title),
                                u"It has "_s + indicesOf(m_suitable)});
            boards.push_back({.device = {.card = std::make_shared<Card>(
                                             Card{.vendor = m_suitable.front().device.card->vendor, .index = index})},
                              .processes = std::vector<DeviceProcess>()});
        }
        return boards;
    }

    /// Of one model, and as near each other as can be: an aligned run shares the fastest links.
    std::optional<Boards> freeSet(int count) const
    {
        Boards free;
        std::ranges::copy_if(m_suitable, std::back_inserter(free),
                             [this](const auto& board) { return whyNot(board).isEmpty(); });
        const auto placeOf = [](const DeviceFacts::Board& board) {
            return board.moduleId.value_or(board.device.index());
        };
        std::ranges::sort(free, {}, [&](const auto& board) {
            return std::tuple(!isHandedOn(board), -totalMibOf(board).value_or(0), placeOf(board));
        });
        for (const bool mustAlign : {true, false}) {
            for (const DeviceFacts::Board& first : free) {
                Boards set;
                std::ranges::copy_if(free, std::back_inserter(set), [&](const DeviceFacts::Board& board) {
                    const bool isNear =
                        isHandedOn(first) ? isHandedOn(board) : placeOf(board) / count == placeOf(first) / count;
                    return std::ssize(set) < count && board.device.card->model == first.device.card->model
                           && (isNear || !mustAlign);
                });
                if (std::ssize(set) == count && (first.device.card->vendor != Vendor::Intel || isGaudiSet(set)))
                    return set;
            }
        }
        return std::nullopt;
    }

    LaunchCheck memoryOn(const Boards& boards) const
    {
        return checkMemory(m_recipe, m_values, m_facts.model, int(boards.size()),
                           totalMibOf(std::ranges::min(boards, {}, totalMibOf)));
    }

    bool weighsMemory() const { return m_recipe.has(NamedCheck::Memory) || m_recipe.has(NamedCheck::Gguf); }

    /// The fewest on which the model fits.
    Boards picked()
    {
        std::optional<Boards> best;
        CheckLevel bestLevel = CheckLevel::Failure;
        for (int count = 1; count <= std::ssize(m_suitable); ++count) {
            const bool splitsHeads = m_recipe.has(NamedCheck::Heads);
            // The vocabulary and the other layers are split too, and are made for powers of two.
            const bool isCandidate = m_wanted
                                         ? count == *m_wanted
                                         : count == 1
                                               || (m_counter && weighsMemory()
                                                   && (!splitsHeads
                                                       || (std::has_single_bit(size_t(count))
                                                           && m_facts.model.shape.whyIndivisible(count).isEmpty())));
            const auto set = isCandidate ? freeSet(count) : std::nullopt;
            const CheckLevel level = set && weighsMemory() ? memoryOn(*set).level : CheckLevel::Pass;
            if (set && (level < bestLevel || bestLevel == CheckLevel::Failure))
                std::tie(best, bestLevel) = std::pair(set, level);
            if (bestLevel <= CheckLevel::Unknown)
                break;
        }
        return best ? *best : nearestMiss(std::max(m_wanted.value_or(1), 1));
    }

    Boards nearestMiss(int count)
    {
        Boards boards = m_suitable;
        const auto taken =
            std::ranges::stable_partition(boards, [this](const auto& board) { return whyNot(board).isEmpty(); });
        const qsizetype free = std::ssize(boards) - std::ssize(taken);
        const QString fewer = m_counter && free > 0 ? u", or lower "_s + m_counter->name : QString();
        if (free < count)
            m_checks.push_back(
                {CheckLevel::Failure, subject(),
                 u"It needs %1, and %2 of the node's %3 are free"_s.arg(count).arg(free).arg(boards.size()),
                 u"Choose another node"_s + fewer});
        boards.resize(std::min(boards.size(), size_t(count)));
        return boards;
    }

    void judgeEach(const Boards& boards)
    {
        QMap<QString, Boards> byReason;
        for (const DeviceFacts::Board& board : boards)
            byReason[whyNot(board)].push_back(board);
        byReason.remove({});
        for (const auto [reason, those] : byReason.asKeyValueRange())
            m_checks.push_back({CheckLevel::Failure, subject(), indicesOf(those) + u": "_s + reason,
                                m_request.devices.isEmpty() ? QString() : u"Choose others, or let them be picked"_s});
        if (const QString doubt = doubtAbout(m_facts.slurm, m_facts.polled.get()); !doubt.isEmpty())
            m_checks.push_back({CheckLevel::Failure, subject(), doubt, u"Choose another node"_s});
        for (const IncidentPointer& incident : m_facts.incidents) {
            if (!incident->slot && incident->severity() > Severity::Notice)
                m_checks.push_back(
                    {incident->severity() == Severity::Critical ? CheckLevel::Failure : CheckLevel::Warning, u"Node"_s,
                     incident->lead().summary, incident->lead().action});
        }
        if (m_wanted && (m_request.devices.isEmpty() ? m_wanted == 0 : *m_wanted != m_request.devices.size()))
            m_checks.push_back({CheckLevel::Failure, subject(),
                                u"%1 is %2, but it would get %3"_s.arg(m_counter->name, QString::number(*m_wanted),
                                                                       format::count(std::ssize(boards), u"device")),
                                u"Leave it empty"_s});
    }

    DeviceChoice judged(Boards boards)
    {
        std::ranges::sort(boards, {}, [](const DeviceFacts::Board& board) { return board.device.index(); });
        const Card& card = *boards.front().device.card;
        judgeEach(boards);
        if (card.vendor == Vendor::Intel && !isGaudiSet(boards))
            m_checks.push_back({CheckLevel::Failure, subject(), indicesOf(boards) + u" is no set that Gaudi supports"_s,
                                u"Use one card, all eight, or the modules 0-1, 2-3, 4-5, 6-7, 0-3 or 4-7"_s});
        if (std::ranges::any_of(boards, [&card](const auto& board) {
                return !board.device.card->model.isEmpty() && !card.model.isEmpty()
                       && board.device.card->model != card.model;
            }))
            m_checks.push_back({CheckLevel::Warning, subject(), indicesOf(boards) + u" are of different models"_s,
                                u"Choose ones that are alike"_s});
        if (m_checks.empty())
            m_checks.push_back(
                {CheckLevel::Pass, subject(), u"%1, %2: free and without faults"_s.arg(indicesOf(boards), card.model)});
        if (m_facts.slurm && *m_facts.slurm && !(*m_facts.slurm)->isDrained())
            m_checks.push_back({CheckLevel::Warning, u"Slurm"_s,
                                u"It does not know of this launch, and may give its devices to a job"_s,
                                u"Drain the node, or reserve it"_s});

        const int count = int(boards.size());
        if (m_recipe.has(NamedCheck::Heads) && count > 1) {
            const ModelShape& shape = m_facts.model.shape;
            const QString why = shape.whyIndivisible(count);
            m_checks.push_back(
                shape.heads == 0 ? LaunchCheck{CheckLevel::Unknown, u"Heads"_s, u"The model's config is not known"_s}
                : why.isEmpty()  ? LaunchCheck{CheckLevel::Pass, u"Heads"_s,
                                               u"%1 divide among %2 devices"_s.arg(shape.heads).arg(count)}
                                 : LaunchCheck{CheckLevel::Failure, u"Heads"_s, why,
                                               u"Use a number of devices that divides them, or let it be picked"_s});
        }
        if (weighsMemory())
            m_checks.push_back(memoryOn(boards));
        return {hardwareOf(card.vendor), boards, m_checks};
    }

    const LaunchRequest& m_request;
    const Recipe& m_recipe;
    Values m_values;
    const LaunchFacts& m_facts;
    const ListedServer* m_replaced;
    const Parameter* m_counter;
    std::optional<int> m_wanted;
    Boards m_suitable;
    LaunchChecks m_checks;
};

} // namespace

DeviceChoice DeviceChoice::of(const LaunchRequest& request, const LaunchFacts& facts)
{
    return DeviceChooser(request, facts).choose();
}

} // namespace rackglass
