#include "core/cascade/cascade.h"

#include <cmath>

namespace influence {

Arcs::Arcs(const WeightedGraph& weighted) : share_draws_(weighted.is_threshold()) {
  const Graph& graph = weighted.graph();
  const auto to_draw = [](double share) { return static_cast<uint32_t>(std::min(share, 1.0) * (1U << kDrawBits)); };
  Vec<double> weights;
  static_cast<Lists<Arc>&>(*this) = group_by_key<Arc>(graph.node_count(), [&](const auto& add) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      weighted.weights_into(target, weights);
      double before = 0;
      for (size_t index = 0; index < weights.size(); ++index) {
        const uint32_t low = to_draw(before);
        add(graph.sources[target][index], Arc{target, low, to_draw(before + weights[index]) - low});
        are_certain_ = are_certain_ && (weights[index] == 0 || weights[index] == 1);
        if (share_draws_) before += weights[index];
      }
    }
  });
}

void Cascade::enter(uint64_t world) {
  checkpoint();
  for (const Activation& activation : active()) is_active_[activation.node] = 0;
  size_ = spent_ = edges_tried_ = 0;
  world_ = world;
}

void Cascade::make_room(size_t more) {
  if (size_ + more > order_.size()) order_.resize(2 * (size_ + more));
}

void Cascade::seed(NodeId node) {
  if (is_active_[node] != 0) return;
  make_room(1);
  is_active_[node] = 1;
  order_[size_++] = {node, node};
}

// Spends the active nodes before `end`. No branch depends on chance: every target is written, and the count moves on
// only for those that stay.
template <bool kShareDraws>
void Cascade::try_edges(size_t end) {
  const Arc* arcs = arcs_.values.data();
  size_t edges = 0;
  for (size_t index = spent_; index < end; ++index) {
    edges += arcs_.length(order_[index].node);
    __builtin_prefetch(arcs + arcs_.begin(order_[index].node));
  }
  make_room(edges);
  edges_tried_ += edges;

  const uint64_t world = world_;
  const uint32_t* offsets = arcs_.offsets.data();
  Activation* const first = order_.data() + size_;
  Activation* last = first;
  for (const Activation& spender : active().subspan(spent_, end - spent_)) {
    const NodeId source = spender.node;
    for (size_t position = offsets[source], stop = offsets[source + 1]; position < stop; ++position) {
      const Arc arc = arcs[position];
      *last = {arc.target, source};
      last += Arcs::is_live<kShareDraws>(world, position, arc);
    }
  }
  spent_ = end;

  uint8_t* is_active = is_active_.data();
  Activation* kept = first;
  for (const Activation* reached = first; reached < last; ++reached) {
    const Activation activation = *reached;
    *kept = activation;
    kept += is_active[activation.node] == 0;
    is_active[activation.node] = 1;
  }
  size_ += kept - first;
}

bool Cascade::step() {
  constexpr size_t kNodesAtOnce = 128;
  const size_t end = size_;
  if (spent_ == end) return false;
  while (spent_ < end) {
    checkpoint();
    const size_t stop = std::min(end, spent_ + kNodesAtOnce);
    arcs_.share_draws() ? try_edges<true>(stop) : try_edges<false>(stop);
  }
  return true;
}

void Cascade::run(uint64_t world, Span<NodeId> seeds) {
  enter(world);
  for (const NodeId node : seeds) seed(node);
  finish();
}

}  // namespace influence
