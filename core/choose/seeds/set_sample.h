// The reverse-reachable sets that seeds are chosen on.
#pragma once

#include "core/diffusion/set_sampler.h"

namespace influence {

// Some nodes whose reach is counted apart.
struct Group {
  Group(const SetSampler& sampler, Span<NodeId> nodes)
      : members(nodes),
        value(sampler.scenario().value(nodes)),
        roots(sampler.live(), sampler.scenario().values, nodes) {}

  bool has(NodeId node) const { return std::ranges::binary_search(members, node); }

  Span<NodeId> members;  // ascending
  double value;
  Roots roots;
};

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
  // Of the spread within a group, which must outlive this.
  SetSample(SetSampler& sampler, Vec<NodeId> settled, uint64_t random_seed, const Group& group)
      : SetSample(sampler, std::move(settled), random_seed) {
    group_ = &group;
  }

  // Spares the first sets the caution that unknown ones need.
  void expect_work_per_set(double work) { expected_work_ = work; }
  void grow_to(uint64_t size);

  const SetSampler& sampler() const { return sampler_; }
  Span<NodeId> settled() const { return settled_; }
  Span<Block> blocks() const { return blocks_; }
  uint64_t size() const { return size_; }
  uint32_t set_numbers() const { return set_numbers_; }
  double members() const { return members_; }
  double work_per_set() const { return size_ == 0 ? expected_work_ : work_ / static_cast<double>(size_); }

  // Calls visit(node, set number).
  template <class Visit>
  void for_each_member(const Visit& visit) const {
    for (const Block& block : blocks_) {
      checkpoint();
      for (size_t entry = 0; entry < block.members.size(); ++entry)
        visit(block.members[entry], block.first_set + block.sets[entry]);
    }
  }
  // By set number: 1 if the set holds the node.
  Vec<uint8_t> sets_with(NodeId node) const;

  // The spread that one set stands for.
  double unit() const { return roots().sampled_value / static_cast<double>(size_); }
  double unsampled_value(NodeId node) const {
    return group_ == nullptr || group_->has(node) ? sampler_.unsampled_value(node) : 0;
  }
  double settled_spread() const;

 private:
  const Roots& roots() const { return group_ == nullptr ? sampler_.roots() : group_->roots; }

  SetSampler& sampler_;
  const Group* group_ = nullptr;
  Vec<NodeId> settled_;
  uint64_t random_seed_;
  Vec<Block> blocks_;
  uint64_t size_ = 0, stopped_ = 0;
  uint32_t set_numbers_ = 0;
  double members_ = 0, work_ = 0, expected_work_ = 0;
};

}  // namespace influence
