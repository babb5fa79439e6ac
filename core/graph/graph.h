#pragma once

#include "core/graph/ids.h"

namespace influence {

// A directed graph without self-loops or parallel edges: for each target, its ascending sources. An edge's id is its
// position in `sources.values`, so the edges into a node are contiguous.
struct Graph {
  FrozenLists<NodeId> sources;

  uint32_t node_count() const { return sources.count(); }
  uint32_t edge_count() const { return static_cast<uint32_t>(sources.values.size()); }
  uint32_t in_degree(NodeId node) const { return sources.length(node); }
  NodeId source(EdgeId edge) const { return sources.values[edge]; }
  std::optional<EdgeId> find_edge(NodeId source, NodeId target) const;
};

// By node.
struct OutDegrees : Vec<uint32_t> {
  explicit OutDegrees(const Graph& graph);
};

struct OutEdge {
  NodeId target;
  EdgeId edge;
};

// For each source, its edges by ascending target.
Lists<OutEdge> list_out_edges(const Graph& graph);

}  // namespace influence
