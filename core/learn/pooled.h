#pragma once

#include "core/learn/observations.h"

namespace influence {

// Sets the weights and strengths of a model that has its graph, interests and diffusion.
void fit_pooled(Model& model, const Evidence& evidence, const Catalog& catalog, Span<float> slack);

}  // namespace influence
