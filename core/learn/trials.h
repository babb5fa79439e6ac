// Trials of edges: played in a known model, or read off an action log.
#pragma once

#include "core/diffusion/weighted_graph.h"
#include "core/evidence/action_log.h"

namespace influence {

struct EdgeTrial {
  NodeId source, target;
  bool succeeded;
};

// Every edge out of every node that the seeds reach in a world, in order of activation.
void play_trials(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t world,
                 const std::function<void(const EdgeTrial&)>& visit);

// A trial for each in-neighbour that acted on an item before the node did. If the node acted, the latest of them
// succeeded, unless that was `max_delay` or more before. Nodes of the log beyond the graph's are ignored.
void trials_of_log(const Graph& graph, const ActionLog& log, double max_delay,
                   const std::function<void(ItemId, const EdgeTrial&)>& visit);

// For each item, its place from 1 in the order of first actions.
Vec<uint32_t> rounds_of_items(const ActionLog& log);

}  // namespace influence
