#include "widgets/panels/log_view.h"

#include "models/core/format.h"
#include "widgets/theme/controls.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QVBoxLayout>

namespace rackglass {

LogView::LogView(QWidget* parent)
    : QWidget(parent)
    , m_search(new QLineEdit)
    , m_text(codeView())
    , m_openLine(plainLabel({}, "muted"))
{
    m_search->setAccessibleName(tr("Search the log"));
    m_search->setPlaceholderText(tr("Search the log"));
    m_search->setClearButtonEnabled(true);
    m_text->setAccessibleName(tr("Log"));
    m_text->setMaximumBlockCount(ServerLog::mostLines);
    m_openLine->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_openLine->setFont(m_text->font());
    m_openLine->setIndent(12);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_search);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_openLine);
    connect(m_search, &QLineEdit::textChanged, this, &LogView::showAnew);
}

void LogView::setLog(const ServerLog& log, const QString& source, const QString& whyEmpty)
{
    m_log = log;
    m_openLine->setText(m_log.openLine());
    m_openLine->setVisible(!m_log.openLine().isEmpty());
    m_text->setPlaceholderText(m_log.lineCount() > 0 ? tr("No line holds that") : whyEmpty);
    if (std::exchange(m_source, source) == source && m_shown <= m_log.lineCount())
        showNews();
    else
        showAnew();
}

void LogView::setServer(const Server* server)
{
    if (!server)
        setLog({}, {}, {});
    else
        setLog(server->log, server->node + server->id() + format::iso(server->record().started),
               server->listed.isOwn ? tr("It has logged nothing yet") : tr("Its log belongs to another account"));
}

void LogView::startSearching()
{
    m_search->setFocus();
    m_search->selectAll();
}

void LogView::showAnew()
{
    m_text->clear();
    m_shown = 0;
    showNews();
    m_text->verticalScrollBar()->setValue(m_text->verticalScrollBar()->maximum());
}

void LogView::showNews()
{
    const QStringList news =
        m_log.linesAfter(std::exchange(m_shown, m_log.lineCount())).filter(m_search->text(), Qt::CaseInsensitive);
    const int left = m_text->horizontalScrollBar()->value();
    // It follows the end only while that is in sight.
    if (!news.isEmpty())
        m_text->appendPlainText(news.join(u'\n'));
    m_text->horizontalScrollBar()->setValue(left);
}

} // namespace rackglass
