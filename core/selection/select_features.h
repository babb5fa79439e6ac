// Choosing features without a pruning threshold, under LT or IC. `candidates` ascend and are not in `message`.
#pragma once

#include "core/spread/estimate.h"

namespace influence {

// Greedy, then exchanges, since features can be worth more together than apart. Returns fewer than k once every
// remaining feature would lower the spread.
Message select_features(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, size_t k,
                        const Precision& precision);

}  // namespace influence
