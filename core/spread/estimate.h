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
  double work_cap = 1e8;  // in visits of an edge or a node: a few seconds
};

struct Estimate {
  double spread = 0;    // seeds included
  double error = 0;     // the half-width of the 95% interval
  bool capped = false;  // the cap on the work left the error above the tolerance
};

// Derives the tables that estimates share. After this, tasks may each make their own estimates.
void prepare_estimates(const Model& model);

Estimate estimate_spread(const Campaign& campaign, const Message& message, const Precision& precision);

// The spread of `base` with the first 0, 1, 2, ... of `picks`. Neighbours differ by a gain that is measured on common
// random numbers. The tolerance holds for the last.
Vec<Estimate> estimate_ranking(const Campaign& campaign, const Message& base, Span<FeatureId> picks,
                               const Precision& precision);

// The spread of each message, on common random numbers. The tolerance holds for each.
Vec<Estimate> estimate_messages(const Campaign& campaign, Span<Message> messages, const Precision& precision);

}  // namespace influence
