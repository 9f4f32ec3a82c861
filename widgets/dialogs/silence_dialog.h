#pragma once

#include "models/fleet/incident.h"

#include <QDialog>

class QComboBox;
class QLineEdit;

namespace rackglass {

/// Asks what to silence, these nodes or a group that they are all in, and for how long.
class SilenceDialog : public QDialog
{
    Q_OBJECT

public:
    SilenceDialog(const QStringList& nodes, const Snapshot& snapshot, QWidget* parent);

    IncidentAction action() const;

private:
    std::vector<std::vector<Scope>> m_choices;
    QComboBox* m_what;
    QComboBox* m_length;
    QLineEdit* m_reason;
};

} // namespace rackglass
