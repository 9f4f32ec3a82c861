#include "widgets/panels/incident_model.h"

#include "models/core/text.h"
#include "widgets/theme/marks.h"
#include "widgets/theme/theme.h"

#include <QGuiApplication>
#include <QPainter>

namespace rackglass {

namespace {

QPixmap badgePicture(Health health)
{
    const double ratio = qApp->devicePixelRatio();
    QPixmap picture(QSize(14, 14) * ratio);
    picture.setDevicePixelRatio(ratio);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    marks::drawBadge(painter, {0, 0, 14, 14}, health, Theme::current());
    return picture;
}

} // namespace

IncidentModel::IncidentModel(const Clock& clock, QObject* parent)
    : ReplacedRowsModel(parent)
    , m_clock(clock)
{
}

void IncidentModel::setTable(IncidentTable table)
{
    replaceRows(int(table.rows.size()), [&] { m_table = std::move(table); });
}

QVariant IncidentModel::data(const QModelIndex& index, int role) const
{
    using Column = IncidentTable::Column;
    const IncidentTable::Row& row = at(index.row());
    const auto column = Column(index.column());
    const bool isQuiet = row.incident->handling() >= Handling::Silenced;
    if (role == Qt::DisplayRole)
        return IncidentTable::text(row, column, m_clock.now());
    if (role == Qt::ToolTipRole && (column == Column::Summary || column == Column::Place))
        return u"<p>%1</p>"_s.arg(IncidentTable::text(row, column, m_clock.now()).toHtmlEscaped());
    if (role == Qt::DecorationRole && column == Column::Severity)
        return badgePicture(isQuiet ? Health::Notice : healthWith(row.incident->severity()));
    if (role == Qt::ForegroundRole && isQuiet)
        return Theme::current().muted;
    return {};
}

QVariant IncidentModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    return orientation == Qt::Horizontal && role == Qt::DisplayRole
               ? IncidentTable::heading(IncidentTable::Column(section))
               : QVariant();
}

} // namespace rackglass
