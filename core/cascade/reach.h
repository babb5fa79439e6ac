// How often a message reaches each node.
#pragma once

#include "core/cascade/weighted_graph.h"

namespace influence {

inline constexpr int64_t kMaxRuns = 1'000'000'000;

// The world of a run, which is the same for every function that simulates.
uint64_t world_of_run(uint64_t random_seed, uint64_t run);

// For each node, the number of runs that reached it.
Vec<uint32_t> count_reach(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t runs, uint64_t random_seed);

// As many of the wanted runs as the cap on the work allows, judged from a pilot in other worlds.
uint64_t affordable_runs(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t wanted, uint64_t random_seed);

}  // namespace influence
