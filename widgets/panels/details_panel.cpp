#include "widgets/panels/details_panel.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "widgets/charts/device_chart.h"
#include "widgets/theme/controls.h"

#include <QGridLayout>

namespace rackglass {

class DetailsPanel::FactGrid : public QWidget
{
public:
    FactGrid()
        : m_grid(new QGridLayout(this))
    {
        m_grid->setContentsMargins(0, 6, 0, 0);
        m_grid->setVerticalSpacing(5);
        m_grid->setColumnMinimumWidth(0, 92);
        m_grid->setColumnStretch(1, 1);
    }

    /// `roles` give the look of the first labels.
    void setFacts(const std::vector<Details::Fact>& facts, const std::vector<const char*>& roles = {})
    {
        while (m_rows.size() < facts.size()) {
            const int row = int(m_rows.size());
            const auto& [label, value] = m_rows.emplace_back(plainLabel({}, "muted"), wrappingLabel({}, "value"));
            m_grid->addWidget(label, row, 0, Qt::AlignTop);
            m_grid->addWidget(value, row, 1);
        }
        for (size_t i = 0; i < m_rows.size(); ++i) {
            const auto& [label, value] = m_rows[i];
            if (i < facts.size()) {
                label->setText(facts[i].label);
                value->setText(facts[i].value);
                setRole(label, i < roles.size() ? roles[i] : "muted");
            }
            label->setVisible(i < facts.size());
            value->setVisible(i < facts.size());
        }
        setVisible(!facts.empty());
    }

private:
    QGridLayout* m_grid;
    std::vector<std::pair<QLabel*, QLabel*>> m_rows;
};

DetailsPanel::DetailsPanel(const History& history, QWidget* parent)
    : QScrollArea(parent)
    , m_history(history)
    , m_title(wrappingLabel({}, "heading"))
    , m_subtitle(wrappingLabel({}, "muted"))
    , m_faults(new FactGrid)
    , m_readings(new FactGrid)
    , m_background(new FactGrid)
    , m_chartArea(new QWidget)
    , m_chartCaption(plainLabel({}, "muted"))
{
    setAccessibleName(tr("Details of the selection"));
    setRole(this, "card");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_title->setObjectName("detailsTitle");

    auto* charts = new QGridLayout(m_chartArea);
    charts->setContentsMargins(0, 10, 0, 0);
    charts->setVerticalSpacing(2);
    charts->addWidget(m_chartCaption, 2, 0, 1, 2, Qt::AlignRight);

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(14, 12, 12, 12);
    layout->setSpacing(2);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_title, m_subtitle, m_faults, m_chartArea, m_readings, m_background})
        layout->addWidget(part);
    layout->addStretch();
    setWidget(content);
    setRole(content, "clear");
    setRole(viewport(), "clear");
}

void DetailsPanel::present(const Details& details, const FleetView& view, Time now)
{
    m_title->setText(details.title);
    m_subtitle->setText(details.subtitle);
    m_subtitle->setVisible(!details.subtitle.isEmpty());

    std::vector<Details::Fact> faults;
    std::vector<const char*> roles;
    for (const Fault& fault : details.faults) {
        faults.push_back(
            {nameOf(fault.severity) + u'\n' + ageOf(fault, now), fault.summary + u"\n→ "_s + fault.action});
        roles.push_back(fault.severity == Severity::Notice ? "muted" : Names<Severity>::values[size_t(fault.severity)]);
    }
    m_faults->setFacts(faults, roles);
    m_readings->setFacts(details.readings);
    m_background->setFacts(details.background);
    m_chartArea->setVisible(details.device.has_value());
    if (details.device)
        plot(*details.device, view, now);
}

void DetailsPanel::plot(const Place& place, const FleetView& view, Time now)
{
    // Made on first use, which keeps QtCharts out of the start-up time.
    if (m_charts.empty()) {
        for (const Layer layer : {Layer::Temperature, Layer::Power, Layer::Utilization, Layer::Memory}) {
            const int number = int(m_charts.size());
            static_cast<QGridLayout*>(m_chartArea->layout())
                ->addWidget(m_charts.emplace_back(new DeviceChart(layer)), number / 2, number % 2);
        }
    }

    std::vector<std::vector<History::Run>> runs;
    Duration longest{};
    for (const DeviceChart* chart : m_charts) {
        if (const auto& each = runs.emplace_back(m_history.runs(place, chart->layer())); !each.empty())
            longest = std::max(longest, now - each.front().front().time);
    }
    const Duration span = longest <= 1min ? 1min : longest <= 5min ? 5min : 15min;
    m_chartCaption->setText(tr("last %1 · dashes mark the limit").arg(format::age(span)));

    const Limits& limits = view.snapshot->find(place.node)->deviceAt(place.slot)->limits;
    for (size_t i = 0; i < m_charts.size(); ++i) {
        const Layer layer = m_charts[i]->layer();
        const auto limit = layer == Layer::Temperature ? limits.operating
                           : layer == Layer::Power     ? limits.power
                                                       : std::nullopt;
        m_charts[i]->plot(runs[i], scaleOf(layer, limits.power.value_or(0)), limit, span, now);
    }
}

} // namespace rackglass
