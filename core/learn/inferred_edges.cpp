#include "core/learn/inferred_edges.h"

#include <cmath>

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/evidence/timeline.h"

namespace influence {
namespace {

constexpr uint32_t kLeastItems = 2;
// A stricter level loses most true edges. Those that chance lets in are mostly marginal, and so get little weight.
constexpr double kLevel = 0.01;

// Whether a Poisson count with this mean reaches `count` with a probability below the level. The tail is bounded by a
// geometric series.
bool exceeds_chance(uint32_t count, double mean) {
  if (count < kLeastItems || count <= mean) return false;
  double log_chance = -mean;
  for (uint32_t step = 1; step <= count; ++step) log_chance += std::log(mean / step);
  return std::exp(log_chance) / (1 - mean / (count + 1)) < kLevel;
}

// For each action, those just before it on its item.
class RecentActors {
 public:
  RecentActors(const ActionLog& log, double max_delay)
      : log_(log), max_delay_(max_delay), events_(group_by_item(log)), places_(log.first.values.size()) {
    for_each_key(log.item_count, [&](ItemId item) {
      // Tied actions are of unknown order, which their ids must not decide.
      sort_by_time(events_[item], [](const Event& event) { return scramble(event.entry); });
      for (uint32_t place = events_.begin(item); place < events_.end(item); ++place) {
        checkpoint();
        places_[events_.values[place].entry] = place;
      }
    });
  }

  // Calls visit(source) for each recent actor before each of the target's actions.
  template <class Visit>
  void for_each_before(NodeId target, const Visit& visit) const {
    for (uint32_t entry = log_.first.begin(target); entry < log_.first.end(target); ++entry) {
      checkpoint();
      const Action own = log_.first.values[entry];
      const uint32_t end = places_[entry];
      for (uint32_t place = end - std::min(kRecentActors, end - events_.begin(own.item)); place < end; ++place) {
        if (own.time - events_.values[place].time < max_delay_) visit(NodeId{events_.values[place].node});
      }
    }
  }

 private:
  const ActionLog& log_;
  double max_delay_;
  Lists<Event> events_;
  Vec<uint32_t> places_;  // by entry: where it is among the events
};

struct InferredSource {
  NodeId node;
  bool is_marginal;
};

}  // namespace

InferredEdges infer_edges(const ActionLog& log, double max_delay) {
  report_progress("inferring the edges");
  const RecentActors recent(log, max_delay);
  Vec<uint64_t> times_seen(log.node_count());
  for (NodeId target = 0; target < log.node_count(); ++target) {
    recent.for_each_before(target, [&](NodeId source) { ++times_seen[source]; });
  }
  const uint64_t all_seen = std::reduce(times_seen.begin(), times_seen.end());

  PerWorker<Vec<uint32_t>> all_counts;
  PerWorker<Vec<NodeId>> all_sources;
  Lists<InferredSource> found = build_lists<InferredSource>(log.node_count(), [&](NodeId target, auto& list) {
    Vec<uint32_t>& counts = all_counts.local(log.node_count());
    Vec<NodeId>& sources = all_sources.local();
    sources.clear();
    double looks = 0;
    recent.for_each_before(target, [&](NodeId source) {
      ++looks;
      if (++counts[source] == kLeastItems) sources.push_back(source);
    });
    sort_cancellably(sources);
    for (const NodeId source : sources) {
      checkpoint();
      // A node never sees itself.
      const double mean =
          looks * static_cast<double>(times_seen[source]) / static_cast<double>(all_seen - times_seen[target]);
      if (exceeds_chance(counts[source], mean)) {
        list.push_back({source, !exceeds_chance(counts[source] - 1, mean)});
      }
    }
    recent.for_each_before(target, [&](NodeId source) { counts[source] = 0; });
  });

  Lists<NodeId> sources{std::move(found.offsets), {}};
  Vec<uint8_t> is_marginal;
  for (const InferredSource& source : found.values) {
    checkpoint();
    sources.values.push_back(source.node);
    is_marginal.push_back(source.is_marginal ? 1 : 0);
  }
  return {{std::move(sources)}, std::move(is_marginal)};
}

}  // namespace influence
