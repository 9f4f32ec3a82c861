#include "models/fleet/diagnosis.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {
namespace {

/// The first of the worst, since later ones tend to follow from it.
const Check* worstOf(const std::vector<Check>& checks)
{
    const Check* worst = nullptr;
    for (const Check& check : checks) {
        const bool counts = !check.isOptional || (check.grade != Grade::NotTested && check.grade != Grade::Pass);
        if (counts && (!worst || check.grade > worst->grade))
            worst = &check;
    }
    return worst;
}

} // namespace

void DeviceDiagnosis::set(Check check)
{
    const auto known = std::ranges::find(checks, check.name, &Check::name);
    (known == checks.end() ? checks.emplace_back() : *known) = std::move(check);
}

const Check* DeviceDiagnosis::check(QStringView name) const
{
    const auto found = std::ranges::find(checks, name, &Check::name);
    return found == checks.end() ? nullptr : &*found;
}

const Device* DeviceDiagnosis::deviceIn(const Node& node) const
{
    const auto found = std::ranges::find_if(node.devices, [this](const Device& device) {
        const Card& card = *device.card;
        if (!card.identity.isEmpty() && card.identity == card.uuid && !identity.isEmpty())
            return card.identity == identity;
        return card.pciAddress.isEmpty() || pciAddress.isEmpty() ? device.index() == index
                                                                 : pciDevice(card.pciAddress) == pciDevice(pciAddress);
    });
    return found == node.devices.end() ? nullptr : &*found;
}

const Figure* DeviceDiagnosis::figure(QStringView name) const
{
    const auto found = std::ranges::find(figures, name, &Figure::name);
    return found == figures.end() ? nullptr : &*found;
}

const Check* NodeDiagnosis::troubleOf(const DeviceDiagnosis& device) const
{
    const Check* own = worstOf(device.checks);
    const Check* common = worstOf(checks);
    if (common && common->grade >= Grade::NotTested && (!own || own->grade < Grade::NotTested))
        return common;
    return own && own->grade >= (endedAt ? Grade::Warning : Grade::NotTested) ? own : nullptr;
}

Grade NodeDiagnosis::gradeOf(const DeviceDiagnosis& device) const
{
    const Check* trouble = troubleOf(device);
    if (!trouble)
        return endedAt && worstOf(device.checks) ? Grade::Pass : Grade::NotTested;
    // A fault that names no device is not each one's.
    return trouble->grade == Grade::HardwareFault && trouble == worstOf(checks) ? Grade::NotTested : trouble->grade;
}

Grade NodeDiagnosis::grade() const
{
    Grade worst = std::max(devices.empty() ? Grade::NotTested : Grade::Pass,
                           worstOf(checks) ? worstOf(checks)->grade : Grade::Pass);
    for (const DeviceDiagnosis& device : devices)
        worst = std::max(worst, gradeOf(device));
    return worst;
}

Check NodeDiagnosis::verdictOn(const DeviceDiagnosis& device) const
{
    const Grade grade = gradeOf(device);
    if (const Check* trouble = troubleOf(device))
        return {trouble->name, grade, trouble->text};
    if (grade != Grade::Pass)
        return {{}, grade, endedAt ? u"No test gave a result"_s : u"The run has not finished"_s};
    QStringList left;
    for (const Check& check : device.checks) {
        if (check.grade == Grade::NotTested)
            left << check.name;
    }
    const QString passed = format::count(std::ssize(device.checks) - left.size(), u"check") + u" passed"_s;
    return {{}, Grade::Pass, left.isEmpty() ? passed : u"%1; not made: %2"_s.arg(passed, left.join(u", "))};
}

Check NodeDiagnosis::verdict() const
{
    std::vector<Check> all = checks;
    for (const DeviceDiagnosis& device : devices)
        all.push_back(verdictOn(device));
    if (devices.empty())
        all.push_back({{}, Grade::NotTested, endedAt ? u"It has no device"_s : u"The run has not finished"_s});
    return *worstOf(all);
}

DeviceDiagnosis* NodeDiagnosis::deviceWith(const QString& uuid)
{
    const auto found = std::ranges::find(devices, uuid, &DeviceDiagnosis::uuid);
    return found == devices.end() || !found->isTaken ? nullptr : &*found;
}

QString inWords(Grade grade)
{
    static constexpr auto words =
        std::to_array<QStringView>({u"Pass", u"Warning", u"Not tested", u"Setup problem", u"Hardware fault"});
    return words.at(size_t(grade)).toString();
}

QString inWords(Tool tool)
{
    static constexpr auto words = std::to_array<QStringView>({u"probe", u"dcgmi diag", u"hl_qual"});
    return words.at(size_t(tool)).toString();
}

QString inWords(const Check& verdict)
{
    const bool isOfOneTest = !verdict.name.isEmpty() && verdict.name != checks::run && verdict.name != checks::setup;
    return isOfOneTest ? verdict.name + u": "_s + verdict.text : verdict.text;
}

Health healthWith(Grade grade)
{
    constexpr std::array healths{Health::Ok, Health::Warning, Health::Unknown, Health::Warning, Health::Critical};
    return healths.at(size_t(grade));
}

} // namespace rackglass
