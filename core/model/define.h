// Models whose weights come from a rule instead of a log.
#pragma once

#include "core/model/feature_numbers.h"

namespace influence {

enum class WeightScheme : uint8_t { kGiven, kWeightedCascade, kScaledWeightedCascade, kTrivalency };

struct DefineOptions {
  WeightScheme scheme = WeightScheme::kGiven;
  Diffusion diffusion = Diffusion::kLinearThreshold;
  double alpha = 0.2;
  double full_match_factor = 5;
  uint64_t random_seed = 0;
};

ModelData define_model(NetworkBuilder::Built built, const DefineOptions& options, const FeatureNumbers& numbers = {});

}  // namespace influence
