// How often a message reaches each node, in the worlds that simulations list.
#pragma once

#include "core/diffusion/weighted_graph.h"

namespace influence {

inline constexpr int64_t kMaxRuns = 1'000'000'000;

// Enough to measure any probability within the tolerance, even one half, whose interval is the widest.
uint64_t runs_for(double tolerance);

// For each node, the number of runs that reached it.
Vec<uint32_t> count_reach(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t runs, uint64_t random_seed);

// As many of the wanted runs as the work budget allows, judged from a pilot in other worlds.
uint64_t affordable_runs(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t wanted, uint64_t random_seed);

}  // namespace influence
