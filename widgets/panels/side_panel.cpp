#include "widgets/panels/side_panel.h"

#include "models/core/format.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/splitters.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QShortcut>

namespace rackglass {

namespace {

/// The list keeps this much free on its right.
constexpr int scrollBarWidth = 10;

} // namespace

SidePanel::SidePanel(const Cluster& cluster, Selection& selection, QWidget* parent)
    : QSplitter(Qt::Vertical, parent)
    , m_clock(cluster.clock())
    , m_selection(selection)
    , m_heading(plainLabel(tr("Needs attention"), "heading"))
    , m_count(plainLabel({}, "muted"))
    , m_attention(new AttentionList(selection, m_clock))
    , m_details(new DetailsPanel(!cluster.config().ssh.isAgentless))
{
    auto* heading = new QHBoxLayout;
    heading->addWidget(m_heading);
    heading->addStretch();
    heading->setContentsMargins(0, 0, scrollBarWidth, 0);
    heading->addWidget(m_count);

    auto* top = new QWidget;
    auto* layout = new QVBoxLayout(top);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->setSpacing(10);
    layout->addLayout(heading);
    layout->addWidget(m_attention);

    addWidget(top);
    addWidget(m_details);
    divide(this, "side", {3800, 6200}, 8); // as proportions
    m_details->setObjectName("details");
    m_details->hide();

    connect(&selection, &Selection::changed, this, &SidePanel::refreshDetails);
    new QShortcut(QKeySequence::Copy, this, this, [this] {
        if (const auto details = currentDetails())
            QGuiApplication::clipboard()->setText(details->toText());
    });
    // Ages and charts move on even when no node has anything new.
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, [this] {
        m_attention->viewport()->update();
        refreshDetails();
    });
    ticker->start(1s);
}

void SidePanel::setView(ViewPointer view)
{
    m_view = std::move(view);
    m_attention->setView(m_view);
    const Summary& summary = m_view->summary;
    QStringList counts;
    if (const int faults = summary.alarms())
        counts << format::count(faults, u"fault");
    if (const int notices = summary.count(Severity::Notice))
        counts << format::count(notices, u"notice");
    m_heading->setText(m_view->snapshot->isPast
                           ? tr("Faults at %1").arg(format::moment(m_view->snapshot->time, m_clock.now()))
                           : tr("Needs attention"));
    m_count->setText(counts.join(u" · "));
    refreshDetails();
}

std::optional<Details> SidePanel::currentDetails() const
{
    auto details =
        m_view ? describeSelection(m_selection.cells(), *m_view->snapshot, m_view->nowBy(m_clock), m_view->served)
               : std::nullopt;
    if (details)
        addServers(*details, m_view->served);
    return details;
}

void SidePanel::refreshDetails()
{
    if (!isVisible())
        return;
    const auto details = currentDetails();
    if (details)
        m_details->present(*details, *m_view, m_view->nowBy(m_clock));
    m_details->setVisible(details.has_value());
    // A short list leaves the rest of the height to the details.
    const int needed = m_attention->y() + m_attention->contentHeight();
    widget(0)->setMaximumHeight(details ? needed : QWIDGETSIZE_MAX);
}

} // namespace rackglass
