// Whether the seeds reach a node under IC, in each lane, by a search backwards from it. There is no deadline.
//
// This is a reverse-reachable set (Borgs, Brautbar, Chayes and Lucier, 2014) for several launches at once. An edge has
// one draw, and is live in the lanes whose weight is above it. Weights are read as they are met, so a message needs no
// table. A draw is a hash of the world and the edge, so a node that more lanes get to later is simply searched again.
#pragma once

#include "core/base/hash_map.h"
#include "core/diffusion/lanes.h"

namespace influence {

class LaneSets {
 public:
  struct Set {
    NodeId root;
    uint64_t world;        // any well-mixed number
    LaneMask reached = 0;  // the result: the lanes in which the root acts and is no seed
  };

  // Sets go side by side, to overlap their cache misses, until they hold `most_held` nodes. It changes no result.
  explicit LaneSets(LaneWeights<kMostLanes>& weights, size_t most_held = size_t{1} << 17)
      : weights_(weights), graph_(weights.setup().scenario().model.graph), most_held_(most_held) {}

  // Returns the work.
  double search(std::span<Set> sets);

  // In [0, 1).
  static double draw(uint64_t world, EdgeId edge);

 private:
  using Node = LaneWeights<kMostLanes>::Node;

  // Lanes of a set that have newly come to a node.
  struct Step {
    NodeId node;
    uint32_t set;
    LaneMask lanes;
  };
  struct LiveEdge {
    EdgeId edge;
    uint32_t set;
    LaneMask lanes;
  };

  bool search_together(std::span<Set> sets, size_t most_held);
  void take(Span<Step> steps, std::span<Set> sets);
  void try_edges(const Step& step, Set& set);
  void arrive(NodeId node, uint32_t set, LaneMask lanes);

  LaneWeights<kMostLanes>& weights_;
  const Graph& graph_;
  size_t most_held_;
  HashMap<uint64_t, LaneMask> held_;  // by set and node
  Vec<Step> steps_, next_steps_;
  Vec<LiveEdge> live_;
  Vec<EdgeId> likely_;
  double work_ = 0;
};

}  // namespace influence
