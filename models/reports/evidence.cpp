#include "models/reports/evidence.h"

#include "models/core/format.h"
#include "models/reports/diagnosis_report.h"
#include "models/reports/html.h"

namespace rackglass {

namespace {

using html::element;
using html::section;
using html::utcText;

QString svgOf(const Plot& plot, const std::vector<Event>& story)
{
    constexpr double left = 44, right = 470, top = 26, bottom = 176; // NOLINT(readability-isolate-declaration)
    const auto x = [&](Time time) {
        return QString::number(std::lerp(left, right, std::clamp(plot.span.fractionOf(time), 0.0, 1.0)), 'f', 1);
    };
    const auto y = [&](double value) {
        return QString::number(std::lerp(bottom, top, (value - plot.scale.low) / (plot.scale.high - plot.scale.low)),
                               'f', 1);
    };
    const auto level = [&](double value, QStringView style) {
        return u"<path d='M44 %1H470' %2/>"_s.arg(y(value), style);
    };

    QString svg = u"<svg viewBox='0 0 480 200' role='img'><text x='44' y='14' style='font-weight:bold'>%1</text>"_s.arg(
        format::dotted({plot.title(), plot.unit(), plot.limit ? u"limit "_s + plot.inWords(*plot.limit) : QString()})
            .toHtmlEscaped());
    for (int step = 0; step <= 4; ++step) {
        const double value = std::lerp(plot.scale.low, plot.scale.high, step / 4.0);
        svg += level(value, u"stroke='#e6e8ec'")
               + u"<text x='38' y='%1' dy='4' text-anchor='end'>%2</text>"_s.arg(y(value), format::number(value));
    }
    svg += u"<text x='44' y='194'>%1</text><text x='470' y='194' text-anchor='end'>%2</text>"_s.arg(
        utcText(plot.span.from), utcText(plot.span.to));
    for (const Plot::Run& run : plot.siblings) {
        QStringList outline;
        for (const Plot::Point& point : run) {
            outline.append(x(point.time) + u',' + y(point.high));
            outline.prepend(x(point.time) + u',' + y(point.low));
        }
        svg += u"<polygon points='%1' fill='#d5deea'/>"_s.arg(outline.join(u' '));
    }
    for (const Plot::Run& run : plot.runs) {
        QStringList line;
        for (const Plot::Point& point : run)
            line << x(point.time) + u',' + y(point.low) << x(point.time) + u',' + y(point.high);
        svg += u"<polyline points='%1' fill='none' stroke='#1667d0' stroke-linecap='round' stroke-linejoin='round'/>"_s
                   .arg(line.join(u' '));
    }
    if (plot.limit)
        svg += level(*plot.limit, u"stroke='#b87400' stroke-dasharray='4 3'");
    for (const Event& event : story) {
        if (event.isFault() && event.severity > Severity::Notice && plot.span.contains(event.time))
            svg += u"<path d='M%1 26V176' stroke='%2'/>"_s.arg(
                x(event.time), event.severity == Severity::Critical ? u"#d92b22"_s : u"#e09400"_s);
    }
    return svg + u"</svg>\n"_s;
}

QString chartsOf(const Dossier& dossier, const History& history, Time now)
{
    const Time onset = dossier.focus ? dossier.focus->lead().since : now;
    const Time end = std::min(onset + 15min, now);
    QString html;
    for (const auto& [title, span] :
         {std::pair{dossier.focus ? u"Around the fault"_s : u"The last hour"_s, TimeSpan{end - 1h, end}},
          {u"The day up to then"_s, {end - 24h, end}}}) {
        PlotRequest request = dossier.plotRequest(span, 240);
        request.channels = {Channel::Temperature, Channel::MemoryTemperature, Channel::Power,
                            Channel::Utilization, Channel::CoreClock,         Channel::PcieReplayRate};
        const auto plots = plotsOf(history, request);
        if (!plots)
            return html + element(u"h2", title) + element(u"p", u"The readings could not be read: "_s + plots.error());
        QString charts;
        for (const Plot& plot : *plots)
            charts += plot.runs.empty() ? QString() : svgOf(plot, dossier.story);
        html +=
            element(u"h2", title)
            + element(
                u"p",
                charts.isEmpty()
                    ? u"No readings were recorded."_s
                    : u"The line is this device, and the band the range of the others in its node. Upright lines are faults."_s)
            + charts;
    }
    if (const QString caveat = history.caveat(); !caveat.isEmpty())
        html += element(u"p", u"Readings may be missing. "_s + caveat);
    return html;
}

} // namespace

QByteArray evidenceOf(const Dossier& dossier, const Snapshot& snapshot, const QString& cluster, bool isSimulated,
                      Time now, std::span<const NodeDiagnosis> diagnoses)
{
    const QString charts =
        dossier.subject.slot && snapshot.history ? chartsOf(dossier, *snapshot.history, now) : QString();

    std::vector<QStringList> faults;
    for (const IncidentPointer& incident : dossier.record) {
        for (const Symptom& symptom : incident->symptoms) {
            const Fault& fault = symptom.fault;
            faults.push_back(
                {(fault.ageUnknown ? u"by "_s : QString()) + utcText(fault.since), incident->place(),
                 nameOf(fault.severity), fault.summary, format::count(fault.count, u"event"),
                 symptom.endedAt ? u"ended "_s + utcText(*symptom.endedAt) : nameOf(incident->handling())});
        }
    }
    std::vector<QStringList> story;
    story.reserve(dossier.story.size());
    for (const Event& event : dossier.story)
        story.push_back({utcText(event.time), event.text, event.detail});
    std::vector<QStringList> devices;
    const Node* node = snapshot.find(dossier.subject.node);
    for (const Device& device : devicesOf(node)) {
        const Card& card = *device.card;
        devices.push_back({u"#%1"_s.arg(device.index()), card.model,
                           format::dotted({card.uuid, card.serial, card.pciAddress}), nameOf(device.health)});
    }

    const Dossier::Verdict& verdict = dossier.verdict;
    const QString title = (isSimulated ? u"SIMULATED: "_s : QString()) + dossier.title;
    const QString onset =
        !dossier.focus ? QString()
                       : format::dotted({(dossier.focus->lead().ageUnknown ? u"Already so at "_s : u"First seen "_s)
                                             + utcText(dossier.focus->lead().since),
                                         timesInWords(snapshot.incidents->timesOf(*dossier.focus))});
    QString diagnostics;
    for (const NodeDiagnosis& diagnosis : diagnoses)
        diagnostics += diagnosisAsHtml(diagnosis, dossier.cardKey);
    const QString body =
        element(u"p", dossier.subtitle)
        + element(
            u"small",
            u"%1Saved by Rackglass %2 at %3. All times are UTC. Readings come from the node's exporters or the vendor's tool."_s
                .arg(cluster.isEmpty() ? cluster : u"Cluster %1. "_s.arg(cluster), QString::fromUtf8(RACKGLASS_VERSION),
                     utcText(now)))
        + u"<div class='verdict %1'>"_s.arg(nameOf(verdict.health)) + element(u"h3", verdict.headline)
        + element(u"p", onset) + element(u"p", verdict.also)
        + element(u"p", dossier.focus && dossier.focus->resolvedAt ? QString() : verdict.next) + u"</div>\n"_s
        + section(u"Faults on record"_s, faults) + section(u"As it was when this was saved"_s, dossier.identity)
        + section(u"Error counters"_s, dossier.counters) + diagnostics + charts + section(u"What happened"_s, story)
        + section(u"The node's devices"_s, devices);
    return html::page(title, body);
}

} // namespace rackglass
