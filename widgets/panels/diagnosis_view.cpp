#include "widgets/panels/diagnosis_view.h"

#include "models/core/format.h"
#include "models/reports/diagnosis_details.h"
#include "models/reports/diagnosis_report.h"
#include "widgets/charts/device_chart.h"
#include "widgets/charts/peer_matrix.h"
#include "widgets/panels/report_view.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/splitters.h"

#include <QBoxLayout>

namespace rackglass {
namespace {

QWidget* column(QWidget* top, QWidget* bottom)
{
    auto* widget = new QWidget;
    auto* layout = new QVBoxLayout(widget);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    layout->addWidget(top, 1);
    layout->addWidget(bottom);
    return widget;
}

} // namespace

DiagnosisView::DiagnosisView(QWidget* list, QWidget* parent)
    : QWidget(parent)
    , m_chartRow(new QWidget)
    , m_report(new ReportView)
    , m_matrixCard(new QFrame)
    , m_matrix(new PeerMatrix)
{
    m_report->setAccessibleName(tr("The selected device's checks"));
    m_report->setMinimumWidth(300);
    auto* charts = new QHBoxLayout(m_chartRow);
    charts->setContentsMargins({});
    charts->setSpacing(10);
    for (DeviceChart*& chart : m_charts) {
        charts->addWidget(chart = new DeviceChart(DeviceChart::Size::Full), 1);
        connect(chart, &DeviceChart::cursorMoved, this, [this](std::optional<Time> time) {
            for (DeviceChart* each : m_charts)
                each->setCursorTime(time);
        });
    }
    m_charts.back()->setToolTip(tr("Upright lines mark when heat or the hardware held it down"));
    m_chartRow->setFixedHeight(210);
    setRole(m_matrixCard, "card");
    auto* card = new QVBoxLayout(m_matrixCard);
    card->setContentsMargins(14, 10, 10, 8);
    card->setSpacing(0);
    card->addWidget(plainLabel(tr("GB/s from row to column"), "heading"));
    card->addWidget(m_matrix);

    auto* split = new QSplitter;
    split->addWidget(column(list, m_chartRow));
    split->addWidget(column(m_report, m_matrixCard));
    split->setStretchFactor(0, 1);
    divide(split, "diagnosis", {1, 570});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(split);
}

void DiagnosisView::present(const NodeDiagnosis& diagnosis, std::optional<int> index)
{
    const auto found = std::ranges::find(diagnosis.devices, index, &DeviceDiagnosis::index);
    const DeviceDiagnosis* device = found == diagnosis.devices.end() ? nullptr : &*found;
    const QString title = device ? tr("%1 #%2").arg(diagnosis.node, QString::number(device->index)) : diagnosis.node;
    m_report->addFacts(title, checksOf(diagnosis, device));
    if (device) {
        m_report->addFacts(tr("Figures"), figuresOf(*device));
        std::vector<Details::Fact> facts{{tr("Model"), device->model},
                                         {tr("UUID"), device->uuid},
                                         {tr("PCI address"), device->pciAddress},
                                         {tr("Driver"), diagnosis.driver},
                                         {tr("Tested with"), device->isTaken ? inWords(diagnosis.tool) : QString()}};
        std::erase_if(facts, [](const Details::Fact& fact) { return fact.value.isEmpty(); });
        m_report->addFacts(tr("The device"), facts);
    }
    m_report->finish();

    const std::vector<Plot> plots = device ? plotsOf(diagnosis, *device) : std::vector<Plot>();
    m_chartRow->setVisible(!plots.empty());
    for (size_t i = 0; i < plots.size(); ++i)
        m_charts.at(i)->setPlot(plots[i],
                                plots[i].channel == Channel::CoreClock ? throttlingOf(*device) : std::vector<Event>());
    m_matrixCard->setVisible(
        std::ranges::any_of(diagnosis.devices, [](const DeviceDiagnosis& each) { return !each.peers.empty(); }));
    m_matrix->present(diagnosis);
}

} // namespace rackglass
