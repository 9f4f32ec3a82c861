#include "widgets/panels/details_panel.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "widgets/charts/device_chart.h"
#include "widgets/theme/controls.h"

#include <QGridLayout>
#include <QRegularExpression>

namespace rackglass {

class DetailsPanel::FactGrid : public QWidget
{
public:
    FactGrid()
        : m_layout(new QVBoxLayout(this))
    {
        m_layout->setContentsMargins(0, 6, 0, 0);
        m_layout->setSpacing(5);
    }

    /// Facts with `roles`, which give the look of their labels, take the whole width.
    void setFacts(const std::vector<Details::Fact>& facts, const std::vector<const char*>& roles = {})
    {
        while (m_rows.size() < facts.size()) {
            const Row& row =
                m_rows.emplace_back(Row{new QHBoxLayout, plainLabel({}, "muted"), wrappingLabel({}, "value")});
            row.label->setMinimumWidth(100);
            row.layout->setSpacing(2);
            row.layout->addWidget(row.label, 0, Qt::AlignTop);
            row.layout->addWidget(row.value, 1);
            m_layout->addLayout(row.layout);
        }
        for (size_t i = 0; i < m_rows.size(); ++i) {
            const auto& [layout, label, value] = m_rows[i];
            if (i < facts.size()) {
                // So does a long word, such as a UUID, which cannot wrap.
                static const QRegularExpression longWord(uR"(\S{27})"_s);
                const bool isWide = i < roles.size() || facts[i].value.contains(longWord);
                if (const auto direction = isWide ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight;
                    direction != layout->direction())
                    layout->setDirection(direction);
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
    struct Row
    {
        QBoxLayout* layout;
        QLabel* label;
        QLabel* value;
    };

    QVBoxLayout* m_layout;
    std::vector<Row> m_rows;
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
    charts->setVerticalSpacing(6);
    charts->addWidget(m_chartCaption, 2, 0, 1, 2, Qt::AlignRight);

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(14, 12, 12, 12);
    layout->setSpacing(2);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_title, m_subtitle, m_faults, m_readings, m_chartArea, m_background})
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
            {nameOf(fault.severity) + u" · "_s + ageOf(fault, now), fault.summary + u"\n→ "_s + fault.action});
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
    constexpr std::array spans{1min, 2min, 5min, 10min, 15min};
    const Duration span = *std::lower_bound(spans.begin(), spans.end() - 1, longest);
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
