#include "core/graph/graph.h"

#include <algorithm>

namespace influence {

std::optional<EdgeId> Graph::find_edge(NodeId source, NodeId target) const {
  const Span<NodeId> candidates = sources[target];
  const auto found = std::lower_bound(candidates.begin(), candidates.end(), source);
  if (found == candidates.end() || *found != source) return std::nullopt;
  return sources.begin(target) + static_cast<uint32_t>(found - candidates.begin());
}

OutEdges::OutEdges(const Graph& graph)
    : Lists<OutEdge>(group_by_key<OutEdge>(graph.node_count(), [&](const auto& add) {
        for (NodeId target = 0; target < graph.node_count(); ++target) {
          for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
            add(graph.source(edge), OutEdge{target, edge});
          }
        }
      })) {}

}  // namespace influence
