#include "widgets/panels/filter_box.h"

#include "widgets/theme/controls.h"

#include <QHBoxLayout>
#include <QLineEdit>

namespace rackglass {

FilterBox::FilterBox(LiveView& live, QWidget* parent)
    : QWidget(parent)
    , m_live(live)
    , m_edit(new QLineEdit)
    , m_error(plainLabel({}, "value"))
{
    m_edit->setObjectName("filter");
    m_edit->setAccessibleName(tr("Filter"));
    m_edit->setPlaceholderText(tr("/  Filter:  rack=r03  temp>80  model~H100  gpu[010-020]"));
    m_edit->setClearButtonEnabled(true);
    m_edit->setFixedWidth(420);
    m_error->setObjectName("filterError");
    m_error->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_error->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_error, 1);
    layout->addWidget(m_edit);

    connect(m_edit, &QLineEdit::textChanged, this, &FilterBox::apply);
    connect(m_edit, &QLineEdit::returnPressed, this, &FilterBox::finished);
    connect(&live, &LiveView::changed, this, &FilterBox::showError);
}

void FilterBox::setText(const QString& text)
{
    m_edit->setText(text);
}

QString FilterBox::text() const
{
    return m_edit->text();
}

void FilterBox::startEditing()
{
    m_edit->setFocus(Qt::ShortcutFocusReason);
    m_edit->selectAll();
}

void FilterBox::apply(const QString& text)
{
    const auto filter = Filter::parse(text);
    m_syntaxError = filter ? QString() : filter.error();
    // While the last term is half typed, the others apply.
    if (const auto usable = filter ? filter : Filter::parse(text.section(u' ', 0, -2, QString::SectionSkipEmpty)))
        m_live.setFilter(*usable);
    showError();
}

void FilterBox::showError()
{
    const QString error = m_syntaxError.isEmpty() ? m_live.view()->filterError : m_syntaxError;
    m_error->setText(error);
    setRole(m_edit, error.isEmpty() ? "" : "invalid");
}

} // namespace rackglass
