#include "models/diagnostics/dcgm_reader.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace rackglass {
namespace {

/// Versions differ in whether they give one or a list.
QList<QJsonValue> listIn(const QJsonValue& value)
{
    const QJsonArray list = value.isArray()                         ? value.toArray()
                            : value.isUndefined() || value.isNull() ? QJsonArray()
                                                                    : QJsonArray{value};
    return {list.begin(), list.end()};
}

QString textOf(const QJsonValue& value)
{
    QStringList parts;
    for (const QJsonValue& each : listIn(value))
        parts << (each.isObject() ? each[u"warning"].toString(each[u"warnings"].toString()) : each.toString())
                     .simplified();
    return printable(format::dotted(parts), 1000);
}

Grade gradeOfFailure(const QJsonValue& warnings, bool isOfSoftware)
{
    static const QRegularExpression wornOut(u"retire|remap|inforom|xid|uncorrect|double.bit"_s,
                                            QRegularExpression::CaseInsensitiveOption);
    const Grade unsaid =
        isOfSoftware && !textOf(warnings).contains(wornOut) ? Grade::SetupProblem : Grade::HardwareFault;
    // Monitor, isolate, triage, configuration and reset.
    const QHash<int, Grade> bySeverity{{1, Grade::Warning},
                                       {2, Grade::HardwareFault},
                                       {4, unsaid},
                                       {5, Grade::SetupProblem},
                                       {6, Grade::HardwareFault}};
    std::optional<Grade> worst;
    for (const QJsonValue& warning : listIn(warnings))
        worst = std::max(worst, std::optional(bySeverity.value(warning[u"error_severity"].toInt(), unsaid)));
    return worst.value_or(unsaid);
}

Check checkOf(const QString& test, const QJsonValue& result, bool isDeployment)
{
    const QString status = result[u"status"].toString();
    const QString warnings = textOf(result[u"warnings"]);
    const QString said = warnings.isEmpty() ? textOf(result[u"info"]) : warnings;
    if (status == u"Pass")
        return {test, Grade::Pass, said.isEmpty() ? u"Passed"_s : said};
    if (status.startsWith(u"Warn"))
        return {test, Grade::Warning, said};
    const bool isOfSoftware = isDeployment && !test.contains(u"Remap") && !test.contains(u"Inforom");
    if (status == u"Fail")
        return {test, gradeOfFailure(result[u"warnings"], isOfSoftware), said.isEmpty() ? u"Failed"_s : said};
    // These need root, or programs that are installed apart.
    static const QRegularExpression extra(u"^(eud|cpu_eud|nvbandwidth|nccl_tests)"_s,
                                          QRegularExpression::CaseInsensitiveOption);
    return {test, Grade::NotTested, format::dotted({u"DCGM skipped it"_s, said}), test.contains(extra)};
}

/// Empty where it is about none in particular.
QList<int> gpusOf(const QJsonValue& result, const Check& check)
{
    if (result[u"entity_group"].toString(u"GPU"_s) != u"GPU")
        return {};
    QList<int> numbers;
    for (const QStringView key : {u"gpu_ids", u"gpu_id", u"entity_id"}) {
        for (const QString& number : result[key].toVariant().toString().split(u',', Qt::SkipEmptyParts))
            numbers << number.toInt();
    }
    static const QRegularExpression named(uR"(GPU (\d+)\b)"_s);
    for (const auto& each : named.globalMatch(numbers.isEmpty() && check.grade != Grade::Pass ? check.text : QString()))
        numbers << each.captured(1).toInt();
    return numbers;
}

void place(const Check& check, const QList<int>& gpus, const QMap<int, int>& numbers, NodeDiagnosis& diagnosis)
{
    const bool isForAll =
        gpus.isEmpty() && (check.grade == Grade::Pass || check.grade == Grade::NotTested || numbers.size() == 1);
    bool isPlaced = false;
    for (DeviceDiagnosis& device : diagnosis.devices) {
        if (!device.isTaken || !(isForAll || gpus.contains(numbers.value(device.index))))
            continue;
        isPlaced = true;
        if (const Check* known = device.check(check.name); !known || known->grade < check.grade)
            device.set(check);
    }
    if (!isPlaced && check.grade != Grade::Pass)
        diagnosis.checks.push_back(check);
}

QString meaningOf(int status)
{
    static const QHash<int, QString> meanings{{190, u"It was stopped"_s},
                                              {198, u"It has no such test"_s},
                                              {203, u"Its nvvs was killed"_s},
                                              {204, u"Its nvvs is missing"_s},
                                              {217, u"Another diagnostic is running"_s},
                                              {233, u"It cannot test different models together"_s},
                                              {235, u"It lost its host engine"_s},
                                              {242, u"It gave no results"_s},
                                              {245, u"It timed out"_s}};
    return meanings.value(status, u"It ended with status %1"_s.arg(status));
}

/// Adds the GPUs whose hardware it tested to `named`. Returns whether it has failed.
bool readTest(const QJsonValue& test, bool isDeployment, const QMap<int, int>& numbers, QSet<int>& named,
              NodeDiagnosis& diagnosis)
{
    const QString name = printable(test[u"name"].toString());
    Grade worst = Grade::Pass;
    bool hasCulprit = false;
    for (const QJsonValue& result : listIn(test[u"results"])) {
        const Check check = checkOf(name, result, isDeployment);
        const QList<int> gpus = gpusOf(result, check);
        place(check, gpus, numbers, diagnosis);
        worst = std::max(worst, check.grade);
        named.unite(isDeployment ? QSet<int>() : QSet(gpus.begin(), gpus.end()));
        hasCulprit |= result[u"status"] == u"Fail"_s;
    }
    // It can fail, or be skipped, as a whole.
    if (const QJsonValue summary = test[u"test_summary"];
        summary.isObject() && summary[u"status"] != u"Pass"_s
        && (worst == Grade::Pass || (!hasCulprit && summary[u"status"] == u"Fail"_s))) {
        const Check check = checkOf(name, summary, isDeployment);
        place(check, gpusOf(summary, check), numbers, diagnosis);
        return hasCulprit || summary[u"status"] == u"Fail"_s;
    }
    return hasCulprit;
}

} // namespace

