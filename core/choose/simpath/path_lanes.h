// The pruned sums (path_gains.h) of messages that differ in every weight, as those with general effects do.
//
// The messages share a depth-first walk, each in a lane (lanes.h) with its own probability. A path is followed while
// any of them extends it, and counts as 0 for the others.
#pragma once

#include "core/model/scenario.h"

namespace influence {

// Needs LT and no deadline. `seeds` ascend. The scenario's own message plays no part.
Vec<double> pruned_sums(const Scenario& scenario, Span<NodeId> seeds, Span<Message> messages, double eta);

}  // namespace influence
