#include "models/fleet/diagnosis_table.h"

#include "models/core/format.h"
#include "models/core/text.h"

namespace rackglass {

std::vector<DiagnosisRow> DiagnosisRow::of(std::span<const NodeDiagnosis* const> diagnoses)
{
    std::vector<DiagnosisRow> rows;
    for (const NodeDiagnosis* diagnosis : diagnoses) {
        const bool isLive = !diagnosis->stage.isEmpty();
        if (diagnosis->devices.empty())
            rows.push_back({diagnosis, {}, isLive ? std::nullopt : std::optional(diagnosis->grade())});
        for (const DeviceDiagnosis& device : diagnosis->devices) {
            const bool isOpen = isLive && !diagnosis->troubleOf(device);
            rows.push_back(
                {diagnosis, device.index, isOpen ? std::nullopt : std::optional(diagnosis->gradeOf(device))});
        }
    }
    return rows;
}

Subject DiagnosisRow::subjectIn(const Snapshot& snapshot) const
{
    const Node* node = snapshot.find(diagnosis->node);
    const auto tested = std::ranges::find(diagnosis->devices, index, &DeviceDiagnosis::index);
    const Device* device = node && tested != diagnosis->devices.end() ? tested->deviceIn(*node) : nullptr;
    return {diagnosis->node, device ? std::optional(device->slot) : std::nullopt};
}

QString DiagnosisRow::text() const
{
    const auto device = std::ranges::find(diagnosis->devices, index, &DeviceDiagnosis::index);
    if (device == diagnosis->devices.end())
        return grade ? inWords(diagnosis->verdict()) : diagnosis->stage;
    return grade                        ? inWords(diagnosis->verdictOn(*device))
           : device->activity.isEmpty() ? diagnosis->stage
                                        : device->activity + u'…';
}

QString progressOf(std::span<const NodeDiagnosis* const> diagnoses)
{
    if (diagnoses.size() != 1) {
        const auto done =
            std::ranges::count_if(diagnoses, [](const NodeDiagnosis* each) { return each->endedAt.has_value(); });
        return u"%1 of %2 done"_s.arg(format::number(double(done)), format::count(std::ssize(diagnoses), u"node"));
    }
    const NodeDiagnosis& only = *diagnoses.front();
    const auto active =
        std::ranges::find_if(only.devices, [](const DeviceDiagnosis& each) { return !each.activity.isEmpty(); });
    return only.node + u": "_s
           + (active != only.devices.end() ? active->activity
              : only.stage.isEmpty()       ? u"Done"_s
                                           : only.stage);
}

} // namespace rackglass
