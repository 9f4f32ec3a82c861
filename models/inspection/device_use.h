#pragma once

#include "models/inspection/node_facts.h"

namespace rackglass {

/// Empty if nobody has it.
QString whyInUse(const DeviceFacts::Board& board);
/// Why any of a node's devices may be somebody's; empty if that is known of each. `exported` may be null.
QString doubtAbout(const std::optional<Result<SlurmNode>>& slurm, const Node* exported);
/// An index can shift, so a card that was chosen on the screen is looked for by what it is. `known` may be null.
bool isChosen(const Device& device, const Node* known, int index);
QString anotherMachineInWords();

} // namespace rackglass
