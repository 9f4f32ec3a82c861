#include "widgets/theme/controls.h"

#include "models/core/text.h"

#include <QHeaderView>
#include <QPlainTextEdit>
#include <QStyle>
#include <QTableView>

namespace rackglass {

QLabel* plainLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", QString::fromUtf8(role));
    return label;
}

QLabel* wrappingLabel(const QString& text, const char* role)
{
    QLabel* label = plainLabel(text, role);
    label->setWordWrap(true);
    label->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* emptyState(const QString& text)
{
    QLabel* label = wrappingLabel(text, "empty");
    label->setAlignment(Qt::AlignCenter);
    return label;
}

QPushButton* pushButton(const QString& text, const char* role)
{
    auto* button = new QPushButton(text);
    button->setProperty("role", QString::fromUtf8(role));
    // A click leaves the arrow keys with the map.
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QPlainTextEdit* codeView()
{
    auto* view = new QPlainTextEdit;
    QFont font(u"monospace"_s);
    font.setPixelSize(12);
    view->setFont(font);
    view->setReadOnly(true);
    view->setTabChangesFocus(true);
    view->setLineWrapMode(QPlainTextEdit::NoWrap);
    return view;
}

void makeRowList(QTableView* table)
{
    setRole(table, "rows");
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(27);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
}

void setRole(QWidget* widget, const char* role)
{
    if (widget->property("role") == QString::fromUtf8(role))
        return;
    widget->setProperty("role", QString::fromUtf8(role));
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

const char* headingRole(Health health)
{
    return health == Health::Critical ? "criticalHeading" : health == Health::Warning ? "warningHeading" : "heading";
}

QString withLiteralAmpersands(QString text)
{
    return text.replace(u'&', u"&&"_s);
}

} // namespace rackglass
