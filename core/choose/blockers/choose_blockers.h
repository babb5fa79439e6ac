// Influence minimisation: the nodes whose removal leaves the least spread from given sources.
//
// Greedy runs on a sample of worlds, which grows until the expected regret of the choice is small. Exchanges and a
// second start then improve it. Under LT the saving is submodular; under IC it is not, and no ratio is promised.
#pragma once

#include <functional>

#include "core/model/scenario.h"

namespace influence {

struct BlockRequest {
  Span<NodeId> sources;  // ascending, and not removed; they are never picked
  size_t count = 0;
  std::function<bool(NodeId)> is_candidate = [](NodeId) { return true; };
  Span<double> costs{};  // by node; empty without a budget
  double budget = 0;
  double epsilon = 0.01;  // twice the expected regret, as a share of the spread that is left
  uint64_t random_seed = 0;
};

struct ChosenBlockers {
  Vec<NodeId> nodes;    // fewer than allowed if no other saves anything in the sample
  bool capped = false;  // the cap on the work left the expected regret above that
};

ChosenBlockers choose_blockers(const Scenario& scenario, const BlockRequest& request);

}  // namespace influence
