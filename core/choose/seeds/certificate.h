// The share of the optimum that chosen seeds are sure to reach, as in OPIM (Tang, Tang, Xiao and Yuan, 2018): a lower
// bound on their spread from fresh sets, over an upper bound on the optimum from the sets that chose them.
#pragma once

#include "core/choose/seeds/greedy.h"

namespace influence {

// All the shares that one certifier returns hold together with probability 1 - min(1 / nodes, 0.001), provided that it
// sees at most kMaxSamples samples, at sizes that `round_size` gives.
class Certifier {
 public:
  static constexpr unsigned kMaxSamples = 8;
  static uint64_t round_size(double size);

  Certifier(SetSampler& sampler, uint64_t random_seed);

  // `seeds` are the sample's settled nodes and the cover's picks.
  struct Claim {
    const SetSample& sample;
    const Cover& cover;
    Span<NodeId> seeds;
  };

  // How many fresh sets should show a share of `goal`. Infinite if the sample itself shows that none would.
  double sets_to_show(const Claim& claim, double goal) const;
  double certify(const Claim& claim, double fresh_sets);

 private:
  double upper_bound(const Claim& claim) const;
  double next_surprise() const;

  SetSampler& sampler_;
  uint64_t random_seed_;
  double failure_odds_;
  unsigned checks_ = 0;
};

}  // namespace influence
