// Measures any number of launches by forward sampling, a group of lanes at a time.
#pragma once

#include "core/base/random.h"
#include "core/estimate/driver.h"
#include "core/estimate/lane_sampler.h"

namespace influence {

// What the figures are. Each is of value beyond the launch's own seeds.
enum class Comparison : uint8_t {
  kAlone,         // each launch in a group of its own
  kSideBySide,    // each launch
  kChain,         // each launch, such that neighbours differ on common random numbers
  kChainGains,    // the same, less the first
  kAgainstFirst,  // the first launch, then each other less the first, on common random numbers
};

class ForwardEstimator {
 public:
  // `guide_for(launch)` gives the table for the group that starts there. The arguments must outlive this.
  ForwardEstimator(const Scenario& scenario, Span<Launch> launches, Comparison comparison,
                   std::function<Guide(size_t launch)> guide_for, uint64_t random_seed);

  Measurement measure(double work);

  // The work that one measurement takes even if no seed reaches anybody.
  double least_work() const;

 private:
  bool has_reference() const { return comparison_ >= Comparison::kChain; }
  LaneSampler& sampler_for(size_t group, size_t first, size_t end);

  const Scenario& scenario_;
  Span<Launch> launches_;
  Comparison comparison_;
  std::function<Guide(size_t)> guide_for_;
  Random random_;
  size_t per_group_;
  Vec<Tuning> tunings_;  // by group
  std::optional<LaneSampler> sampler_;
};

}  // namespace influence
