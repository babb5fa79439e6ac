#pragma once

#include "core/spread/proposals.h"
#include "core/spread/samples.h"

namespace influence {

// What all samplers of one campaign share.
class Terrain {
 public:
  // Rare large cascades get special care unless they add less than the `negligible` share of the spread.
  // Preparations stay in proportion to `work_cap`.
  Terrain(const Campaign& campaign, double negligible, double work_cap = Precision().work_cap);

  const Campaign& campaign() const { return campaign_; }
  double negligible() const { return negligible_; }
  double work_cap() const { return work_cap_; }
  double mean_value() const { return mean_value_; }
  // A table that serves any message.
  const Proposals& general_proposals();

 private:
  Campaign campaign_;
  double negligible_;
  double work_cap_;
  double mean_value_ = 1;
  std::optional<Proposals> valued_proposals_;
};

// Draws samples of the spread of up to kMostLanes messages, under either diffusion.
class Sampler {
 public:
  Sampler(Terrain& terrain, Span<Message> messages, uint64_t random_seed);
  ~Sampler();

  // Samples that take about `work` in all, or as little as is possible.
  Samples sample_within(double work);
  // Adds `count` samples of the given effort, or just one if it turns out exact.
  void extend(Samples& samples, size_t count);
  // Announces this much work, which may pay for a table of its own. Earlier samples can no longer be extended if it
  // returns true.
  bool prepare_for(double work);

  // Fits how the spread follows the draws' luck, and takes that out of `pilot` and of all later samples. The fit makes
  // the pilot biased, but not them.
  void discount_luck(Samples& pilot);

  class Kernel;

 private:
  Terrain& terrain_;
  FeatureLanes features_;
  std::unique_ptr<Kernel> kernel_;
  std::optional<Proposals> own_proposals_;
  const Proposals* proposals_ = nullptr;
  size_t message_count_;
  uint64_t random_seed_;
  uint64_t draws_ = 0;
  double work_per_draw_ = 1;
  LaneValues<kMostLanes> luck_slopes_{};
};

}  // namespace influence
