#pragma once

#include "models/fleet/fleet_view.h"
#include "models/fleet/selection.h"

#include <QTableView>

namespace rackglass {

class DeviceModel;

/// The fleet as a sortable table.
///
/// It shows the shared Selection and keeps none of its own: rows change places with every reading, and Qt's ranges of
/// rows cannot follow that at this size.
class DeviceTableView : public QTableView
{
    Q_OBJECT

public:
    explicit DeviceTableView(Selection& selection, QWidget* parent = nullptr);

    void setView(ViewPointer view);
    table::Order order() const;
    void revealCursor();

Q_SIGNALS:
    void orderChanged();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::optional<int> rowOf(const std::optional<Place>& place) const;
    void choose(int row, Qt::KeyboardModifiers modifiers);
    void selectRows(int from, int to, int cursor);
    void followCursor();

    Selection& m_selection;
    DeviceModel* m_model;
};

} // namespace rackglass
