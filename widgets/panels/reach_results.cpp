#include "widgets/panels/reach_results.h"

#include "models/cluster/check_report.h"
#include "models/core/format.h"
#include "models/core/when_ready.h"
#include "models/fleet/details.h"
#include "widgets/panels/live_table_model.h"
#include "widgets/theme/controls.h"
#include "widgets/theme/theme.h"

#include <QHeaderView>
#include <QTableView>
#include <QVBoxLayout>
#include <QtConcurrentRun>

namespace rackglass {
namespace {

class AnswerModel : public LiveTableModel
{
public:
    using LiveTableModel::LiveTableModel;

    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : 2; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const Node& node = *view().snapshot->nodes[index.row()];
        switch (role) {
        case Qt::DisplayRole: return index.column() == 0 ? node.name : answerOf(node);
        case Qt::ToolTipRole: return QString("<p>" + answerOf(node).toHtmlEscaped() + "</p>");
        case Qt::ForegroundRole:
            if (node.state == NodeState::Pending)
                return Theme::current().muted;
            return Theme::current().textFor(index.column() == 0 ? Health::Ok : node.ownHealth());
        default: return {};
        }
    }

protected:
    int rowsIn(const FleetView& fleet) const override { return int(fleet.snapshot->nodes.size()); }

private:
    QString answerOf(const Node& node) const
    {
        if (node.state == NodeState::Up)
            return describePlace(node, std::nullopt, view().snapshot->time).subtitle;
        return node.error.isEmpty() ? inWords(node.state) : node.error;
    }
};

} // namespace

ReachResults::ReachResults(QWidget* parent)
    : QFrame(parent)
    , m_headline(wrappingLabel())
    , m_model(new AnswerModel(this))
{
    setRole(this, "card");
    m_headline->setObjectName("probeHeadline");
    auto* table = new QTableView;
    table->setAccessibleName(tr("Which nodes answer"));
    table->setModel(m_model);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setSelectionBehavior(QTableView::SelectRows);
    table->setSelectionMode(QTableView::SingleSelection);
    table->horizontalHeader()->hide();
    table->horizontalHeader()->setStretchLastSection(true);
    table->setColumnWidth(0, 150);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(24);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 16, 8, 8);
    m_headline->setContentsMargins(8, 0, 8, 0);
    layout->addWidget(m_headline);
    layout->addWidget(table, 1);
    connect(&m_live, &LiveView::changed, this, &ReachResults::showView);
}

void ReachResults::stop(const QString& message)
{
    ++m_generation;
    m_cluster.reset();
    m_live.setSnapshot(std::make_shared<Snapshot>());
    m_headline->setText(message);
}

void ReachResults::probe(const ClusterConfig& config)
{
    stop(tr("Checking…"));
    whenReady(QtConcurrent::run(&ClusterSetup::prepare, config), this,
              [this, generation = m_generation](Result<ClusterSetup> setup) {
                  if (generation != m_generation)
                      return;
                  if (!setup) {
                      m_headline->setText(setup.error());
                      return;
                  }
                  setup->poll.once = true;
                  setup->isAttended = true;
                  m_cluster = std::make_unique<Cluster>(std::move(*setup));
                  connect(m_cluster.get(), &Cluster::changed, this,
                          [this] { m_live.setSnapshot(m_cluster->snapshot()); });
              });
}

void ReachResults::showView()
{
    m_model->setView(m_live.view());
    const Summary& total = m_live.view()->total;
    if (!m_cluster || total.nodes == 0)
        return;
    QString text = tr("%1 of %2 answering, with %3")
                       .arg(format::number(total.nodesUp), format::count(total.nodes, u"node"),
                            format::count(total.devices, u"device"));
    if (const Node& first = *m_live.view()->snapshot->nodes.front();
        m_cluster->config().prometheus.isUsed() && total.devices == 0 && !first.reach.cut.isEmpty())
        text = first.reach.cut;
    if (const QString& caveat = m_live.view()->snapshot->caveat; !caveat.isEmpty())
        text += u". "_s + caveat;
    if (total.nodesPending > 0)
        text += tr(" · waiting for %1").arg(format::number(total.nodesPending));
    if (mayNeedSsh(m_cluster->config(), *m_live.view()->snapshot))
        text += tr(". If they are behind a jump host, name it; if they run no exporter, read them over SSH.");
    m_headline->setText(text);
}

} // namespace rackglass
