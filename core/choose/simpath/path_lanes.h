// The pruned sums (path_gains.h) of messages that differ in every weight, as those with general effects do.
//
// Sixteen messages share one depth-first walk, with a probability for each. A path is followed while any of them
// extends it, and counts as 0 for the others.
#pragma once

#include "core/model/scenario.h"

namespace influence {

inline constexpr size_t kMessagesPerWalk = 16;

// Needs LT and no deadline. `seeds` ascend. The scenario's own message plays no part.
Vec<double> pruned_sums(const Scenario& scenario, Span<NodeId> seeds, Span<Message> messages, double eta);

}  // namespace influence
