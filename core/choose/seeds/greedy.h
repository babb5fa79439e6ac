// Greedy maximum coverage of a sample, with an upper bound on what any allowed choice covers.
#pragma once

#include "core/choose/seeds/marginals.h"

namespace influence {

// What may be chosen.
struct SeedLimits {
  size_t count = 0;
  Span<NodeId> candidates;  // ascending, unless for `Greedy` alone; with costs, each within the budget
  Span<double> costs{};     // by node; empty without a budget
  double budget = 0;
};

struct Cover {
  Vec<Offer> picks;
  double gain = 0;        // over the sample's settled nodes
  double bound = 0;       // on the gain of any choice within the limits
  double next_score = 0;  // of the best candidate left
  double promise = 0;     // the share of the bound that the method reaches on any sample
};

class Greedy {
 public:
  explicit Greedy(const SeedLimits& limits) : limits_(limits) {}

  // Chooses what the limits allow after `fixed`, which are among the sample's settled nodes. Without `needs_bound`, the
  // cover has a looser bound.
  Cover cover(const SetSample& sample, Span<NodeId> fixed, bool needs_bound = false);

 private:
  // A way to order the candidates: any allowed choice has prices that add up to at most `capacity`.
  struct Pricing {
    Vec<double> prices;
    double capacity;
  };

  Cover cover_by(const Pricing& pricing, const SetSample& sample, Span<NodeId> fixed, bool needs_bound);
  Pricing blend(double weight_of_count) const;

  SeedLimits limits_;
  bool has_run_dry_ = false;  // an earlier shortlist was too short, so the next ones start out longer
  MemberCounts counts_;
};

}  // namespace influence
