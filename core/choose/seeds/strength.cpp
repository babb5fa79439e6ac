#include "core/choose/seeds/strength.h"

namespace influence {

OutWeights::OutWeights(const WeightedGraph& weighted) : Vec<float>(weighted.node_count()) {
  weighted.for_each_edge(
      [&](NodeId source, NodeId /*target*/, double weight) { (*this)[source] += static_cast<float>(weight); });
}

NodeId strongest_like(NodeId pick, const SetSample& sample, Span<NodeId> candidates) {
  // The luckiest of many equal nodes leads by about this many sets, which are small ones that it happens to be in.
  constexpr uint32_t kLuckySets = 3;
  const WeightedGraph& weighted = sample.sampler().weighted();
  const Vec<uint8_t> has_pick = sample.sets_with(pick);
  Vec<uint32_t> shared(weighted.node_count());
  sample.for_each_member([&](NodeId node, uint32_t set) { shared[node] += has_pick[set]; });
  NodeId strongest = pick;
  for (const NodeId node : candidates) {
    if (node == pick || shared[node] == 0 || shared[node] + kLuckySets < shared[pick]) continue;
    const auto& strength = weighted.table<OutWeights>();
    if (strength[node] > strength[strongest]) strongest = node;
  }
  return strongest;
}

}  // namespace influence
