#pragma once

#include "models/fleet/diagnosis.h"

#include <span>

namespace rackglass {

using Diagnoses = std::span<const NodeDiagnosis* const>;

std::vector<const NodeDiagnosis*> pointersTo(const std::vector<NodeDiagnosis>& diagnoses);

Grade gradeOf(Diagnoses diagnoses);
/// "Of 16 devices on 2 nodes: 1 hardware fault, 15 passed".
QString tallyOf(Diagnoses diagnoses);

QString diagnosisAsText(Diagnoses diagnoses);
/// The format is in docs/command-line.md.
std::string diagnosisAsJson(Diagnoses diagnoses);
/// One node's, or only that card's, as part of a page.
QString diagnosisAsHtml(const NodeDiagnosis& diagnosis, const QString& identity = {});
QByteArray acceptanceReport(Diagnoses diagnoses);

} // namespace rackglass
