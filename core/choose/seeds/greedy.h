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
  // Without `needs_bound`, a cover has a looser bound.
  explicit Greedy(const SeedLimits& limits, bool needs_bound = true) : limits_(limits), needs_bound_(needs_bound) {}

  // Chooses what the limits allow after `fixed`, which are among the sample's settled nodes.
  Cover cover(const SetSample& sample, Span<NodeId> fixed);

 private:
  // A way to order the candidates: any allowed choice has prices that add up to at most `capacity`.
  struct Pricing {
    Vec<double> prices;
    double capacity;
  };

  Cover cover_by(const Pricing& pricing, const SetSample& sample, Span<NodeId> fixed);
  Pricing blend(double weight_of_count) const;

  SeedLimits limits_;
  bool needs_bound_;
  MemberCounts counts_;
};

}  // namespace influence
