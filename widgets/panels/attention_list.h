#pragma once

#include "models/fleet/fleet_view.h"
#include "models/fleet/selection.h"

#include <QTableView>

namespace rackglass {

class FindingModel;

/// The faults, worst first, each with its next step. Choosing one selects its device.
class AttentionList : public QTableView
{
    Q_OBJECT

public:
    AttentionList(Selection& selection, const Clock& clock, QWidget* parent = nullptr);

    void setView(ViewPointer view);
    int contentHeight() const;
    /// Goes to the next fault (1) or the one before (-1), round and round.
    void step(int direction);

Q_SIGNALS:
    void chosen();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void focusInEvent(QFocusEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void choose(const QModelIndex& index);
    void follow(int row);
    void fitRows();

    Selection& m_selection;
    FindingModel* m_model;
    ViewPointer m_view;
    bool m_isFollowing = false;
};

} // namespace rackglass
