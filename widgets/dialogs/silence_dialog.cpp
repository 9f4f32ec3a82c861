#include "widgets/dialogs/silence_dialog.h"

#include "models/core/format.h"
#include "widgets/dialogs/dialog_parts.h"
#include "widgets/theme/controls.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace rackglass {

SilenceDialog::SilenceDialog(const QStringList& nodes, const Snapshot& snapshot, QWidget* parent)
    : QDialog(parent)
    , m_choices(1)
    , m_what(new QComboBox)
    , m_length(new QComboBox)
    , m_reason(new QLineEdit)
{
    std::optional<Labels> shared;
    for (const QString& name : nodes) {
        m_choices.front().push_back({u"node"_s, name});
        const Node* node = snapshot.find(name);
        const Labels labels = node ? node->labels : Labels();
        shared = commonTo(shared.value_or(labels), labels);
    }
    m_what->addItem(format::someOf(nodes, 2));
    for (const Labels labels = shared.value_or(Labels()); const auto [key, value] : labels.asKeyValueRange()) {
        m_choices.push_back({{key, value}});
        m_what->addItem(tr("Every node with %1").arg(m_choices.back().front().toText()));
    }
    for (const Duration length : std::initializer_list<Duration>{1h, 4h, 12h, 24h, 3 * 24h, 7 * 24h, 30 * 24h})
        m_length->addItem(format::age(length), qint64(length.count()));
    m_reason->setPlaceholderText(tr("Optional"));
    m_reason->setMaxLength(200);

    auto* form = new QFormLayout;
    form->addRow(tr("What"), m_what);
    form->addRow(tr("For"), m_length);
    form->addRow(tr("Why"), m_reason);
    layOutDialog(this, tr("Silence"),
                 tr("Its faults are still recorded, but count as notices and send no alert. What is still wrong when "
                    "the silence ends is sent then."),
                 form, tr("Silence"));
}

IncidentAction SilenceDialog::action() const
{
    return {.type = IncidentAction::Type::Silence,
            .text = m_reason->text(),
            .scopes = m_choices[size_t(m_what->currentIndex())],
            .length = Duration(m_length->currentData().toLongLong())};
}

} // namespace rackglass
