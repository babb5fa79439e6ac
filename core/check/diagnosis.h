// Can a model be trusted? Each check compares the log with a copy in which one thing has been destroyed.
#pragma once

#include <vector>

#include "core/check/train.h"

namespace influence {

enum class Verdict : uint8_t { kPass, kWarn, kFail, kSkipped };

struct Check {
  const char* name;
  Verdict verdict;
  const char* explanation;
  std::optional<double> figure{};
  std::optional<double> reference{};  // what the figure is compared with
};

// Adoptions with the times shuffled within items, adoptions with the edges reversed, and the median delay.
std::vector<Check> check_timing(const Trial& trial, uint64_t random_seed);

// The AUC with the features shuffled among items, and how stable the top features are. Both refit the model on halves
// of the items, so the log may be the one that it was trained on.
std::vector<Check> check_content(const Trial& trial, const TrainOptions& options);

}  // namespace influence
