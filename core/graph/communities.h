// Groups of nodes with more edges among them than their degrees explain, whatever the edges' direction.
#pragma once

#include "core/graph/graph.h"

namespace influence {

struct Communities {
  Vec<uint32_t> of_node;  // below `count`; nodes without edges share one
  uint32_t count = 0;
};

// Coarse and then fine. They depend on the graph alone.
std::array<Communities, 2> find_communities(const Graph& graph);

// Spares a second fit on the same graph the search.
class CommunityMemo {
 public:
  const std::array<Communities, 2>& of(const Graph& graph) {
    // The copy shares the graph's arrays, so no other graph can have their address.
    if (graph.sources.offsets.data() != graph_.sources.offsets.data()) {
      communities_ = find_communities(graph);
      graph_ = graph;
    }
    return communities_;
  }

 private:
  Graph graph_;
  std::array<Communities, 2> communities_;
};

}  // namespace influence
