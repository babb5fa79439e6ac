// What features add to a scenario's message, by sampling. `candidates` ascend and are not in the message.
#pragma once

#include "core/estimate/figure.h"
#include "core/estimate/spread.h"

namespace influence {

// The 300 most promising are sampled. Any others get the screen's figure, with an error that reaches its bound.
Vec<Figure> estimate_gains(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates,
                           const Precision& precision);

// The GREEDY of Khurana, Logins and Karras (2020): every step samples every candidate.
Message select_by_monte_carlo(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates, size_t k,
                              const Precision& precision);

}  // namespace influence
