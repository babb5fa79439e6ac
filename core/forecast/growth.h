// How many more act on a live item, by what a model learned of items like it.
#pragma once

#include "core/estimate/outcomes.h"
#include "core/forecast/momentum.h"

namespace influence {

// The further actors within the horizon, whether the model knows them or not. No figure falls as the horizon grows, and
// none grows past the Growth's reach. `seen_by` is not set.
//
// The model has a Growth, and Momentum::prepare has run.
Outcomes forecast_growth(const Model& model, const LiveItem& item, double horizon, double confidence);

}  // namespace influence
