#pragma once

#include "core/model/model.h"

namespace influence {

// A rough figure for what activating each node leads to, at the given matches; always above 0. The samplers steer by
// it, so it changes their variance but never their mean. `values` is empty if each node is worth 1.
Vec<float> rough_potential(const Model& model, Span<double> match, Span<double> values);

}  // namespace influence
