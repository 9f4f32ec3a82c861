#include "models/fleet/selection.h"

namespace rackglass {

void Selection::select(const Place& place)
{
    m_anchor = place;
    setRange({{place.node, SlotSet().set(place.slot)}}, place);
}

void Selection::selectNode(const QString& node)
{
    m_anchor = Place{node, 0};
    setRange({{node, SlotSet().set()}}, *m_anchor);
}

void Selection::toggle(const Place& place)
{
    if (m_cells[place.node].flip(place.slot).none())
        m_cells.remove(place.node);
    m_anchor = place;
    moveCursor(place);
}

void Selection::setRange(Cells cells, const Place& cursor)
{
    m_cells = std::move(cells);
    moveCursor(cursor);
}

void Selection::moveCursor(const Place& place)
{
    m_cursor = place;
    if (!m_anchor)
        m_anchor = place;
    Q_EMIT changed();
}

void Selection::clear()
{
    m_cells.clear();
    m_cursor.reset();
    m_anchor.reset();
    Q_EMIT changed();
}

} // namespace rackglass
