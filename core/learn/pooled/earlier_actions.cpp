#include "core/learn/pooled/earlier_actions.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/learn/pooled/shared_sums.h"

namespace influence {
namespace {

struct Exposures {
  std::array<CoverSum, kTriggers> all, at_risk;

  Exposures& operator+=(const Exposures& other) {
    for (size_t trigger = 0; trigger < kTriggers; ++trigger) {
      all[trigger] += other.all[trigger];
      at_risk[trigger] += other.at_risk[trigger];
    }
    return *this;
  }
};

class Counter {
 public:
  Counter(const Facts& facts, Span<Vec<uint32_t>> communities) : facts_(facts), communities_(communities) {
    for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
      for (NodeId node = 0; node < facts.node_count(); ++node) {
        checkpoint();
        const uint32_t group = group_of(trigger, node);
        if (group >= actions_[trigger].size()) actions_[trigger].resize(group + 1);
        actions_[trigger][group] += facts.log().first.length(node);
      }
    }
  }

  uint32_t group_of(size_t trigger, NodeId node) const {
    return trigger == kCrowd ? 0 : communities_[trigger - kCoarseCommunity][node];
  }
  double actions_around(size_t trigger, NodeId node) const { return actions_[trigger][group_of(trigger, node)]; }

  // Calls visit(trigger, events) for the item's actions as a whole and in each community, each in order of time.
  template <class Visit>
  void for_each_group(ItemId item, const Visit& visit) {
    const Span<Event> events = facts_.events[item];
    if (events.empty()) return;
    for (const Event& event : events) {
      for (const Vec<uint32_t>& level : communities_) __builtin_prefetch(&level[event.node]);
    }
    visit(kCrowd, events);
    auto& [keys, sorted] = buffers_.local();
    for (size_t trigger = kCoarseCommunity; trigger < kTriggers; ++trigger) {
      keys.clear();
      sorted.clear();
      for (uint32_t place = 0; place < events.size(); ++place)
        keys.push_back(uint64_t{group_of(trigger, events[place].node)} << 32 | place);
      sort_cancellably(keys);
      for (const uint64_t key : keys) sorted.push_back(events[static_cast<uint32_t>(key)]);
      for (size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
        while (end < keys.size() && keys[end] >> 32 == keys[begin] >> 32) ++end;
        visit(trigger, Span<Event>(sorted).subspan(begin, end - begin));
      }
    }
  }

  // Calls visit(place, bin, count) for each event and each bin in which others came before it or with it.
  template <class Visit>
  void for_each_count(Span<Event> events, const Visit& visit) const {
    std::array<uint32_t, kLagBins> first_in{};
    for (uint32_t place = 0, tied_until = 0; place < events.size() && events.size() > 1; ++place) {
      checkpoint();
      const double time = events[place].time;
      while (tied_until < events.size() && events[tied_until].time <= time) ++tied_until;
      for (uint32_t end = tied_until; end > 0;) {
        const uint8_t bin = facts_.bins.of(time - events[end - 1].time);
        const double earliest = bin + 1 == kLagBins ? -kNever : time + facts_.bins.tick / 2 - facts_.bins.end(bin);
        // Rounding at huge times must not stall the walk.
        uint32_t& first = first_in[bin] = std::min(first_in[bin], end - 1);
        while (first + 1 < end && events[first].time <= earliest) ++first;
        const uint32_t count = end - first - (end == tied_until ? 1 : 0);
        if (count > 0) visit(place, bin, count);
        end = first;
      }
    }
  }

 private:
  const Facts& facts_;
  Span<Vec<uint32_t>> communities_;
  std::array<Vec<double>, kTriggers> actions_;  // by group
  PerWorker<std::pair<Vec<uint64_t>, Vec<Event>>> buffers_;
};

}  // namespace

