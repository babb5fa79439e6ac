// How much a choice of seeds owes to weights that the log leaves in doubt: it is made again for plausible ones.
#pragma once

#include "core/choose/seeds/choose_seeds.h"

namespace influence {

inline constexpr int64_t kMostStabilityDraws = 1000;

// For each of `picks`, the share of the draws in which the request picks it. The model has a posterior.
Vec<double> measure_stability(const Scenario& scenario, SeedRequest request, Span<NodeId> picks, size_t draws);

}  // namespace influence
