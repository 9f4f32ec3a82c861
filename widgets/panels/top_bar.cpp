#include "widgets/panels/top_bar.h"

#include "models/core/text.h"
#include "widgets/theme/controls.h"

#include <QHBoxLayout>
#include <QShortcut>

namespace rackglass {

TopBar::TopBar(const QString& title, bool isSimulated, QMenu* menu, QWidget* tools, QWidget* parent)
    : QFrame(parent)
{
    setRole(this, "bar");
    setFixedHeight(46);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(16, 0, 16, 0);
    layout->addWidget(plainLabel(u"Rackglass"_s, "brand"));
    if (menu) {
        QPushButton* button = pushButton(withLiteralAmpersands(title) + u" ▾"_s, "flat");
        button->setAccessibleName(tr("Main menu"));
        button->setMenu(menu);
        new QShortcut(Qt::Key_F10, this, button, &QPushButton::showMenu);
        layout->addWidget(button);
    } else {
        layout->addSpacing(8);
        layout->addWidget(plainLabel(title, "muted"));
    }
    if (isSimulated)
        layout->addWidget(plainLabel(tr("SIMULATED"), "badge"), 0, Qt::AlignVCenter);
    layout->addWidget(tools ? tools : new QWidget, 1);
}

} // namespace rackglass
