#include "widgets/pages/fleet_picture.h"

#include "models/core/text.h"
#include "widgets/heatmap/heatmap_canvas.h"
#include "widgets/heatmap/legend.h"
#include "widgets/panels/summary_strip.h"
#include "widgets/panels/top_bar.h"
#include "widgets/theme/controls.h"

#include <QBoxLayout>
#include <QDateTime>

namespace rackglass {

QImage pictureOf(const ViewPointer& view, const ClusterConfig& cluster, const QString& filter, QSize size)
{
    Selection nothing;
    QWidget page;
    auto* summary = new SummaryStrip;
    auto* scale = new ScaleLegend;
    auto* map = new HeatmapCanvas(nothing);
    summary->setView(*view);
    scale->setView(*view);
    map->setView(view);

    const auto taken = QDateTime::fromMSecsSinceEpoch(view->snapshot->time.time_since_epoch().count());
    const QString subject = filter.isEmpty() ? titleOf(view->layer) : titleOf(view->layer) + u" · "_s + filter;
    QLabel* caption = plainLabel(subject + taken.toString(u" · yyyy-MM-dd HH:mm:ss t"));
    caption->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    auto* legends = new QHBoxLayout;
    legends->addWidget(new MarkLegend, 1);
    legends->addWidget(scale);
    auto* body = new QVBoxLayout;
    body->setContentsMargins(16, 12, 16, 8);
    body->setSpacing(10);
    body->addWidget(summary);
    body->addWidget(map, 1);
    body->addLayout(legends);
    auto* layout = new QVBoxLayout(&page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new TopBar(cluster.title(), cluster.isSimulated, nullptr, caption));
    layout->addLayout(body);

    page.setAttribute(Qt::WA_DontShowOnScreen);
    page.setFixedSize(size);
    page.show();
    return page.grab().toImage();
}

} // namespace rackglass
