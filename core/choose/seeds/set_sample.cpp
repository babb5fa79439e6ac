#include "core/choose/seeds/set_sample.h"

namespace influence {
namespace {

SetSample::Block keep_unstopped(const SetSearch& search, bool any_stopped) {
  const Span<NodeId> members = search.members();
  const Span<SetNumber> sets = search.sets();
  if (!any_stopped) return {{members.begin(), members.end()}, {sets.begin(), sets.end()}};
  const size_t kept = std::ranges::count_if(sets, [&](SetNumber set) { return !search.stopped()[set]; });
  SetSample::Block block{Vec<NodeId>(kept + 1), Vec<SetNumber>(kept + 1)};
  for (size_t entry = 0, next = 0; entry < members.size(); ++entry) {
    block.members[next] = members[entry];
    block.sets[next] = sets[entry];
    next += search.stopped()[sets[entry]] ? 0 : 1;
  }
  block.members.pop_back();
  block.sets.pop_back();
  return block;
}

}  // namespace

double SetSample::settled_spread() const {
  double unsampled = 0;
  for (const NodeId node : settled_) unsampled += unsampled_value(node);
  return unsampled + unit() * static_cast<double>(stopped_);
}

Vec<uint8_t> SetSample::sets_with(NodeId node) const {
  Vec<uint8_t> has_node(set_numbers_);
  for_each_member([&](NodeId member, uint32_t set) {
    if (member == node) has_node[set] = 1;
  });
  return has_node;
}

void SetSample::grow_to(uint64_t size) {
  struct Drawn {
    Block block;
    size_t set_numbers, stopped;
  };
  PerWorker<Vec<Drawn>> drawn;
  work_ += sampler_.draw(
      {roots(), size - size_, settled_, substream(random_seed_, size_), work_per_set()}, [&](const SetSearch& search) {
        const size_t stopped = search.stopped().count();
        drawn.local().push_back({keep_unstopped(search, stopped > 0), search.roots().size(), stopped});
      });
  size_ = size;
  // The order of the blocks depends on the threads, but only counts are ever taken from them.
  drawn.for_each([&](Vec<Drawn>& list) {
    for (auto& [block, set_numbers, stopped] : list) {
      block.first_set = set_numbers_;
      set_numbers_ = Lists<NodeId>::checked_offset(set_numbers_ + set_numbers);
      stopped_ += stopped;
      members_ += static_cast<double>(block.members.size());
      blocks_.push_back(std::move(block));
    }
  });
}

}  // namespace influence
