#include "core/graph/graph.h"

#include <algorithm>

namespace influence {

std::optional<EdgeId> Graph::find_edge(NodeId source, NodeId target) const {
  const Span<NodeId> candidates = sources[target];
  if (candidates.empty()) return std::nullopt;
  // A binary search without branches to mispredict.
  uint32_t found = 0;
  for (size_t length = candidates.size(); length > 1; length -= length / 2) {
    found += candidates[found + length / 2] <= source ? length / 2 : 0;
  }
  if (candidates[found] != source) return std::nullopt;
  return sources.begin(target) + found;
}

OutDegrees::OutDegrees(const Graph& graph) : Vec<uint32_t>(graph.node_count()) {
  for (const NodeId source : graph.sources.values) {
    checkpoint();
    ++(*this)[source];
  }
}

Lists<OutEdge> list_out_edges(const Graph& graph) {
  return group_by_key<OutEdge>(graph.node_count(), [&](const auto& add) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
        add(graph.source(edge), OutEdge{target, edge});
      }
    }
  });
}

}  // namespace influence
