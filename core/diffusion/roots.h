#pragma once

#include "core/diffusion/live_edges.h"

namespace influence {

// Where reverse-reachable sets start.
//
// In a world where no live edge leads to a node, it acts only if it is a seed, and that needs no sample. So a set is
// drawn given that its root has a live edge, and a root is drawn in proportion to its value times the chance of that.
struct Roots {
  // Every node, at a value of 1.
  explicit Roots(const WeightedGraph& weighted);
  Roots(const LiveEdges& live, Span<double> values);
  Roots(const LiveEdges& live, Span<double> values, Span<NodeId> among);

  Frozen<AliasSlot> slots;
  double sampled_value = 0;  // the sum of those products
};

}  // namespace influence
