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

// Without a branch on chance: every target is written, and the count moves on only for those that stay.
template <bool kShareDraws>
void Cascade::try_edges(NodeId source) {
  const uint32_t end = arcs_.end(source);
  const uint64_t world = world_;
  make_room(arcs_.length(source));
  const Arc* arcs = arcs_.values.data();
  Activation* const first = order_.data() + size_;
  Activation* last = first;
  for (uint32_t position = arcs_.begin(source); position < end; ++position) {
    last->node = arcs[position].target;
    last += Arcs::is_live<kShareDraws>(world, position, arcs[position]);
  }
  Activation* kept = first;
  for (const Activation* reached = first; reached < last; ++reached) {
    const NodeId node = reached->node;
    *kept = {node, source};
    kept += is_active_[node] == 0;
    is_active_[node] = 1;
    __builtin_prefetch(arcs + arcs_.begin(node));
  }
  size_ += kept - first;
  edges_tried_ += arcs_.length(source);
}

bool Cascade::step() {
  const size_t end = size_;
  if (spent_ == end) return false;
  for (; spent_ < end; ++spent_) {
    checkpoint();
    arcs_.share_draws() ? try_edges<true>(order_[spent_].node) : try_edges<false>(order_[spent_].node);
  }
  return true;
}

void Cascade::run(uint64_t world, Span<NodeId> seeds) {
  enter(world);
  for (const NodeId node : seeds) seed(node);
  finish();
}

}  // namespace influence
