// A quick look at every feature at once. It says which to sample first, and which cannot win.
//
// A feature's gain is to first order the sum, over the edges into its audience, of the source's chance to act, times
// the rise in the weight, times what the target then leads to. The chances come from a forward sample, so they take in
// rare routes. With the targets' potentials in place of what they likely lead to, the sum is an upper bound. A wide
// cascade tries too many edges to weigh at each step, so there the sum is over a sample of them.
#pragma once

#include "core/diffusion/tried_edges.h"
#include "core/estimate/lane_sampler.h"

namespace influence {

// What adding a feature gains or, if it is in the message, what dropping it loses.
struct Prospect {
  double likely = 0;
  double most = 0;  // as far as the sample goes
};

class Screen {
 public:
  Screen(const Scenario& scenario, Span<NodeId> seeds);

  // By feature. `visits` sample the message's cascades, and `guide` is valid for it with any one feature more. If they
  // try more than `most_edges` edges, those are sampled.
  Vec<Prospect> score(const Message& message, Span<Visit> visits, const Guide& guide, double most_edges,
                      uint64_t random_seed);

 private:
  struct Slot {
    NodeId id;
    uint32_t index;
  };
  // The weights into a node now, with a feature more, and with one less.
  struct Levels {
    Weights::Into now, more, less;
    double match = -1;
  };
  struct Arc {
    uint32_t target;
    float weight;
  };
  struct Node {
    NodeId id;
    uint32_t followers = 0;
    float uniform_weight = 0;  // negative where the edge makes a difference
    float potential = 0;
    float chance = 0;
    float worth = 0;  // of what it leads to; in units of the guide
    float rise = 0;   // in the weight from active sources, with a feature more
    bool is_expanded = false, was_queued = false;
  };

  void start_afresh();
  void take_all(Span<Visit> visits);
  void take_sample(Vec<Visit> visits, const Guide& guide, double count, uint64_t random_seed);
  uint32_t index_of(NodeId id);
  void expand(uint32_t node);
  bool look_further(double notable_gain, const Guide& guide);
  void weigh(const Appeal& appeal, const Guide& guide);
  void sweep_worth(double unit);
  Vec<Prospect> add_up(const Appeal& appeal, double unit);
  // The chance that nothing but this edge has activated its target, since under IC more weight helps only then.
  float still_open(float source_chance, const Arc& arc) const;
  float still_open(const TriedEdge& tried) const;

  const Scenario& scenario_;
  Span<NodeId> seeds_;
  const Weights& weights_;
  const OutEdges& out_edges_;
  double usual_strength_ = 1;
  double appeal_ = 0, dilution_ = 1;
  Vec<uint8_t> in_message_;
  std::optional<LazyNodes<Slot>> slots_;

  // By index. The seeds come first.
  Vec<Node> nodes_;
  Vec<Levels> levels_;

  // The nodes that a sample has visited, and their out-edges.
  Vec<uint32_t> expanded_;
  Lists<Arc> arcs_;
  Vec<EdgeId> edge_of_arc_;

  // If there is a sample, it stands for all edges that are tried, and the arcs only carry worth. Targets are indices.
  Vec<TriedEdge> sample_;
  double edges_tried_ = 0;  // by one cascade
};

}  // namespace influence
