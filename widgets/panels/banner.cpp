#include "widgets/panels/banner.h"

#include "widgets/theme/controls.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace rackglass {

Banner::Banner(const Cluster& cluster, QWidget* parent)
    : QFrame(parent)
    , m_cluster(cluster)
    , m_text(wrappingLabel())
    , m_dismiss(pushButton(tr("Dismiss"), "flat"))
{
    setObjectName("banner");
    m_text->setObjectName("bannerText");
    m_text->setAlignment(Qt::AlignVCenter);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(16, 6, 16, 6);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_dismiss);
    connect(m_dismiss, &QPushButton::clicked, this, [this] {
        m_dismissed = m_cluster.status().gap;
        refresh();
    });
    connect(&cluster, &Cluster::changed, this, &Banner::refresh);
    hide();
}

void Banner::refresh()
{
    const WatchStatus status = m_cluster.status();
    QStringList lines = status.problems;
    const bool showsGap = status.gap && status.gap != m_dismissed;
    if (showsGap)
        lines.prepend(status.gapInWords(m_cluster.clock().now()));
    m_text->setText(lines.join(u'\n'));
    m_dismiss->setVisible(showsGap && status.gap->to);
    setRole(this, !status.problems.isEmpty() || (showsGap && !status.gap->to) ? "warning" : "");
    setVisible(!lines.isEmpty());
}

} // namespace rackglass
