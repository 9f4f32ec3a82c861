#include "widgets/panels/access_form.h"

#include "widgets/theme/controls.h"

#include <QGridLayout>
#include <QLineEdit>

namespace rackglass {

AccessForm::AccessForm(QWidget* parent)
    : QWidget(parent)
{
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    for (const auto& [name, member] : {std::pair{tr("User"), &Access::user},
                                       {tr("Password file"), &Access::passwordFile},
                                       {tr("Bearer token file"), &Access::tokenFile},
                                       {tr("CA file"), &Access::caFile},
                                       {tr("Client certificate file"), &Access::certificateFile},
                                       {tr("Client key file"), &Access::keyFile}}) {
        const int number = int(m_fields.size());
        auto* edit = new QLineEdit;
        edit->setAccessibleName(name);
        grid->addWidget(plainLabel(name, "muted"), number / 2 * 2, number % 2);
        grid->addWidget(edit, (number / 2 * 2) + 1, number % 2);
        connect(edit, &QLineEdit::textChanged, this, &AccessForm::changed);
        m_fields.emplace_back(edit, member);
    }
}

Access AccessForm::access() const
{
    Access access;
    for (const auto& [edit, member] : m_fields)
        access.*member = edit->text().trimmed();
    return access;
}

void AccessForm::setAccess(const Access& access)
{
    for (const auto& [edit, member] : m_fields)
        edit->setText(access.*member);
}

} // namespace rackglass
