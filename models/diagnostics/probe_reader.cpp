#include "models/diagnostics/probe_reader.h"

#include "models/core/format.h"
#include "models/core/text.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <span>

namespace rackglass {
namespace {

/// By the probe's names. All but the last are made on every device.
constexpr auto probeTests = std::to_array<std::pair<QStringView, QStringView>>({{u"setup", checks::setup},
                                                                                {u"memory", checks::memory},
                                                                                {u"compute", checks::compute},
                                                                                {u"copies", checks::copies},
                                                                                {u"host_link", checks::hostLink},
                                                                                {u"stress", checks::stress},
                                                                                {u"peers", checks::peers}});

QString titleOf(const QString& test)
{
    const auto* found = std::ranges::find(probeTests, test, &decltype(probeTests)::value_type::first);
    return found == probeTests.end() ? test : found->second.toString();
}

/// From NVML's bits.
Throttle throttleIn(int reasons)
{
    using enum Throttle;
    for (const auto& [bit, throttle] :
         {std::pair{128, PowerBrake}, {64, HardwareThermal}, {8, Hardware}, {32, SoftwareThermal}, {4, PowerCap}}) {
        if ((reasons & bit) != 0)
            return throttle;
    }
    return None;
}

} // namespace

void readProbeLine(QByteArrayView line, NodeDiagnosis& diagnosis, Time now)
{
    const QJsonObject json = QJsonDocument::fromJson(line.toByteArray()).object();
    const auto text = [&json](QStringView key) { return printable(json[key].toString(), 500); };
    const auto number = [&json](QStringView key) {
        return json[key].isDouble() ? std::optional(json[key].toDouble()) : std::nullopt;
    };
    DeviceDiagnosis* device = diagnosis.deviceWith(text(u"uuid"));
    const QString event = text(u"event");
    if (!device)
        return;
    if (event == u"test") {
        device->activity = titleOf(text(u"test"));
    } else if (event == u"result") {
        static const QRegularExpression degrees(uR"((\d) C\b)"_s);
        device->set({titleOf(text(u"test")), fromName<Grade>(text(u"verdict")).value_or(Grade::NotTested),
                     text(u"text").replace(degrees, u"\\1 °C"_s)});
        device->activity.clear();
    } else if (event == u"figure" && number(u"value")) {
        device->figures.push_back({text(u"name"), *number(u"value"), number(u"peak")});
    } else if (const DeviceDiagnosis* to = diagnosis.deviceWith(text(u"to")); event == u"peer" && to) {
        device->peers.push_back({to->index, number(u"value"), number(u"peak"), text(u"way"),
                                 fromName<Grade>(text(u"verdict")).value_or(Grade::NotTested), text(u"text")});
    } else if (event == u"sample" && number(u"temperature_c")) {
        device->samples.push_back(
            {now, *number(u"temperature_c"), number(u"power_w"), number(u"clock_mhz"),
             number(u"throttle_reasons").transform([](double bits) { return throttleIn(int(bits)); })});
        device->slowdownCelsius = number(u"slowdown_c");
        device->limitWatts = number(u"power_limit_w");
    }
}

void concludeProbe(const RemoteOutcome& outcome, NodeDiagnosis& diagnosis)
{
    const QString last = QString::fromUtf8(outcome.output.right(1000)).trimmed().section(u'\n', -1);
    const bool hasEnded = outcome.output.contains(R"({"event":"end"})");
    if (!hasEnded && !outcome.failure && !outcome.output.contains(R"({"event":)"))
        diagnosis.checks.push_back({checks::setup.toString(), Grade::SetupProblem,
                                    format::dotted({u"The probe did not start"_s, printable(last)})});
    else if (!hasEnded)
        diagnosis.checks.push_back(
            {checks::run.toString(), Grade::NotTested,
             u"Interrupted: "_s + (outcome.failure ? outcome.failure->message : u"the probe was ended"_s)});
    for (DeviceDiagnosis& device : diagnosis.devices) {
        for (const auto& [name, title] : std::span(probeTests).first(probeTests.size() - 1)) {
            if (hasEnded && device.isTaken && !device.check(title))
                device.set({title.toString(), Grade::NotTested, u"Not reached"_s});
        }
        if (device.isTaken && !device.check(checks::peers) && (!diagnosis.isWhole || diagnosis.devices.size() > 1))
            device.set(
                {checks::peers.toString(), Grade::NotTested, u"That takes two devices that pass the rest"_s, true});
    }
}

} // namespace rackglass
