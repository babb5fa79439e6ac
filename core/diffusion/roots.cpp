#include "core/diffusion/roots.h"

#include <numeric>

namespace influence {
namespace {

Vec<NodeId> every_node(size_t count) {
  Vec<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

}  // namespace

Roots::Roots(const WeightedGraph& weighted) {
  Frozen<double> total;
  const auto build = [&] {
    *this = Roots(weighted.table<LiveEdges>(), {});
    total = Vec<double>{sampled_value};
  };
  weighted.share("roots", build, slots, total);
  sampled_value = total[0];
}

Roots::Roots(const LiveEdges& live, Span<double> values) : Roots(live, values, every_node(live.nodes.size())) {}

Roots::Roots(const LiveEdges& live, Span<double> values, Span<NodeId> among) {
  Vec<NodeId> nodes;
  Vec<double> weights;
  nodes.reserve(among.size());
  weights.reserve(among.size());
  for (const NodeId node : among) {
    const double weight = (values.empty() ? 1 : values[node]) * live.nodes[node].any;
    if (weight == 0) continue;
    nodes.push_back(node);
    weights.push_back(weight);
    sampled_value += weight;
  }
  Vec<AliasSlot> table(nodes.size());
  build_alias(nodes, weights, sampled_value, table.data());
  slots = std::move(table);
}

}  // namespace influence
