// Choosing features to add to a scenario's message, under LT or IC. `candidates` ascend and are not in the message.
#pragma once

#include "core/estimate/spread.h"

namespace influence {

// Greedy, then exchanges, since features can be worth more together than apart. Each step screens all the candidates
// and holds a contest among them. Returns fewer than k once every remaining feature would lower the spread.
Message select_features(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates, size_t k,
                        const Precision& precision);

}  // namespace influence
