#include "models/cluster/card_record.h"

#include "models/core/files.h"
#include "models/core/format.h"
#include "models/reports/evidence.h"
#include "models/store/diagnosis_store.h"
#include "models/store/incident_store.h"

#include <QRegularExpression>

namespace rackglass {

std::vector<IncidentPointer> storedRecordOf(const QString& cardKey, const QString& storeFolder)
{
    std::vector<IncidentPointer> record;
    if (!cardKey.isEmpty())
        std::ignore = attempt([&] { record = IncidentStore(storeFolder, Database::Access::Read).ofCard(cardKey); });
    return record;
}

QString evidenceFileName(const Subject& subject, Time now)
{
    static const QRegularExpression unsafe(uR"([^\w-]+)"_s);
    QString name = subject.node.isEmpty() ? u"outage"_s : QString(subject.node).replace(unsafe, u"-"_s);
    if (subject.slot)
        name += u'-' + QString::number(*subject.slot);
    return name + format::localTime(now, u"-yyyyMMdd-HHmm") + u".html"_s;
}

Result<> saveEvidence(const QString& path, const Subject& subject, const SnapshotPointer& snapshot,
                      const ClusterConfig& config, const QString& storeFolder, Time now)
{
    const QString cardKey = Dossier::of(*snapshot, subject, now).cardKey;
    const auto older = storedRecordOf(cardKey, storeFolder);
    QStringList cards(cardKey);
    const Node* node = subject.slot ? nullptr : snapshot->find(subject.node);
    for (const Device& device : devicesOf(node))
        cards << device.cardKey;
    return storedDiagnosesOf(storeFolder, cards, subject.slot ? 5 : 2)
        .transform([&](const std::vector<NodeDiagnosis>& diagnoses) {
            // An unnamed cluster's title is a list of addresses, which a vendor has no need of.
            return evidenceOf(Dossier::of(*snapshot, subject, now, older), *snapshot, config.name, config.isSimulated,
                              now, diagnoses);
        })
        .and_then([&path](const QByteArray& html) { return writeFile(path, html); });
}

} // namespace rackglass
