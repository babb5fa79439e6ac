#pragma once

#include "core/base/frozen.h"

namespace influence {

// How sure the learner is of the weights: enough to draw plausible ones.
struct Posterior {
  struct Settings {
    double level_error;   // the standard deviation of the logarithm of what multiplies all weights
    double appeal_shape;  // of the gamma distribution of an item's own appeal, whose mean is 1
  };
  Frozen<Settings> settings;  // one, or none if the weights are taken as certain

  // The shapes of independent gamma factors of mean 1 in each weight: by node, by node and by edge.
  Frozen<float> source_shapes, target_shapes, edge_shapes;
  Frozen<float> effect_errors;  // by feature: a standard deviation

  bool is_sound(size_t nodes, size_t edges, size_t features) const;
};

}  // namespace influence
