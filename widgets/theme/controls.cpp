#include "widgets/theme/controls.h"

#include "models/core/text.h"

#include <QStyle>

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

QPushButton* pushButton(const QString& text, const char* role)
{
    auto* button = new QPushButton(text);
    button->setProperty("role", QString::fromUtf8(role));
    // A click leaves the arrow keys with the map.
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

void setRole(QWidget* widget, const char* role)
{
    if (widget->property("role") == QString::fromUtf8(role))
        return;
    widget->setProperty("role", QString::fromUtf8(role));
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QString withLiteralAmpersands(QString text)
{
    return text.replace(u'&', u"&&"_s);
}

} // namespace rackglass