EarlierActions count_earlier_actions(const Facts& facts, Span<Vec<uint32_t>> communities) {
  Counter counter(facts, communities);
  const uint32_t items = facts.log().item_count;
  EarlierActions result;
  Vec<uint32_t>& offsets = result.by_entry.offsets;
  offsets.assign(facts.action_count() + 2, 0);
  SharedSums later_actions(size_t{facts.node_count()} * kTriggers);

  // The first pass sizes the lists. A node that has acted takes its share of the activity out of the risk set.
  const auto exposures = sum_over_keys<Exposures>(items, [&](ItemId item, Exposures& sums) {
    const SharedSums::Adder later = later_actions.adder();
    for (const Event& event : facts.events[item]) {
      __builtin_prefetch(&offsets[event.entry + 2], 1);
      __builtin_prefetch(&facts.log().first.offsets[event.node]);
      later.prefetch(size_t{event.node} * kTriggers + kCoarseCommunity);
    }
    counter.for_each_group(item, [&](size_t trigger, Span<Event> events) {
      const double around = counter.actions_around(trigger, events[0].node);
      const auto share_of = [&](const Event& event) { return facts.log().first.length(event.node) / around; };
      const auto cover_of = [&](const Event& event) { return facts.bins.cover(facts.history.end - event.time); };
      double taken = 0;
      for (size_t place = 0, tied_from = 0; place < events.size(); ++place) {
        for (; events[tied_from].time < events[place].time; ++tied_from) taken += share_of(events[tied_from]);
        const LagBins::Cover cover = cover_of(events[place]);
        sums.all[trigger].add(cover, 1);
        sums.at_risk[trigger].add(cover, 1 - taken - share_of(events[place]));
        if (place + 1 < events.size())
          later.add(events[place].node * kTriggers + trigger, static_cast<double>(events.size() - place - 1));
      }
      uint32_t known = UINT32_MAX;
      LagBins::Cover cover{};
      double share = 0;
      counter.for_each_count(events, [&](uint32_t place, uint8_t bin, uint32_t count) {
        ++offsets[events[place].entry + 2];
        if (std::exchange(known, place) != place)
          std::tie(cover, share) = std::pair(cover_of(events[place]), share_of(events[place]));
        if (cover.bin <= bin) return;
        sums.at_risk[trigger].add(cover, -share * count);
        sums.at_risk[trigger].add({bin, bin == 0 ? 1 : 0.5}, share * count);
      });
    });
  });
  size_t total = 0;
  for (uint32_t& offset : offsets) offset = Lists<PackedCount>::checked_offset(total += offset);
  result.by_entry.values.resize(total);
  for_each_key(items, [&](ItemId item) {
    for (const Event& event : facts.events[item]) __builtin_prefetch(&offsets[event.entry + 1], 1);
    for (const Event& event : facts.events[item])
      __builtin_prefetch(result.by_entry.values.data() + offsets[event.entry + 1], 1);
    counter.for_each_group(item, [&](size_t trigger, Span<Event> events) {
      counter.for_each_count(events, [&](uint32_t place, uint8_t bin, uint32_t count) {
        result.by_entry.values[offsets[events[place].entry + 1]++] = {part_of(trigger, bin), count};
      });
    });
  });
  offsets.pop_back();

  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    const ByBin all = exposures.all[trigger].by_bin();
    std::ranges::transform(all, exposures.at_risk[trigger].by_bin(), result.exposures[trigger].begin(),
                           [](double most, double at_risk) { return std::max(at_risk, kLeastFree * most); });
  }
  result.still_free.resize(facts.node_count());
  later_actions.for_each([&](size_t index, float later) {
    const auto node = static_cast<NodeId>(index / kTriggers);
    const size_t trigger = index % kTriggers;
    if (trigger == kLaunch) return;
    const double lost = later / (counter.actions_around(trigger, node) + 1);
    result.still_free[node][trigger] = static_cast<float>(std::max(1 - lost, kLeastFree));
    result.still_free[node][kLaunch] = result.still_free[node][kCrowd];
  });
  return result;
}

}  // namespace influence
