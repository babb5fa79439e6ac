// Gains from samples, under LT or IC. `candidates` ascend and are not in `message`.
#pragma once

#include <optional>

#include "core/spread/estimate.h"

namespace influence {

struct Gain {
  double gain = 0;
  std::optional<double> error;  // empty for a first-order figure
};

// What each candidate adds. The few hundred most promising are sampled, and any others get a first-order figure.
Vec<Gain> estimate_gains(const Campaign& campaign, const Message& message, Span<FeatureId> candidates,
                         const Precision& precision);

// The paper's GREEDY: every step samples every candidate.
Message select_by_monte_carlo(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, size_t k,
                              const Precision& precision);

}  // namespace influence
