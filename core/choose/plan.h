// Seeds and features chosen together, by choosing each in turn for the other.
#pragma once

#include "core/choose/seeds/choose_seeds.h"
#include "core/estimate/spread.h"

namespace influence {

struct PlanRequest {
  Scenario scenario;  // with the features that are given
  SeedRequest seeds;
  Span<FeatureId> feature_candidates;
  size_t feature_count;
  Precision precision;
};

// Each in order of choice, without what was given.
struct Plan {
  Vec<NodeId> seeds;
  Message features;

  Vec<NodeId> all_seeds(const PlanRequest& request) const;
  Message message(const PlanRequest& request) const;
};

// Starts from the seeds for the given message and the features for those seeds, and returns another plan only if it is
// better beyond doubt.
Plan choose_plan(const PlanRequest& request);

}  // namespace influence
