#pragma once

#include "core/learn/fitted_weights.h"
#include "core/learn/observations.h"

namespace influence {

// Under LT the weights into a node are rescaled to a sum of 1, which would lose adoptions where free weights add up to
// more. This turns the free `weights` into those whose effective weights come closest to them in expected log
// loss, and that predict as many adoptions in all.
void fit_to_threshold(const Graph& graph, FittedWeights& weights, const Observations& observations,
                      const Matches& matches);

}  // namespace influence
