#include "widgets/panels/view_bar.h"

#include "models/core/text.h"
#include "widgets/heatmap/legend.h"
#include "widgets/theme/controls.h"

#include <QButtonGroup>
#include <QHBoxLayout>
#include <QMenu>
#include <QShortcut>

namespace rackglass {

ViewBar::ViewBar(LiveView& live, QWidget* parent)
    : QWidget(parent)
    , m_live(live)
    , m_group(pushButton({}))
    , m_legend(new ScaleLegend)
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    const auto addChoice = [this, layout](QButtonGroup* group, const QString& text, const QKeySequence& key) {
        QPushButton* button = pushButton(text);
        button->setCheckable(true);
        button->setChecked(group->buttons().isEmpty());
        button->setToolTip(tr("Key: %1").arg(key.toString()));
        // Not the button's own shortcut, which clicks only after an animation.
        new QShortcut(key, this, button, &QPushButton::click);
        group->addButton(button, int(group->buttons().size()));
        layout->addWidget(button);
    };

    auto* layers = new QButtonGroup(this);
    for (const Layer layer : allLayers)
        addChoice(layers, titleOf(layer), Qt::Key_1 + int(layer));
    connect(layers, &QButtonGroup::idClicked, this, [this](int id) { m_live.setLayer(Layer(id)); });

    auto* menu = new QMenu(this);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillGroupMenu(*menu); });
    m_group->setMenu(menu);
    m_group->setToolTip(tr("Key: G"));
    new QShortcut(Qt::Key_G, this, m_group, &QPushButton::showMenu);
    layout->addSpacing(10);
    layout->addWidget(m_group);
    layout->addSpacing(10);

    auto* modes = new QButtonGroup(this);
    addChoice(modes, tr("Map"), Qt::Key_M);
    addChoice(modes, tr("Table"), Qt::Key_T);
    addChoice(modes, tr("Timeline"), Qt::Key_H);
    connect(modes, &QButtonGroup::idClicked, this, [this](int id) {
        m_legend->setVisible(ViewMode(id) != ViewMode::Table);
        Q_EMIT modeChosen(ViewMode(id));
    });

    layout->addSpacing(10);
    layout->addStretch();
    layout->addWidget(m_legend);
    setFixedHeight(m_legend->sizeHint().height());
    connect(&live, &LiveView::changed, this, &ViewBar::refresh);
    refresh();
}

void ViewBar::refresh()
{
    const FleetView& view = *m_live.view();
    m_group->setText(tr("Group: %1 ▾").arg(withLiteralAmpersands(printable(view.grouping.title(), 14))));
    m_legend->setView(view);
}

void ViewBar::fillGroupMenu(QMenu& menu)
{
    menu.clear();
    const FleetView& view = *m_live.view();
    for (const Grouping& grouping : Grouping::choicesFor(*view.snapshot)) {
        const QString example =
            view.snapshot->nodes.empty() ? QString() : grouping.groupOf(*view.snapshot->nodes.front());
        const QString text =
            example.isEmpty() ? grouping.title() : u"%1\t%2, …"_s.arg(grouping.title(), printable(example, 24));
        QAction* action =
            menu.addAction(withLiteralAmpersands(text), this, [this, grouping] { m_live.setGrouping(grouping); });
        action->setCheckable(true);
        action->setChecked(grouping == view.grouping);
    }
}

} // namespace rackglass
