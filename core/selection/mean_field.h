// A quick, rough figure for what each feature adds to a message. It shortlists; samples decide.
//
// Treating neighbours as independent, sweeps over the nodes near the seeds find how likely each is to become active and
// what its activation leads to. A feature's score is then the first-order change in spread from its audience's weights.
#pragma once

#include "core/model/weights.h"
#include "core/spread/estimate.h"
#include "core/spread/lazy_nodes.h"

namespace influence {

class MeanField {
 public:
  // With `hopeful`, an edge that only a feature opens carries a little even now. That brings out features whose worth
  // lies in opening several edges in a row, or in another feature.
  MeanField(const Campaign& campaign, bool hopeful);

  // By feature: what adding it gains or, if it is in the message, what dropping it loses. Each call starts from the
  // state of the one before.
  const Vec<double>& scores(const Message& message);

 private:
  struct Slot {
    NodeId id;
    uint32_t index;
  };
  // The weights into a node now, with a feature more, and with one less.
  struct Levels {
    Weights::Into now, more, less;
    double match = -1;
    bool has_more = false;
  };
  struct Arc {
    uint32_t target;
    float weight;
  };

  uint32_t index_of(NodeId id);
  void weigh_node(uint32_t node);
  float weigh_arc(uint32_t target, EdgeId edge) const;
  void expand(uint32_t node);
  bool grow();
  double sweep_forward();
  void sweep_backward();
  void score();

  Campaign campaign_;
  const Weights& weights_;
  const OutEdges& out_edges_;
  bool is_threshold_;
  float hope_;
  double usual_strength_ = 1;
  Vec<uint8_t> in_message_;
  LazyNodes<Slot> slots_;

  // By index. The seeds come first.
  Vec<NodeId> ids_;
  Vec<uint32_t> degrees_;
  Vec<Levels> levels_;
  Vec<float> uniform_weight_;  // negative where the edge makes a difference
  Vec<float> active_, inflow_, worth_, worth_if_hit_;
  Vec<uint8_t> is_expanded_;

  // The nodes whose out-edges take part, nearest first, and those edges.
  Vec<uint32_t> expanded_;
  Lists<Arc> arcs_;
  Vec<EdgeId> edge_of_arc_;

  Vec<double> scores_;
};

}  // namespace influence
