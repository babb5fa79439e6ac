// Checks that stored arrays are safe to compute with. Whoever owns the table can write any bytes into it.
#pragma once

#include "core/model/model.h"

namespace influence {

// Unless it holds, throws that the model is damaged. `what` is a plural, such as "edges".
void require_in_range(bool holds, const char* what);

// Throws unless every length, index and number is one that the kernels can take.
void validate_model(const ModelData& model);

}  // namespace influence
