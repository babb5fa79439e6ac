// The spread of adaptive greedy beside that of non-adaptive greedy.
//
// The adaptive policy is played in sampled worlds. A world's own outcome would miss rare cascades, so each world counts
// the expected gain of each wave, given what was observed before it. These add up to the same mean, with less variance
// (Rao-Blackwell). Under a deadline each wave has that long, and what has not arrived by then is lost.
#pragma once

#include "core/choose/rounds/feedback.h"
#include "core/choose/seeds/choose_seeds.h"
#include "core/estimate/spread.h"

namespace influence {

struct AdaptivityRequest {
  SeedRequest seeds;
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

// A deadline needs full feedback.
Adaptivity compare_adaptivity(const Scenario& scenario, const AdaptivityRequest& request);

}  // namespace influence
