// Walker's alias method: a weighted draw of a node in constant time.
#pragma once

#include "core/graph/ids.h"

namespace influence {

// A draw takes a uniform slot of the table, then one of the slot's two nodes.
struct AliasSlot {
  uint32_t threshold;
  std::array<NodeId, 2> nodes;

  NodeId choose(uint32_t bits) const { return nodes[bits >= threshold ? 1 : 0]; }
};

// A probability as a threshold for 32 random bits.
inline uint32_t to_threshold(double probability) {
  return static_cast<uint32_t>(std::clamp(probability * 0x1p32, 0.0, 0x1p32 - 1));
}

// Fills one slot for each node. `weights` add up to `total`, which is positive, and are used up.
void build_alias(Span<NodeId> nodes, std::span<double> weights, double total, AliasSlot* slots);

}  // namespace influence
