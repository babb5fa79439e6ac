// The reverse-reachable sets that seeds are chosen on.
#pragma once

#include "core/diffusion/set_sampler.h"

namespace influence {

// Sets that hold one of the settled nodes are covered whatever is chosen, so they are only counted.
class SetSample {
 public:
  struct Block {
    Vec<NodeId> members;
    Vec<SetNumber> sets;
    uint32_t first_set = 0;  // added to the set numbers, it makes them unique in the sample
  };

  SetSample(SetSampler& sampler, Vec<NodeId> settled, uint64_t random_seed)
      : sampler_(sampler), settled_(std::move(settled)), random_seed_(random_seed) {}

  void grow_to(uint64_t size);

  const SetSampler& sampler() const { return sampler_; }
  Span<NodeId> settled() const { return settled_; }
  Span<Block> blocks() const { return blocks_; }
  uint64_t size() const { return size_; }
  uint32_t set_numbers() const { return set_numbers_; }
  double members() const { return members_; }
  double work_per_set() const { return size_ == 0 ? 0 : work_ / static_cast<double>(size_); }

  // The spread that one set stands for.
  double unit() const { return sampler_.roots().sampled_value / static_cast<double>(size_); }
  double settled_spread() const { return sampler_.unsampled_value(settled_) + unit() * static_cast<double>(stopped_); }

 private:
  SetSampler& sampler_;
  Vec<NodeId> settled_;
  uint64_t random_seed_;
  Vec<Block> blocks_;
  uint64_t size_ = 0, stopped_ = 0;
  uint32_t set_numbers_ = 0;
  double members_ = 0, work_ = 0;
};

}  // namespace influence
