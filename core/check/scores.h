// How well a model's probabilities tell adopted exposures from the rest.
#pragma once

#include "core/check/level_counter.h"
#include "core/check/trial.h"

namespace influence {

struct Scores {
  uint64_t exposures = 0;
  uint64_t adoptions = 0;
  double predicted_adoptions = 0;
  double total_log_loss = 0;
  Vec<Level> levels;  // ascending: 0, and the probabilities of the adopted exposures

  // Ties count as half. Empty unless some exposures were adopted and some were not.
  std::optional<double> auc() const;
};

// Exact, in two passes: the first finds the levels, so memory follows the adoptions.
Scores score(const Trial& trial);

// Predicting an adoption at a probability of `threshold` or more.
struct RocPoint {
  double threshold;
  double false_positive_rate;
  double true_positive_rate;
};

// At most `points` points, evenly spaced along the curve and ending at (1, 1). None where there is no AUC.
Vec<RocPoint> roc_curve(const Scores& scores, size_t points);

}  // namespace influence
