#include "core/rounds/feedback.h"

#include <utility>

namespace influence {

Remainder::Remainder(const WeightedGraph& whole, Span<double> values, Span<NodeId> seeded, Span<NodeId> active,
                     Feedback feedback)
    : whole_(whole),
      states_(whole.node_count(), State::kInactive),
      values_(values.begin(), values.end()),
      weighted_(whole.graph(), whole.diffusion(), whole.is_even() && !whole.is_threshold(),
                [this](NodeId node, Vec<double>& weights) { weights_into(node, weights); }) {
  values_.resize(whole.node_count(), 1);
  for (const NodeId node : active) {
    const bool is_spent = feedback == Feedback::kFull || std::ranges::binary_search(seeded, node);
    states_[node] = is_spent ? State::kSpent : State::kSpreading;
    values_[node] = 0;
    if (!is_spent) spreading_.push_back(node);
  }
}

void Remainder::weights_into(NodeId node, Vec<double>& weights) const {
  if (states_[node] != State::kInactive) return weights.push_back(0);
  // Under IC the edges from spent nodes can keep their weights, since nothing activates those nodes again.
  whole_.weights_into(node, weights, !whole_.is_threshold());
  if (!whole_.is_threshold()) return;

  // The node's threshold is above the weight that it has received.
  constexpr double kRounding = 1e-9;
  const Span<NodeId> sources = whole_.graph().sources[node];
  double left = 1;
  for (size_t index = 0; index < sources.size(); ++index) {
    if (states_[sources[index]] == State::kSpent) left -= std::exchange(weights[index], 0);
  }
  if (left == 1) return;
  for (double& weight : weights) weight = left < kRounding ? 0 : weight / left;
}

}  // namespace influence
