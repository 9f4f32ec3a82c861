#include "widgets/charts/history_strip.h"

#include "models/core/format.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QHBoxLayout>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QPushButton>
#include <QShortcut>

namespace rackglass {

HistoryStrip::HistoryStrip(const Cluster& cluster, LiveView& live, QWidget* parent)
    : QWidget(parent)
    , m_cluster(cluster)
    , m_live(live)
    , m_lengthButton(pushButton({}))
    , m_liveButton(pushButton(tr("Live")))
{
    setAccessibleName(tr("Rewind"));
    setFocusPolicy(Qt::TabFocus);
    setFixedHeight(34);
    auto* menu = new QMenu(this);
    for (const Duration length : std::initializer_list<Duration>{15min, 1h, 6h, 24h, 7 * 24h, 30 * 24h})
        menu->addAction(format::age(length), this, [this, length] { setLength(length); });
    m_lengthButton->setMenu(menu);
    m_lengthButton->setFixedWidth(84);
    m_lengthButton->setToolTip(tr("How far back the strip and the timeline reach"));
    m_liveButton->setCheckable(true);
    m_liveButton->setToolTip(tr("Drag along the strip, or press [ and ], to rewind. Key: L"));
    setLength(1h);
    rewindTo(std::nullopt);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_lengthButton);
    layout->addStretch();
    layout->addWidget(m_liveButton);

    connect(m_liveButton, &QPushButton::clicked, this, [this] { rewindTo(std::nullopt); });
    new QShortcut(Qt::Key_L, this, m_liveButton, &QPushButton::click);
    new QShortcut(Qt::Key_BracketLeft, this, this, [this] { step(-1); });
    new QShortcut(Qt::Key_BracketRight, this, this, [this] { step(1); });
    connect(&cluster, &Cluster::incidentsChanged, this, qOverload<>(&QWidget::update));
    auto* ticker = new QTimer(this);
    ticker->callOnTimeout(this, qOverload<>(&QWidget::update));
    ticker->start(5s);
}

void HistoryStrip::setLength(Duration length)
{
    m_length = length;
    m_lengthButton->setText(format::age(length) + u" ▾"_s);
    update();
    Q_EMIT lengthChanged();
}

TimeSpan HistoryStrip::span() const
{
    const Time now = m_cluster.clock().now();
    return {now - m_length, now};
}

QRect HistoryStrip::track() const
{
    return {QPoint(m_lengthButton->geometry().right() + 9, 1), QPoint(m_liveButton->x() - 9, height() - 2)};
}

void HistoryStrip::rewindTo(std::optional<Time> moment)
{
    if (moment >= m_cluster.clock().now())
        moment.reset();
    m_live.setMoment(moment);
    m_liveButton->setChecked(!moment);
    setAccessibleDescription(moment ? format::moment(*moment, m_cluster.clock().now()) : tr("Live"));
    update();
}

void HistoryStrip::step(int direction)
{
    const Duration stride = std::max(m_length / 240, m_cluster.interval());
    rewindTo(std::max(m_live.moment().value_or(span().to) + (direction * stride), span().from));
}

void HistoryStrip::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        step(event->key() == Qt::Key_Left ? -1 : 1);
    else
        event->ignore();
}

void HistoryStrip::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void HistoryStrip::mouseMoveEvent(QMouseEvent* event)
{
    const double fraction = std::max(event->position().x() - track().left(), 0.0) / track().width();
    rewindTo(fraction < 1 ? std::optional(span().at(fraction)) : std::nullopt);
}

void HistoryStrip::paintEvent(QPaintEvent* /*event*/)
{
    const Theme& theme = Theme::current();
    const QRectF box = QRectF(track()).adjusted(0.5, 0.5, -0.5, -0.5);
    const TimeSpan shown = span();
    const auto xOf = [&](Time time) {
        return std::round(std::lerp(box.left(), box.right() - 2, std::max(shown.fractionOf(time), 0.0)));
    };
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? theme.accent : theme.card);
    painter.setBrush(theme.card);
    painter.drawRoundedRect(box, 6, 6);

    painter.setFont(fontOfSize(11));
    painter.setPen(theme.muted);
    for (const auto& [time, label] : ticksIn(shown, int(box.width() / 90))) {
        painter.fillRect(QRectF(xOf(time), box.bottom() - 14, 1, 14), theme.border);
        if (xOf(time) < box.right() - 44)
            painter.drawText(QPointF(xOf(time) + 5, box.bottom() - 3), label);
    }

    std::map<double, Severity> ticks;
    if (const auto incidents = m_cluster.snapshot()->incidents) {
        for (const IncidentPointer& incident : incidents->incidents) {
            if (shown.contains(incident->first()) && !incident->symptoms.front().fault.ageUnknown) {
                Severity& worst = ticks[xOf(incident->first())];
                worst = std::max(worst, incident->peak());
            }
        }
    }
    for (const auto& [x, severity] : ticks)
        painter.fillRect(QRectF(x, box.top() + 3, 2, 5 + (3 * int(severity))), theme.fillFor(healthWith(severity)));

    if (const auto moment = m_live.moment()) {
        const QString label = format::moment(*moment, shown.to);
        const double width = painter.fontMetrics().horizontalAdvance(label) + 14;
        const double x = xOf(*moment);
        const QRectF flag(x - width > box.left() ? x - width + 2 : x, box.top(), width, 17);
        painter.fillRect(QRectF(x, box.top(), 2, box.height()), theme.accent);
        painter.fillRect(flag, theme.accent);
        painter.setPen(theme.onAccent);
        painter.drawText(flag, Qt::AlignCenter, label);
    }
}

} // namespace rackglass
