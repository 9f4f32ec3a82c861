#include "widgets/panels/summary_strip.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "widgets/theme/theme.h"

#include <QPainter>

namespace rackglass {

SummaryStrip::SummaryStrip(QWidget* parent)
    : QWidget(parent)
{
    setFixedHeight(52);
    setAccessibleName(tr("Summary"));
}

void SummaryStrip::setView(const FleetView& view)
{
    const Summary& summary = view.summary;
    const QString none = u"–"_s;
    const auto faults = [&](Severity severity, const QString& caption) {
        const int shown = summary.count(severity);
        const int hidden = view.total.count(severity) - shown;
        // While nothing is being heard, 0 would be an all-clear.
        const bool isKnown = shown > 0 || view.total.reporting > 0;
        const QString value = hidden > 0 ? tr("%1 of %2").arg(format::number(shown), format::number(shown + hidden))
                                         : format::number(shown);
        return Figure{isKnown ? value : none, caption, 0.125, shown + hidden > 0 ? healthWith(severity) : Health::Ok};
    };
    QString reporting = view.isFiltered ? tr("filtered devices reporting") : tr("devices reporting");
    if (summary.nodesUnread > 0)
        reporting = tr("devices reporting · %1 unread").arg(format::count(summary.nodesUnread, u"node"));
    const auto power = summary.power();
    const auto utilization = summary.utilization();
    const auto& hottest = summary.hottest;

    std::vector<Figure> figures{
        {u"%1 / %2"_s.arg(format::number(summary.reporting), format::number(summary.devices)), reporting, 0.25},
        faults(Severity::Critical, tr("critical")),
        faults(Severity::Warning, summary.count(Severity::Warning) == 1 ? tr("warning") : tr("warnings")),
        {hottest ? format::celsius(hottest->temperature) : none,
         hottest ? tr("hottest · %1").arg(hottest->node->placeName(hottest->slot)) : tr("hottest"), 0.18},
        {power ? format::watts(*power) : none,
         power && summary.powerReadings < summary.reporting
             ? tr("power of %1").arg(format::count(summary.powerReadings, u"device"))
             : tr("device power"),
         0.16},
        {utilization ? format::percent(*utilization) : none,
         utilization ? tr("utilisation · %1 idle").arg(format::number(summary.idle)) : tr("utilisation"), 0.16},
    };
    if (figures == m_figures)
        return;
    m_figures = std::move(figures);
    QStringList spoken;
    for (const Figure& figure : m_figures)
        spoken << figure.value + u' ' + figure.caption;
    setAccessibleDescription(spoken.join(u", "));
    update();
}

void SummaryStrip::paintEvent(QPaintEvent* /*event*/)
{
    const Theme& theme = Theme::current();
    const auto roomFor = [this](const Figure& figure) { return int(figure.share * width()) - 14; };
    int size = 26;
    for (const Figure& figure : m_figures) {
        while (size > 12 && QFontMetrics(fontOfSize(size, true)).horizontalAdvance(figure.value) > roomFor(figure))
            --size;
    }

    QPainter painter(this);
    int x = 0;
    for (const Figure& figure : m_figures) {
        painter.setFont(fontOfSize(size, true));
        painter.setPen(theme.textFor(figure.health));
        painter.drawText(x, 27, figure.value);
        painter.setFont(fontOfSize(12));
        painter.setPen(theme.muted);
        painter.drawText(x, 46, painter.fontMetrics().elidedText(figure.caption, Qt::ElideMiddle, roomFor(figure)));
        x += int(figure.share * width());
    }
}

} // namespace rackglass
