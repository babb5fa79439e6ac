// Maximin influence maximisation (Tsang, Wilder, Rice, Tambe and Zick, 2019): seeds for the least-reached group.
//
// Each group has reverse-reachable sets of its own, so a small one is known as well as a large one. The options are
// what greedy picks for each group alone, the nodes that do most for all together, and the plain seeds. `cover_fairly`
// chooses among them, first on a pilot, which tells how many sets each group needs.
#pragma once

#include "core/choose/seeds/choose_seeds.h"

namespace influence {

// There is at least one list. Each ascends, is worth more than 0, and must outlive its group.
Vec<Group> make_groups(const SetSampler& sampler, const Lists<NodeId>& members);

// `plain` are what the sampler has just chosen for this request; the work here is a multiple of that. What no group can
// use goes to total spread.
Vec<NodeId> choose_fair_seeds(SetSampler& sampler, const SeedRequest& request, Span<Group> groups, Span<NodeId> plain);

}  // namespace influence
