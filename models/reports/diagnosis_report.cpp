#include "models/reports/diagnosis_report.h"

#include "models/core/format.h"
#include "models/core/json.h"
#include "models/reports/diagnosis_details.h"
#include "models/reports/html.h"

namespace rackglass {
namespace {

QString titleOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis& device)
{
    return u"%1 #%2"_s.arg(diagnosis.node, QString::number(device.index));
}

QString setupOf(const NodeDiagnosis& diagnosis)
{
    return format::dotted({inWords(diagnosis.tool), nameOf(diagnosis.level),
                           diagnosis.driver.isEmpty() ? QString() : u"driver "_s + diagnosis.driver});
}

Json jsonOf(const std::vector<Check>& checks)
{
    Json list = Json::array();
    for (const Check& check : checks)
        list.push_back(
            {{"name", check.name}, {"verdict", check.grade}, {"text", check.text}, {"optional", check.isOptional}});
    return list;
}

Json jsonOf(const NodeDiagnosis& diagnosis, const DeviceDiagnosis& device)
{
    Json figures = Json::object();
    for (const Figure& figure : device.figures)
        figures[figure.name.toStdString()] = {
            {"value", figure.value}, {"peak", figure.peak}, {"siblings", figure.siblings}, {"earlier", figure.earlier}};
    Json peers = Json::array();
    for (const PeerCopy& copy : device.peers)
        peers.push_back({{"to", copy.to}, {"gbps", copy.gbps}, {"peak", copy.peak}, {"verdict", copy.grade}});
    const Check verdict = diagnosis.verdictOn(device);
    return {{"index", device.index},
            {"uuid", textOrNull(device.uuid)},
            {"model", textOrNull(device.model)},
            {"verdict", verdict.grade},
            {"summary", inWords(verdict)},
            {"checks", jsonOf(device.checks)},
            {"figures", figures},
            {"peers", peers}};
}

std::vector<QStringList> matrixOf(const NodeDiagnosis& diagnosis)
{
    std::vector<QStringList> rows{{u"From, to"_s}};
    for (const DeviceDiagnosis& from : diagnosis.devices) {
        rows.front() << u"#%1"_s.arg(from.index);
        if (from.peers.empty())
            continue;
        QStringList& row = rows.emplace_back(u"#%1"_s.arg(from.index));
        for (const DeviceDiagnosis& to : diagnosis.devices) {
            const auto copy = std::ranges::find(from.peers, to.index, &PeerCopy::to);
            row << (copy == from.peers.end() ? u"–"_s
                    : !copy->gbps
                        ? u"wrong data"_s
                        : format::number(*copy->gbps) + (copy->grade == Grade::Pass ? QString() : u" (slow)"_s));
        }
    }
    return rows.size() > 1 ? rows : std::vector<QStringList>();
}

/// A line for each device, or for a node that has none or a trouble of its own.
std::vector<std::pair<QString, Check>> linesOf(Diagnoses diagnoses)
{
    std::vector<std::pair<QString, Check>> lines;
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        if (diagnosis->devices.empty() && diagnosis->checks.empty())
            lines.emplace_back(diagnosis->node, diagnosis->verdict());
        for (const Check& check : diagnosis->checks)
            lines.emplace_back(diagnosis->node, check);
        for (const DeviceDiagnosis& device : diagnosis->devices)
            lines.emplace_back(titleOf(*diagnosis, device), diagnosis->verdictOn(device));
    }
    return lines;
}

} // namespace

std::vector<const NodeDiagnosis*> pointersTo(const std::vector<NodeDiagnosis>& diagnoses)
{
    std::vector<const NodeDiagnosis*> pointers;
    std::ranges::transform(diagnoses, std::back_inserter(pointers), [](const NodeDiagnosis& each) { return &each; });
    return pointers;
}

Grade gradeOf(Diagnoses diagnoses)
{
    Grade worst = diagnoses.empty() ? Grade::NotTested : Grade::Pass;
    for (const NodeDiagnosis* diagnosis : diagnoses)
        worst = std::max(worst, diagnosis->grade());
    return worst;
}

QString tallyOf(Diagnoses diagnoses)
{
    std::map<Grade, qsizetype> counts;
    qsizetype devices = 0;
    qsizetype unlisted = 0;
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        devices += std::ssize(diagnosis->devices);
        unlisted += diagnosis->devices.empty() ? 1 : 0;
        for (const DeviceDiagnosis& device : diagnosis->devices)
            ++counts[diagnosis->gradeOf(device)];
    }
    static constexpr auto words = std::to_array<QStringView>(
        {u"passed", u"with a warning", u"not tested", u"with a setup problem", u"with a hardware fault"});
    QStringList parts;
    for (const auto& [grade, count] : counts)
        parts.prepend(format::number(double(count)) + u' ' + words.at(size_t(grade)).toString());
    return format::dotted(
        {devices == 0
             ? QString()
             : u"%1 on %2: %3"_s.arg(format::count(devices, u"device"),
                                     format::count(std::ssize(diagnoses) - unlisted, u"node"), parts.join(u", ")),
         unlisted == 0 ? QString() : format::count(unlisted, u"node") + u" not tested at all"_s});
}