QMap<int, int> dcgmNumbers(const NodeDiagnosis& diagnosis, const QString& discovery)
{
    static const QRegularExpression row(uR"(\| *(\d+) +\| Name:[^+]*?Device UUID: ([\w-]+))"_s);
    QHash<QString, int> byUuid;
    for (const QRegularExpressionMatch& each : row.globalMatch(discovery))
        byUuid.insert(each.captured(2), each.captured(1).toInt());
    QMap<int, int> numbers;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        if (device.isTaken && (byUuid.isEmpty() || byUuid.contains(device.uuid)))
            numbers.insert(device.index, byUuid.value(device.uuid, device.index));
    }
    return numbers;
}

QStringList dcgmWords(const DiagnosisPlan& plan, const QList<int>& numbers)
{
    QStringList list;
    for (const int number : numbers)
        list << QString::number(number);
    QStringList words{u"dcgmi"_s, u"diag"_s,       u"-r"_s, QString::number(int(plan.level) + 1),
                      u"-i"_s,    list.join(u','), u"-j"_s};
    if (plan.level == Level::Burn)
        words << u"-p"_s << u"diagnostic.test_duration=%1"_s.arg(plan.burnTime / 1s);
    return words;
}

void readDcgm(const RemoteOutcome& outcome, const QMap<int, int>& numbers, NodeDiagnosis& diagnosis)
{
    // Plain words can come before and after it.
    const QByteArray& output = outcome.output;
    const qsizetype start = output.startsWith('{') ? 0 : output.indexOf("\n{") + 1;
    const QJsonObject json = QJsonDocument::fromJson(output.left(output.lastIndexOf('}') + 1).mid(start)).object();
    const QJsonValue root = json.contains(u"DCGM Diagnostic") ? json[u"DCGM Diagnostic"] : json[u"DCGM GPU Diagnostic"];
    QSet<int> named;
    bool hasFailure = false;
    for (const QJsonValue& category : listIn(root[u"test_categories"])) {
        const bool isDeployment = category[u"category"] == u"Deployment"_s;
        for (const QJsonValue& test : listIn(category[u"tests"]))
            hasFailure |= readTest(test, isDeployment, numbers, named, diagnosis);
    }

    const QString said = root.isObject() ? textOf(root[u"runtime_error"])
                                         : printable(QString::fromUtf8(output.left(2000)).simplified(), 400);
    const bool isBusy = outcome.status == 217 || outcome.status == 190;
    if (outcome.failure)
        diagnosis.checks.push_back(
            {checks::run.toString(), Grade::NotTested, u"Interrupted: "_s + outcome.failure->message});
    else if (!root[u"test_categories"].isArray() || !said.isEmpty() || (outcome.status != 0 && !hasFailure))
        diagnosis.checks.push_back(
            {u"DCGM"_s, isBusy ? Grade::NotTested : Grade::SetupProblem,
             format::dotted({outcome.status == 0 ? u"Its answer cannot be read"_s : meaningOf(outcome.status), said})});
    for (DeviceDiagnosis& device : diagnosis.devices) {
        if (device.isTaken && !device.checks.empty() && !named.contains(numbers.value(device.index)))
            device.set({u"Hardware"_s, Grade::NotTested, u"DCGM ran no test of its hardware"_s,
                        diagnosis.level == Level::Quick});
    }
}

} // namespace rackglass
