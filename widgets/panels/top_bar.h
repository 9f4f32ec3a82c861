#pragma once

#include <QFrame>

class QMenu;

namespace rackglass {

/// The program's name, the cluster's with the main menu, and what the page adds at the right.
class TopBar : public QFrame
{
    Q_OBJECT

public:
    /// `menu` and `tools` may be null.
    TopBar(const QString& title, bool isSimulated, QMenu* menu, QWidget* tools, QWidget* parent = nullptr);
};

} // namespace rackglass
