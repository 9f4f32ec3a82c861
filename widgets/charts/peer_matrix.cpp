#include "widgets/charts/peer_matrix.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "widgets/heatmap/cell_colors.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QHeaderView>

namespace rackglass {

PeerMatrix::PeerMatrix(QWidget* parent)
    : QTableWidget(parent)
{
    setAccessibleName(tr("GB/s from the device of each row to that of each column"));
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    setTabKeyNavigation(false);
    setCornerButtonEnabled(false);
    setFont(fontOfSize(11));
    setRole(this, "matrix");
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setMinimumSectionSize(16);
        header->setSectionResizeMode(QHeaderView::Stretch);
        header->setDefaultAlignment(Qt::AlignCenter);
    }
}

void PeerMatrix::present(const NodeDiagnosis& diagnosis)
{
    const Theme& theme = Theme::current();
    QList<int> indices;
    QStringList names;
    double fastest = 1;
    for (const DeviceDiagnosis& device : diagnosis.devices) {
        indices << device.index;
        names << u"#%1"_s.arg(device.index);
        for (const PeerCopy& copy : device.peers)
            fastest = std::max({fastest, copy.gbps.value_or(0), copy.peak.value_or(0)});
    }
    clearContents();
    setRowCount(int(indices.size()));
    setColumnCount(int(indices.size()));
    setHorizontalHeaderLabels(names);
    setVerticalHeaderLabels(names);
    setFixedHeight(std::min(34 + (26 * rowCount()), 330));
    for (int row = 0; row < rowCount(); ++row) {
        for (const PeerCopy& copy : diagnosis.devices[size_t(row)].peers) {
            const bool isSound = copy.grade == Grade::Pass;
            const QColor fill =
                isSound ? QColor(theme.ramp.at(size_t(std::clamp(255 * copy.gbps.value_or(0) / fastest, 0.0, 255.0))))
                        : theme.fillFor(healthWith(copy.grade));
            auto* cell =
                new QTableWidgetItem(!copy.gbps ? u"✕"_s : (isSound ? QString() : u"▼"_s) + format::number(*copy.gbps));
            cell->setBackground(fill);
            cell->setForeground(QColor(inkOn(fill.rgb())));
            cell->setTextAlignment(Qt::AlignCenter);
            cell->setToolTip(isSound ? QString() : u"<p>%1</p>"_s.arg(copy.text.toHtmlEscaped()));
            setItem(row, int(indices.indexOf(copy.to)), cell);
        }
    }
}

} // namespace rackglass
