#pragma once

#include "core/model/model.h"

namespace influence {

// The nodes that are likely to act on anything, likeliest first. Left out are those without an action or an edge.
struct Regulars {
  explicit Regulars(const Model& model);

  // 0 for a node that is left out, or is not the model's.
  static double weight_of(const Model& model, NodeId node);
  // The place in `nodes` at which the sum of the weights passes this.
  size_t place_at(double weight) const {
    return std::ranges::upper_bound(weight_before.begin() + 1, weight_before.end() - 1, weight) -
           weight_before.begin() - 1;
  }

  Frozen<NodeId> nodes;
  Frozen<double> weight_before;  // and then that of all
};

}  // namespace influence
