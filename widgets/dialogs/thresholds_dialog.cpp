#include "widgets/dialogs/thresholds_dialog.h"

#include "widgets/dialogs/dialog_parts.h"
#include "widgets/theme/controls.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <QtConcurrentRun>

namespace rackglass {

ThresholdsDialog::ThresholdsDialog(Thresholds thresholds, QString path, const Snapshot& snapshot, QWidget* parent)
    : QDialog(parent)
    , m_thresholds(std::move(thresholds))
    , m_path(std::move(path))
    , m_rules(new QListWidget)
    , m_remove(pushButton(tr("Remove")))
{
    if (m_thresholds.rules.empty())
        m_thresholds.rules.emplace_back();
    for (const Thresholds::Rule& rule : m_thresholds.rules)
        m_rules->addItem(rule.scope.toText());
    auto* body = new QHBoxLayout;
    body->setSpacing(18);
    body->addLayout(makeRuleList(snapshot), 1);
    body->addLayout(makeForm());
    layOutDialog(
        this, tr("Thresholds"),
        tr("For this cluster. Where two rules set the same threshold for a device, the lower in the list wins."), body,
        tr("Save"));
    connect(m_rules, &QListWidget::currentRowChanged, this, &ThresholdsDialog::showRule);
    m_rules->setCurrentRow(0);
}

QLayout* ThresholdsDialog::makeRuleList(const Snapshot& snapshot)
{
    auto* menu = new QMenu(this);
    std::map<QString, QMenu*> submenus;
    for (const Scope& scope : scopesIn(snapshot)) {
        QMenu*& submenu = submenus[scope.key];
        submenu = submenu ? submenu : menu->addMenu(withLiteralAmpersands(scope.key));
        submenu->addAction(withLiteralAmpersands(scope.value), this, [this, scope] { addRule(scope); });
    }
    menu->addAction(tr("Everything"), this, [this] { addRule({}); });
    QPushButton* add = pushButton(tr("Add a rule for ▾"));
    add->setMenu(menu);
    connect(m_remove, &QPushButton::clicked, this, [this] {
        const int row = m_rules->currentRow();
        m_rules->setCurrentRow(-1);
        m_thresholds.rules.erase(m_thresholds.rules.begin() + row);
        delete m_rules->takeItem(row);
        m_rules->setCurrentRow(std::min(row, m_rules->count() - 1));
    });
    m_rules->setAccessibleName(tr("Rules"));
    m_rules->setMinimumWidth(260);

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(add);
    buttons->addWidget(m_remove);
    auto* layout = new QVBoxLayout;
    layout->addWidget(m_rules, 1);
    layout->addLayout(buttons);
    return layout;
}

QLayout* ThresholdsDialog::makeForm()
{
    auto* form = new QFormLayout;
    form->setVerticalSpacing(6);
    for (size_t i = 0; i < thresholdCount; ++i) {
        const ThresholdSpec& spec = specOf(Threshold(i));
        QLineEdit* box = m_boxes.emplace_back(new QLineEdit);
        box->setObjectName(nameOf(Threshold(i)));
        box->setValidator(new QRegularExpressionValidator(QRegularExpression(u"[0-9]{0,9}"_s), box));
        box->setPlaceholderText(spec.usual ? QString::number(*spec.usual) : spec.whence.toString());
        box->setToolTip(tr("From %1 to %2. Leave it empty for the default").arg(spec.lowest).arg(spec.highest));
        box->setFixedWidth(150);
        connect(box, &QLineEdit::textChanged, this, [this, i](const QString& text) {
            if (const int row = m_rules->currentRow(); row >= 0)
                m_thresholds.rules[size_t(row)].values.given[i] =
                    text.isEmpty() ? std::nullopt : std::optional(text.toInt());
        });
        form->addRow(spec.unit.isEmpty() ? spec.title.toString() : u"%1 (%2)"_s.arg(spec.title, spec.unit), box);
    }
    return form;
}

void ThresholdsDialog::addRule(const Scope& scope)
{
    const auto known = std::ranges::find(m_thresholds.rules, scope, &Thresholds::Rule::scope);
    const int row = int(known - m_thresholds.rules.begin());
    if (known == m_thresholds.rules.end()) {
        m_thresholds.rules.push_back({scope});
        m_rules->addItem(scope.toText());
    }
    m_rules->setCurrentRow(row);
}

void ThresholdsDialog::showRule(int row)
{
    m_remove->setEnabled(row >= 0);
    for (size_t i = 0; i < thresholdCount; ++i) {
        m_boxes[i]->setEnabled(row >= 0);
        const auto value = row >= 0 ? m_thresholds.rules[size_t(row)].values.given[i] : std::nullopt;
        m_boxes[i]->setText(value ? QString::number(*value) : QString());
    }
}

void ThresholdsDialog::accept()
{
    closeIfSaved(this, QtConcurrent::run([thresholds = m_thresholds, path = m_path] { return thresholds.save(path); }));
}

} // namespace rackglass
