// From a log to a model, by way of a check on items that are held out.
#pragma once

#include "core/check/scores.h"
#include "core/evidence/log_parts.h"

namespace influence {

enum class Method : uint8_t { kPooled, kCaca };

struct TrainOptions {
  Method method = Method::kPooled;
  Diffusion diffusion = Diffusion::kLinearThreshold;
  double max_delay = kNoMaxDelay;
  bool derives_interests = true;  // or keeps the network's
  std::optional<double> interest_threshold{};
  double holdout = 0;  // the largest share of the items to hold out
  std::optional<double> min_auc{};
  uint64_t random_seed = 0;
};

struct Training {
  ModelData model;  // its summary has what training measured
  size_t actions = 0;
};

Training train(Network network, const IdDictionary& items, const Catalog& catalog, const LogParts& parts,
               const TrainOptions& options);

// Fits weights, and interests if they are derived, to a log in memory.
Model refit(Network network, const ActionLog& log, const Catalog& catalog, const TrainOptions& options);

}  // namespace influence
