#pragma once

#include "core/graph/ids.h"

namespace influence {

struct Adopter {
  NodeId node;
  double probability;
};

// Keeps the k likeliest, in that order.
void keep_likeliest(Vec<Adopter>& adopters, size_t k);

}  // namespace influence