QString diagnosisAsText(Diagnoses diagnoses)
{
    const auto lines = linesOf(diagnoses);
    qsizetype width = 0;
    for (const auto& line : lines)
        width = std::max(width, line.first.size());
    QString text = u"%1: %2\n"_s.arg(inWords(gradeOf(diagnoses)).toUpper(), tallyOf(diagnoses));
    for (const auto& [place, verdict] : lines)
        text += u"%1  %2  %3\n"_s.arg(place.leftJustified(width), inWords(verdict.grade).leftJustified(14),
                                      inWords(verdict));
    // All that is known, if it is of one device.
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        for (const DeviceDiagnosis& device : diagnosis->devices) {

            if (!device.isTaken || device.checks.empty() || lines.size() > 1)
                continue;
            text += u'\n'
                    + format::dotted({titleOf(*diagnosis, device), device.model, device.uuid, setupOf(*diagnosis)})
                    + u'\n';
            for (const auto& facts : {checksOf(*diagnosis, &device), figuresOf(device)}) {
                for (const auto& [label, value] : facts)
                    text += u"  %1  %2\n"_s.arg(label.leftJustified(16), value);
            }
        }
    }
    return text;
}

std::string diagnosisAsJson(Diagnoses diagnoses)
{
    const auto timeOf = [](std::optional<Time> time) { return time ? Json(format::iso(*time)) : Json(); };
    Json nodes = Json::array();
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        Json devices = Json::array();
        for (const DeviceDiagnosis& device : diagnosis->devices)
            devices.push_back(jsonOf(*diagnosis, device));
        const Check verdict = diagnosis->verdict();
        nodes.push_back({{"name", diagnosis->node},
                         {"verdict", verdict.grade},
                         {"summary", inWords(verdict)},
                         {"tool", diagnosis->tool},
                         {"level", diagnosis->level},
                         {"driver_version", textOrNull(diagnosis->driver)},
                         {"began", timeOf(diagnosis->beganAt)},
                         {"ended", timeOf(diagnosis->endedAt)},
                         {"checks", jsonOf(diagnosis->checks)},
                         {"devices", devices}});
    }
    return Json{{"verdict", gradeOf(diagnoses)}, {"summary", tallyOf(diagnoses)}, {"nodes", nodes}}.dump(2) + '\n';
}

QString diagnosisAsHtml(const NodeDiagnosis& diagnosis, const QString& identity)
{
    QString text;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        if (!identity.isEmpty() && device.identity != identity)
            continue;
        std::vector<Details::Fact> facts{
            {u"Run"_s, format::dotted({html::utcText(diagnosis.beganAt.value_or(diagnosis.run)), setupOf(diagnosis)})}};
        if (!device.model.isEmpty())
            facts.push_back({u"Device"_s, format::dotted({device.model, device.uuid, device.pciAddress})});
        for (const auto& more : {checksOf(diagnosis, &device), figuresOf(device)})
            facts.insert(facts.end(), more.begin(), more.end());
        text += html::section(
            u"Diagnostic of %1: %2"_s.arg(titleOf(diagnosis, device), inWords(diagnosis.verdictOn(device).grade)),
            facts);
    }
    return text + html::section(u"Between the devices of %1, in GB/s"_s.arg(diagnosis.node), matrixOf(diagnosis));
}

QByteArray acceptanceReport(Diagnoses diagnoses)
{
    const Grade grade = gradeOf(diagnoses);
    auto lines = linesOf(diagnoses);
    std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second.grade; });
    std::vector<QStringList> exceptions;
    for (const auto& [place, verdict] : lines) {
        if (verdict.grade != Grade::Pass)
            exceptions.push_back({place, inWords(verdict.grade), inWords(verdict)});
    }
    std::vector<QStringList> nodes;
    QString details;
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        nodes.push_back({diagnosis->node, inWords(diagnosis->verdict().grade),
                         format::count(std::ssize(diagnosis->devices), u"device"), setupOf(*diagnosis)});
        details += diagnosisAsHtml(*diagnosis);
    }
    return html::page(u"Acceptance report"_s,
                      html::element(u"small", u"Made by Rackglass %1 of the run of %2. All times are UTC."_s.arg(
                                                  QString::fromUtf8(RACKGLASS_VERSION),
                                                  html::utcText(diagnoses.empty() ? Time() : diagnoses.front()->run)))
                          + u"<div class='verdict %1'>"_s.arg(nameOf(healthWith(grade)))
                          + html::element(u"h3", inWords(grade)) + html::element(u"p", tallyOf(diagnoses))
                          + u"</div>\n"_s + html::section(u"What did not pass"_s, exceptions)
                          + html::section(u"Nodes"_s, nodes) + details);
}

} // namespace rackglass
