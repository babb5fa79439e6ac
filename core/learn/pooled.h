#pragma once

#include "core/learn/fitted_weights.h"
#include "core/learn/observations.h"

namespace influence {

FittedWeights fit_pooled(const Network& network, Diffusion diffusion, const Evidence& evidence, const Catalog& catalog,
                         Span<float> slack);

}  // namespace influence
