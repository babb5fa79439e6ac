// A graph for a log that comes without one.
//
// Each action looks at the last few nodes that acted on its item before it. A pair of nodes is an edge if that happened
// on more items than their activity explains. Time and memory follow the number of actions, however viral an item is.
#pragma once

#include "core/evidence/history.h"
#include "core/graph/graph.h"

namespace influence {

// How many earlier actors an action looks at.
inline constexpr uint32_t kRecentActors = 12;

struct InferredEdges {
  Graph graph;
  Vec<uint8_t> is_marginal;  // as in History
};

InferredEdges infer_edges(const ActionLog& log, double max_delay);

}  // namespace influence
