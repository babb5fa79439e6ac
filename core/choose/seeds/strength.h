// Tells apart the nodes of a giant component, which tie on a sample of a few huge sets. The one with most out-weight,
// the strongest, is likeliest to be in other such sets, and a search that stops at it ends soonest.
#pragma once

#include "core/choose/seeds/set_sample.h"

namespace influence {

// For each node, the sum of the weights of its out-edges.
struct OutWeights : Vec<float> {
  explicit OutWeights(const WeightedGraph& weighted);
};

// The strongest of `pick` and the candidates that share all but a few of its sets. A settled node shares none.
NodeId strongest_like(NodeId pick, const SetSample& sample, Span<NodeId> candidates);

}  // namespace influence
