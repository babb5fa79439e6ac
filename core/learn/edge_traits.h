// What is known of an edge apart from the adoptions along it, in coarse classes. The pooled learner fits a multiplier
// for each class, so a trait that says nothing about a log has no effect on it.
#pragma once

#include <array>

#include "core/learn/observations.h"

namespace influence {

// The classes of: the target's actions that followed no neighbour, the target's in-degree, the source's actions, and
// how much later than the source the target was active.
using EdgeTraits = std::array<uint8_t, 4>;

Vec<EdgeTraits> classify_edges(const Graph& graph, const Profiles& profiles, const Observations& observations);

}  // namespace influence
