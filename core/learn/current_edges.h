// The edges that a history ends with.
#pragma once

#include "core/evidence/history.h"
#include "core/graph/graph.h"

namespace influence {

struct CurrentEdges {
  Graph graph;
  Vec<double> linked_at;  // as in History
};

// The `given` edges that were linked by the history's end, and the pairs of its referrals.
CurrentEdges find_current_edges(const Graph& given, const History& history);

}  // namespace influence
