#pragma once

#include "models/fleet/fleet_view.h"

#include <QAbstractTableModel>

namespace rackglass {

/// Rows that are all replaced several times a second. It never resets, which would lose the scroll position: rows come
/// and go at the end, and the rest change in place.
class ReplacedRowsModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }

protected:
    void replaceRows(int rows, const std::function<void()>& swapData);

private:
    int m_rows = 0;
};

/// Such rows, taken from a view.
class LiveTableModel : public ReplacedRowsModel
{
    Q_OBJECT

public:
    using ReplacedRowsModel::ReplacedRowsModel;

    void setView(ViewPointer view)
    {
        replaceRows(rowsIn(*view), [&] { m_view = std::move(view); });
    }
    /// Only while there are rows.
    const FleetView& view() const { return *m_view; }

protected:
    virtual int rowsIn(const FleetView& view) const = 0;

private:
    ViewPointer m_view;
};

} // namespace rackglass
