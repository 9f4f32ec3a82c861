#pragma once

#include "models/fleet/incident_table.h"
#include "widgets/panels/live_table_model.h"

#include <QIcon>

namespace rackglass {

class IncidentModel : public ReplacedRowsModel
{
    Q_OBJECT

public:
    IncidentModel(const Clock& clock, QObject* parent);

    void setTable(IncidentTable table);
    const IncidentTable::Row& at(int row) const { return m_table.rows[size_t(row)]; }

    int columnCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : IncidentTable::columnCount;
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const Clock& m_clock;
    IncidentTable m_table;
};

} // namespace rackglass
