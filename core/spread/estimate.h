// Unbiased estimates of spread, with 95% intervals.
#pragma once

#include "core/model/model.h"

namespace influence {

// Who gets the message first, and what reaching each node is worth.
struct Campaign {
  const Model& model;
  Span<NodeId> seeds;     // ascending
  Span<double> values{};  // by node; empty if each is worth 1

  double value(NodeId node) const { return values.empty() ? 1 : values[node]; }

  double seed_value() const {
    double total = 0;
    for (const NodeId seed : seeds) total += value(seed);
    return total;
  }
};

struct Precision {
  double tolerance = 0.01;  // of the spread beyond the seeds
  uint64_t random_seed = 0;
};

struct Estimate {
  double spread = 0;    // seeds included
  double error = 0;     // the half-width of the 95% interval
  bool capped = false;  // the cap on the work left the error above the tolerance
};

}  // namespace influence
