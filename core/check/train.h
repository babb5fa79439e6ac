// From a log to a model, by way of a check on the latest part of the log.
#pragma once

#include "core/learn/fit.h"

namespace influence {

struct TrainOptions {
  FitOptions fit{};
  double holdout = 0;  // the largest share of the actions to hold out
  std::optional<double> min_auc{};
  uint64_t random_seed = 0;
};

// The model's summary has what training measured.
ModelData train(Network network, const IdDictionary& items, const History& history, const TrainOptions& options);

}  // namespace influence
