// Adaptive and non-adaptive greedy, played in the same sampled worlds.
#pragma once

#include "core/rounds/feedback.h"
#include "core/seeding/choose_seeds.h"
#include "core/spread/estimate.h"

namespace influence {

struct AdaptivityRequest {
  SeedRequest seeds;
  Span<double> values;
  Feedback feedback = Feedback::kFull;
  size_t batch = 1;
  std::optional<size_t> worlds{};  // at least 2; by default 100, or as many as the cap on the work allows
};

struct Adaptivity {
  Estimate adaptive, nonadaptive;
  std::optional<Estimate> ratio;  // unless nothing of value is reached
  size_t worlds = 0;
  bool capped = false;
};

Adaptivity compare_adaptivity(const WeightedGraph& weighted, const AdaptivityRequest& request);

}  // namespace influence
