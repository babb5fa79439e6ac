// Influence maximisation: greedy on a growing sample of reverse-reachable sets, until a fresh sample certifies it.
#pragma once

#include "core/choose/seeds/greedy.h"

namespace influence {

struct SeedRequest {
  SeedLimits limits;
  Span<NodeId> given{};  // seeds already chosen, which are no candidates
  double epsilon = 0.01;
  uint64_t random_seed = 0;
  bool certifies = true;
};

struct ChosenSeeds {
  Vec<NodeId> nodes;
  // With probability 1 - min(1 / nodes, 0.001), the spread of these and the given seeds is at least this share of the
  // best that the limits allow. 0 unless the request certifies.
  double guarantee = 0;
  bool capped = false;  // the cap on the work left the guarantee below the method's promise less epsilon
};

ChosenSeeds choose_seeds(SetSampler& sampler, const SeedRequest& request);

}  // namespace influence
