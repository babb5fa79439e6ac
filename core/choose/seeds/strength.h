// A few huge sets cannot tell their common members apart. The strongest is in most other such sets too, and a search
// finds it soonest.
#pragma once

#include "core/choose/seeds/set_sample.h"

namespace influence {

// For each node, the sum of the weights of its out-edges.
struct OutWeights : Vec<float> {
  explicit OutWeights(const WeightedGraph& weighted);
};

// The strongest candidate that is in so many of the sets of `pick` that chance explains the rest. It may be `pick`.
NodeId strongest_like(NodeId pick, const SetSample& sample, Span<NodeId> candidates);

}  // namespace influence
