#pragma once

#include "models/fleet/diagnosis.h"
#include "models/fleet/dossier.h"

#include <span>

namespace rackglass {

/// A device of a run, or a node of which none is known. There can be 100,000, so its words are made when they are
/// shown.
struct DiagnosisRow
{
    static std::vector<DiagnosisRow> of(std::span<const NodeDiagnosis* const> diagnoses);

    QString text() const;
    /// Its card, or else its node.
    Subject subjectIn(const Snapshot& snapshot) const;

    const NodeDiagnosis* diagnosis = nullptr;
    std::optional<int> index;
    /// None while it is under way and nothing is wrong so far.
    std::optional<Grade> grade;
};

/// "gpu-021: Memory", or how many nodes are done.
QString progressOf(std::span<const NodeDiagnosis* const> diagnoses);

} // namespace rackglass
