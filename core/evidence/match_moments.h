#pragma once

#include "core/evidence/action_log.h"
#include "core/evidence/catalog.h"
#include "core/graph/graph.h"

namespace influence {

// Over the items of an edge's source: the sum of the target's matches, and of their squares. These are C2 and C4 of
// the paper's Algorithm 4.
struct MatchMoments {
  uint64_t sum = 0;
  uint64_t squares = 0;
};

// The moments for each entry of `targets`, which lists some out-neighbours of each source.
Vec<MatchMoments> match_moments(const ActionLog& log, const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                                const Lists<NodeId>& targets);

}  // namespace influence
