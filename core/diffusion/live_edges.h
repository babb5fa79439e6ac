// Tables that draw the live edges into a node in time proportional to their number, whatever the weights.
//
// Under LT a node has at most one live edge. Under IC, an edge of weight p is live with the probability that a Poisson
// variable of rate -ln(1 - p) is not zero. So one Poisson draw for the node gives a number of picks, and each pick
// takes an edge in proportion to its rate. An edge picked twice is simply live. Under a deadline, an edge whose delay
// alone passes it does not count as live.
#pragma once

#include "core/diffusion/alias.h"
#include "core/diffusion/delay_table.h"
#include "core/diffusion/weighted_graph.h"

namespace influence {

struct LiveEdges {
  // Above this rate a node nearly always has a pick, and `any` is 1.
  static constexpr float kHighRate = 12;

  struct Node {
    EdgeId first;
    uint32_t degree;
    float any;  // the probability that the node needs a draw at all
    // The mean number of picks, or 0 for at most one. Negative where weights are so high that a coin for each edge is
    // cheaper: the coin's probability is -rate if the weights are even, and else the threshold of the edge's slot.
    float rate;
  };

  explicit LiveEdges(const WeightedGraph& weighted);

  bool is_threshold;
  Span<NodeId> sources;  // by edge
  Frozen<Node> nodes;
  Frozen<AliasSlot> slots;           // by edge; empty if the weights are even
  std::optional<DelayTable> delays;  // see `timely_delays`
};

}  // namespace influence
