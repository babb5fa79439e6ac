#include "core/learning/overlaps.h"

#include "core/log/build_lists.h"

namespace influence {
namespace {

// Finds the overlaps of one target at a time.
class OverlapFinder {
 public:
  OverlapFinder(const Graph& graph, const ActionLog& log, double max_delay)
      : graph_(graph), log_(log), max_delay_(max_delay), place_(log.item_count, kAbsent) {}

  void append(NodeId target, Vec<Overlap>& list) {
    own_ = log_.first[target];
    if (own_.empty() || graph_.in_degree(target) == 0) return;
    found_.clear();
    for (uint32_t place = 0; place < own_.size(); ++place) place_[own_[place].item] = place;
    for (EdgeId edge = graph_.sources.begin(target); edge < graph_.sources.end(target); ++edge) intersect(edge);
    for (const Action& action : own_) place_[action.item] = kAbsent;
    if (!found_.empty()) append_by_item(list);
  }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  // How many steps of a scan one binary search is worth.
  static constexpr size_t kSearchCost = 32;

  enum class Timing : uint8_t { kRecent, kLongBefore, kNotBefore };
  struct Found {
    uint32_t place;  // among the target's actions
    EdgeId edge;
    Timing timing;
  };

  void intersect(EdgeId edge) {
    checkpoint();
    const NodeId source = graph_.source(edge);
    const Span<Action> theirs = log_.first[source];
    const auto record = [&](const Action& action) {
      const uint32_t place = place_[action.item];
      const double time = own_[place].time;
      found_.push_back({place, edge,
                        action.time >= time                                ? Timing::kNotBefore
                        : log_.is_recent(source, action, time, max_delay_) ? Timing::kRecent
                                                                           : Timing::kLongBefore});
    };
    if (theirs.size() <= kSearchCost * own_.size()) {
      for (const Action& action : theirs) {
        if (place_[action.item] != kAbsent) record(action);
      }
      return;
    }
    auto next = theirs.begin();
    for (const Action& action : own_) {
      next = std::ranges::lower_bound(next, theirs.end(), action.item, {}, &Action::item);
      if (next != theirs.end() && next->item == action.item) record(*next);
    }
  }

  // A counting sort. Neighbours that all acted too long ago make an exposure like any other, and are left out.
  void append_by_item(Vec<Overlap>& list) {
    if (max_delay_ != kNoMaxDelay) {
      next_.assign(own_.size(), 0);
      for (const Found& found : found_) next_[found.place] += found.timing == Timing::kRecent ? 1 : 0;
      std::erase_if(found_,
                    [&](const Found& found) { return found.timing == Timing::kLongBefore && next_[found.place] == 0; });
    }
    next_.assign(own_.size(), 0);
    for (const Found& found : found_) ++next_[found.place];
    std::exclusive_scan(next_.begin(), next_.end(), next_.begin(), list.size());
    list.resize(list.size() + found_.size());
    for (const Found& found : found_) {
      checkpoint();
      list[next_[found.place]++] = {own_[found.place].item, found.edge, found.timing == Timing::kRecent};
    }
  }

  const Graph& graph_;
  const ActionLog& log_;
  double max_delay_;
  Span<Action> own_;
  Vec<uint32_t> place_;  // by item
  Vec<Found> found_;
  Vec<size_t> next_;  // by place
};

}  // namespace

Overlaps find_overlaps(const Graph& graph, const ActionLog& log, double max_delay) {
  if (graph.edge_count() > INT32_MAX) {
    throw Error(Fault::kLimitExceeded, "the graph has more than 2 billion edges", "Use a part of it.");
  }
  report_progress("finding adoptions");
  PerWorker<OverlapFinder> finders;
  return build_lists<Overlap>(graph.node_count(), [&](NodeId target, Vec<Overlap>& list) {
    finders.local(graph, log, max_delay).append(target, list);
  });
}

Overlaps merge_overlaps(const Overlaps& left, const Overlaps& right) {
  return build_lists<Overlap>(left.count(), [&](NodeId target, Vec<Overlap>& list) {
    std::ranges::merge(left[target], right[target], std::back_inserter(list), {}, &Overlap::item, &Overlap::item);
  });
}

Overlaps overlaps_without(const Overlaps& overlaps, Span<char> items) {
  return build_lists<Overlap>(overlaps.count(), [&](NodeId target, Vec<Overlap>& list) {
    std::ranges::copy_if(overlaps[target], std::back_inserter(list),
                         [&](const Overlap& overlap) { return items[overlap.item] == 0; });
  });
}

Vec<uint32_t> count_adoptions(const Overlaps& overlaps, uint32_t item_count) {
  Vec<uint32_t> adoptions(item_count);
  for (NodeId target = 0; target < overlaps.count(); ++target) {
    for_each_adoption(overlaps[target], [&](ItemId item, Span<Overlap>, uint32_t) { ++adoptions[item]; });
  }
  return adoptions;
}

}  // namespace influence
