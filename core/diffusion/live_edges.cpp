#include "core/diffusion/live_edges.h"

#include <cmath>

namespace influence {
namespace {

class NodeDescriber {
 public:
  NodeDescriber(const WeightedGraph& weighted, std::span<LiveEdges::Node> nodes, std::span<AliasSlot> slots)
      : weighted_(weighted), nodes_(nodes), slots_(slots), timely_share_(weighted.scenario().timely_share()) {}

  void describe(NodeId target) {
    const auto& sources = weighted_.graph().sources;
    LiveEdges::Node& node = nodes_[target];
    node = {sources.begin(target), sources.length(target), 0, 0};
    if (node.degree == 0) return;
    const Weights::Into into = weighted_.into(target);
    weights_.resize(weighted_.is_even() ? 1 : node.degree);
    for (uint32_t index = 0; index < weights_.size(); ++index)
      weights_[index] = timely_share_ * into(node.first + index);

    const bool at_most_one = weighted_.scenario().is_threshold() || node.degree == 1;
    rates_.resize(weights_.size());
    std::ranges::transform(weights_, rates_.begin(),
                           [&](double weight) { return at_most_one ? weight : rate(weight); });
    const double total = weighted_.is_even() ? rates_[0] * node.degree : std::reduce(rates_.begin(), rates_.end());
    if (total == 0) return;
    if (!at_most_one && total > node.degree) return use_coins(node);

    node.rate = at_most_one ? 0 : static_cast<float>(total);
    node.any = static_cast<float>(at_most_one ? std::min(total, 1.0) : -std::expm1(-total));
    if (node.rate > LiveEdges::kHighRate) node.any = 1;
    if (!weighted_.is_even()) build_alias(sources[target], rates_, total, &slots_[node.first]);
  }

 private:
  // Weights often repeat, and the logarithm is the dearest part of the table.
  double rate(double weight) {
    if (weight != last_weight_) last_rate_ = -std::log1p(-std::min(weight, 1.0));
    last_weight_ = weight;
    return last_rate_;
  }

  void use_coins(LiveEdges::Node& node) {
    node.any = 1;
    node.rate = weighted_.is_even() ? -static_cast<float>(weights_[0]) : -1;
    if (weighted_.is_even()) return;
    for (uint32_t index = 0; index < node.degree; ++index) {
      slots_[node.first + index].threshold = to_threshold(weights_[index]);
    }
  }

  const WeightedGraph& weighted_;
  std::span<LiveEdges::Node> nodes_;
  std::span<AliasSlot> slots_;
  double timely_share_;
  Vec<double> weights_, rates_;
  double last_weight_ = 0, last_rate_ = 0;
};

}  // namespace

LiveEdges::LiveEdges(const WeightedGraph& weighted)
    : is_threshold(weighted.scenario().is_threshold()),
      sources(weighted.graph().sources.values),
      delays(timely_delays(weighted.scenario())) {
  const auto build = [&] {
    Vec<Node> new_nodes(weighted.node_count());
    Vec<AliasSlot> new_slots(weighted.is_even() ? 0 : sources.size());
    parallel_ranges(new_nodes.size(), kItemsPerTask, [&](size_t begin, size_t end) {
      NodeDescriber describer(weighted, new_nodes, new_slots);
      for (size_t node = begin; node < end; ++node) {
        checkpoint();
        describer.describe(static_cast<NodeId>(node));
      }
    });
    nodes = std::move(new_nodes);
    slots = std::move(new_slots);
  };
  weighted.share("live_edges", build, nodes, slots);
}

}  // namespace influence
