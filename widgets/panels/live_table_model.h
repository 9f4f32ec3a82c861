#pragma once

#include "models/fleet/fleet_view.h"

#include <QAbstractTableModel>

namespace rackglass {

/// Rows taken from a view that is replaced several times a second. It never resets, which would lose the scroll
/// position: rows come and go at the end, and the rest change in place.
class LiveTableModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setView(ViewPointer view);
    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }

    /// Only while there are rows.
    const FleetView& view() const { return *m_view; }

protected:
    virtual int rowsIn(const FleetView& view) const = 0;

private:
    ViewPointer m_view;
    int m_rows = 0;
};

} // namespace rackglass
