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

}  // namespace influence
