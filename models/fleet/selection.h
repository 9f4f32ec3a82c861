#pragma once

#include "models/fleet/device.h"

#include <QHash>
#include <QObject>

#include <bitset>

namespace rackglass {

/// A cell, named so that it survives updates, filters and regrouping.
struct Place
{
    QString node;
    int slot = 0;

    bool operator==(const Place&) const = default;
};

/// The selected cells and the keyboard's cursor, shared by all views.
class Selection : public QObject
{
    Q_OBJECT

public:
    using SlotSet = std::bitset<maxDevicesPerNode>;
    using Cells = QHash<QString, SlotSet>;

    using QObject::QObject;

    const Cells& cells() const { return m_cells; }
    bool contains(const Place& place) const { return m_cells.value(place.node)[place.slot]; }
    const std::optional<Place>& cursor() const { return m_cursor; }
    /// Where a range begins.
    const std::optional<Place>& anchor() const { return m_anchor; }

    void select(const Place& place);
    void selectNode(const QString& node);
    void toggle(const Place& place);
    /// Replaces the selection and keeps the anchor.
    void setRange(Cells cells, const Place& cursor);
    void moveCursor(const Place& place);
    void clear();

Q_SIGNALS:
    void changed();

private:
    Cells m_cells;
    std::optional<Place> m_cursor;
    std::optional<Place> m_anchor;
};

} // namespace rackglass
