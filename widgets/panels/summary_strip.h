#pragma once

#include "models/fleet/fleet_view.h"

#include <QWidget>

namespace rackglass {

/// The headline figures of what the map shows.
class SummaryStrip : public QWidget
{
    Q_OBJECT

public:
    explicit SummaryStrip(QWidget* parent = nullptr);
    void setView(const FleetView& view);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Figure
    {
        QString value;
        QString caption;
        /// Its part of the width, which is fixed so that figures do not jump about as they change.
        double share = 0;
        Health health = Health::Ok;

        bool operator==(const Figure&) const = default;
    };

    std::vector<Figure> m_figures;
};

} // namespace rackglass
