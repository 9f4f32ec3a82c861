#include "widgets/panels/report_view.h"

#include "models/core/format.h"
#include "models/inspection/readiness.h"
#include "models/launch/job_report.h"
#include "widgets/dialogs/counters_dialog.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QScrollBar>

namespace rackglass {

namespace {

/// Laying out more would be felt. Notes are always shown, and the saved evidence has everything.
constexpr int mostEventsShown = 40;

QString tinted(const QString& text, const QColor& color)
{
    return u"<span style='color:%1; white-space:pre-wrap'>%2</span>"_s.arg(color.name(), text.toHtmlEscaped());
}

} // namespace

ReportView::ReportView(QWidget* parent)
    : QTextBrowser(parent)
{
    setRole(this, "card");
    setOpenLinks(false);
    setFont(fontOfSize(12));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    document()->setDocumentMargin(12);
    m_hold.setSingleShot(true);
    m_hold.callOnTimeout(this, &ReportView::showLatest);
    connect(this, &QTextBrowser::selectionChanged, this,
            [this] { m_hold.start(textCursor().hasSelection() ? 5s : 0s); });
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (m_remedies.contains(link.fragment())) {
            Q_EMIT remedyChosen(m_remedies.value(link.fragment()));
            return;
        }
        auto* dialog = new CountersDialog(this);
        connect(dialog, &CountersDialog::jobChosen, this,
                [this] { Q_EMIT remedyChosen({exporterJobFor(Vendor::Nvidia)}); });
        dialog->open();
    });
}

void ReportView::addSection(const QString& title, const QString& rows)
{
    m_draft +=
        u"<p style='font-size:14px; font-weight:600; margin-top:%1px; margin-bottom:8px; margin-left:3px'>%2</p><table width='100%' cellspacing='0' cellpadding='3'>%3</table>"_s
            .arg(m_draft.isEmpty() ? u"0"_s : u"18"_s, title.toHtmlEscaped(), rows);
}

void ReportView::addText(const QString& title, const QStringList& paragraphs)
{
    QString rows;
    for (const QString& text : paragraphs)
        rows += u"<tr><td>%1</td></tr>"_s.arg(
            tinted(text, rows.isEmpty() ? Theme::current().text : Theme::current().muted));
    addSection(title, rows);
}

void ReportView::addStory(const QString& title, const std::vector<Event>& story, Time now)
{
    const Theme& theme = Theme::current();
    QString rows;
    int count = 0;
    int hidden = 0;
    for (const auto& [time, type, severity, text, detail] : story) {
        if (++count > mostEventsShown && type != Event::Type::Note) {
            ++hidden;
            continue;
        }
        const bool isAlarming = (type == Event::Type::Fault || type == Event::Type::Log) && severity > Severity::Notice;
        const QString sign = !isAlarming                      ? (type == Event::Type::Cleared ? u"✓"_s : u"•"_s)
                             : severity == Severity::Critical ? u"●"_s
                                                              : u"▲"_s;
        rows +=
            u"<tr><td style='white-space:pre'>%1</td><td align='center'>%2</td><td width='100%'>%3%4</td></tr>"_s.arg(
                tinted(format::moment(time, now).replace(u' ', QChar::Nbsp), theme.muted),
                tinted(sign, isAlarming ? theme.fillFor(healthWith(severity)) : theme.muted), tinted(text, theme.text),
                detail.isEmpty() ? QString() : u"<br>"_s + tinted(detail, theme.muted));
    }
    if (story.empty() || hidden > 0)
        rows += u"<tr><td colspan='3'>%1</td></tr>"_s.arg(
            tinted(story.empty() ? tr("Nothing is on record.") : tr("%1 more in the saved evidence.").arg(hidden),
                   theme.muted));
    addSection(title, rows);
}

void ReportView::addFacts(const QString& title, const std::vector<Details::Fact>& facts, bool offersCounters)
{
    const Theme& theme = Theme::current();
    const QString absent =
        tinted(tr("not exported"), theme.muted)
        + (offersCounters
               ? u" · <a href='#' style='text-decoration:none'>%1</a>"_s.arg(tinted(tr("how to turn on"), theme.accent))
               : QString());
    QString rows;
    for (const auto& [label, value] : facts)
        rows += u"<tr><td width='124'>%1</td><td>%2</td></tr>"_s.arg(
            tinted(label, theme.muted), value.isEmpty() ? absent : tinted(value, theme.text));
    if (!facts.empty())
        addSection(title, rows);
}

void ReportView::addChecks(const QString& title, const LaunchChecks& checks, const QStringList& consents)
{
    const Theme& theme = Theme::current();
    LaunchChecks all;
    for (const QString& consent : consents)
        all.push_back({LaunchCheck::Level::Warning, tr("Take note"), consent});
    all.append_range(checks);
    std::ranges::stable_partition(all,
                                  [](const LaunchCheck& each) { return each.level == LaunchCheck::Level::Failure; });
    const std::array signs{tinted(u"✓"_s, theme.accent), tinted(u"?"_s, theme.muted), tinted(u"▲"_s, theme.warning),
                           tinted(u"●"_s, theme.critical)};
    QString rows;
    for (const auto& [level, subject, text, advice, remedy] : all) {
        QString link;
        if (!remedy.job.isEmpty()) {
            const QString name = (QStringList(remedy.job) + remedy.values.values()).join(u'-');
            m_remedies.insert(name, remedy);
            link = u" · <a href='#%1' style='text-decoration:none'>%2</a>"_s.arg(
                name.toHtmlEscaped(), tinted(tr("Run the job %1…").arg(remedy.job), theme.accent));
        }
        rows += u"<tr><td width='18' align='center'>%1</td><td width='76'>%2</td><td>%3%4</td></tr>"_s.arg(
            signs.at(size_t(level)), tinted(subject, theme.muted),
            tinted(text, level == LaunchCheck::Level::Failure ? theme.criticalText : theme.text),
            advice.isEmpty() ? QString() : u"<br>"_s + tinted(u"→ "_s + advice, theme.muted) + link);
    }
    addSection(title, rows);
}

void ReportView::addSteps(const Job& job)
{
    const Theme& theme = Theme::current();
    const Health health = healthOf(job);
    const std::array signs{
        tinted(u"○"_s, theme.muted), tinted(u"▶"_s, theme.accent),
        tinted(health == Health::Warning ? u"▲"_s : u"●"_s, isAlarm(health) ? theme.fillFor(health) : theme.muted),
        tinted(u"✓"_s, theme.accent), tinted(u"✓"_s, theme.muted)};
    QString rows;
    for (const Job::Step& step : job.steps) {
        rows += u"<tr><td align='center'>%1</td><td width='100%'>%2</td><td align='right'>%3</td></tr>"_s.arg(
            signs.at(size_t(step.state)),
            tinted(step.title, step.state == Job::Step::State::Waiting ? theme.muted : theme.text),
            tinted(stateInWords(step).replace(u' ', QChar::Nbsp), theme.muted));
    }
    addSection(job.title, rows);
}

void ReportView::finish()
{
    m_latest = std::exchange(m_draft, {});
    showLatest();
}

void ReportView::showLatest()
{
    // Text that is being selected holds still for long enough to be copied, but never goes out of date for good.
    if (m_latest == m_shown || (hasFocus() && textCursor().hasSelection() && m_hold.isActive()))
        return;
    const int position = verticalScrollBar()->value();
    setHtml(m_shown = m_latest);
    verticalScrollBar()->setValue(position);
}

} // namespace rackglass
