#include "models/diagnostics/qual_reader.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/kernel_log.h"

#include <QRegularExpression>

namespace rackglass {
namespace {

const QString memoryTest = u"Memory speed"_s;
const QString functionalTest = u"Functional test"_s;

void readTest(const QString& name, QString text, NodeDiagnosis& diagnosis)
{
    static const QRegularExpression colours(u"\x1b\\[[0-9;]*m"_s);
    static const QRegularExpression overall(uR"(hl qual report[^\n]*\n\s*(PASSED|FAILED))"_s);
    text.remove(colours);
    const QString verdict = overall.match(text).captured(1);
    QHash<QString, QString> lines;
    for (const QString& line : text.section(u"Test result summary"_s, 1).split(u'\n')) {
        if (!pciDevice(line).isEmpty() && !lines.value(pciDevice(line)).contains(u"FAILED"))
            lines.insert(pciDevice(line), line);
    }
    if (verdict.isEmpty()) {
        diagnosis.checks.push_back(
            {name, Grade::SetupProblem,
             format::dotted({u"hl_qual gave no verdict"_s, printable(text.section(u'\n', -1))})});
        return;
    }
    const bool isAlone = std::ranges::count(diagnosis.devices, true, &DeviceDiagnosis::isTaken) == 1;
    bool isBlamed = false;
    for (DeviceDiagnosis& device : diagnosis.devices) {
        const QString line =
            lines.isEmpty() && (isAlone || verdict == u"PASSED") ? verdict : lines.value(pciDevice(device.pciAddress));
        if (!device.isTaken)
            continue;
        isBlamed |= line.contains(u"FAILED");
        device.set(line.contains(u"FAILED")
                       ? Check{name, Grade::HardwareFault,
                               u"hl_qual failed it. Its log is on the node, in /var/log/habana_logs/qual"_s}
                   : line.contains(u"PASSED")
                       ? Check{name, Grade::Pass, u"Passed"_s}
                       : Check{name, Grade::NotTested, u"hl_qual gave no verdict on this device"_s});
    }
    if (verdict == u"FAILED" && !isBlamed)
        diagnosis.checks.push_back({name, Grade::HardwareFault, u"hl_qual failed, and names no device"_s});
}

} // namespace

QString qualGeneration(const QString& model)
{
    static const QRegularExpression generation(uR"(HL-?(2)[2-9]\d|HL-?(3)\d\d|Gaudi ?([23]))"_s,
                                               QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = generation.match(model);
    return match.hasMatch() ? u"gaudi"_s + match.captured(match.lastCapturedIndex()) : QString();
}

QString qualScript(const DiagnosisPlan& plan, const NodeDiagnosis& diagnosis)
{
    QStringList addresses;
    QString generation;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        if (device.isTaken) {
            addresses << device.pciAddress;
            generation = qualGeneration(device.model);
        }
    }
    const auto test = [&](const QString& name, const QString& options) {
        return shellLine({u"section"_s, name}) + u'\n'
               + shellLine(QStringList{u"./hl_qual"_s, u'-' + generation, u"-c"_s, addresses.join(u','), u"-rmod"_s,
                                       u"parallel"_s, u"-dis_mon"_s}
                           + options.split(u' '))
               + u'\n';
    };
    const QString functional =
        plan.level == Level::Burn ? u"-f2 -l extreme -t %1"_s.arg(plan.burnTime / 1s) : u"-f2 -l high -t 60"_s;
    return u"generation=%1\n"_s.arg(generation) + remoteScript(u"hl_qual"_s) + test(memoryTest, u"-mb -memOnly"_s)
           + (plan.level == Level::Quick ? QString() : test(functionalTest, functional));
}

void readQual(const RemoteOutcome& outcome, NodeDiagnosis& diagnosis)
{
    QStringList tests =
        diagnosis.level == Level::Quick ? QStringList{memoryTest} : QStringList{memoryTest, functionalTest};
    tests.removeIf([&outcome](const QString& name) { return outcome.sections(name).isEmpty(); });
    if (outcome.failure) {
        diagnosis.checks.push_back(
            {checks::run.toString(), Grade::NotTested, u"Interrupted: "_s + outcome.failure->message});
        tests = tests.mid(0, tests.size() - 1);
    } else if (tests.isEmpty()) {
        diagnosis.checks.push_back({checks::setup.toString(), Grade::SetupProblem,
                                    printable(QString::fromUtf8(outcome.output).trimmed().section(u'\n', -1))});
    }
    for (const QString& name : std::as_const(tests))
        readTest(name, outcome.section(name), diagnosis);
}

} // namespace rackglass
