#pragma once

#include "core/base/memory.h"

namespace influence {

// What a learner finds. Each becomes the model's array of the same name.
struct FittedWeights {
  Vec<double> base, boost;  // by edge
  Vec<double> strength;     // by feature
};

}  // namespace influence
