// Does a log support a model of influence, and of content? The pooled learner is fitted to it, and asked what it found.
#pragma once

#include <vector>

#include "core/learn/fit.h"

namespace influence {

enum class Verdict : uint8_t { kPass, kWarn, kFail, kSkipped };

struct Check {
  const char* name;
  Verdict verdict;
  const char* explanation;
  std::optional<double> figure{};
  std::optional<double> reference{};  // what the figure is compared with
};

// The checks "influence", "median_delay", "content" and "top_features". Whatever the options' method, they use the
// pooled learner, since no other tells influence from the background.
std::vector<Check> diagnose(const Network& network, const History& history, FitOptions options, uint64_t random_seed);

}  // namespace influence
