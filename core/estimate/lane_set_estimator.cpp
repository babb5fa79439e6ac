#include "core/estimate/lane_set_estimator.h"

#include "core/base/spans.h"
#include "core/estimate/reverse_estimator.h"

namespace influence {

void LaneSetEstimator::add_group(Span<Launch> launches, uint64_t random_seed, Measurement& measurement) {
  constexpr double kMostSetsPerTask = 1024;
  constexpr double kWorkPerTask = 16 * kItemsPerTask;
  // A lone group keeps what it has learned about the nodes.
  if (!group_ || launches.size() < launches_.size()) group_.emplace(scenario_, launches);
  const uint32_t node_count = scenario_.model.graph.node_count();
  const double trials = std::ceil(sets_);
  struct Tally {
    std::array<uint64_t, kMostLanes> hits{}, differences{};  // from the first lane
    uint64_t work = 0;
  };
  PerWorker<Tally> tallies;
  const auto grain = static_cast<size_t>(std::clamp(kWorkPerTask / (work_per_set_ + 1), 1.0, kMostSetsPerTask));
  parallel_ranges(static_cast<size_t>(trials), grain, [&](size_t begin, size_t end) {
    Random random(substream(random_seed, begin));
    Vec<LaneSets::Set> sets(end - begin);
    // Each root is from its own slice of the nodes, so that they are read in order.
    for (size_t set = begin; set < end; ++set) {
      const double place = (static_cast<double>(set) + random.uniform()) / trials;
      sets[set - begin] = {std::min(static_cast<NodeId>(place * node_count), node_count - 1), random()};
    }
    Tally& tally = tallies.local();
    tally.work += static_cast<uint64_t>(group_->searches.local(group_->setup).search(sets));
    for (const LaneSets::Set& set : sets) {
      for (unsigned lanes = set.reached; lanes != 0; lanes &= lanes - 1) ++tally.hits[std::countr_zero(lanes)];
      const auto differing = static_cast<LaneMask>((set.reached & 1) != 0 ? ~set.reached : set.reached);
      for (unsigned lanes = differing; lanes != 0; lanes &= lanes - 1) ++tally.differences[std::countr_zero(lanes)];
    }
  });

  tallies.for_each([&](const Tally& tally) { measurement.work += static_cast<double>(tally.work); });
  for (size_t lane = 0; lane < launches.size(); ++lane) {
    double hits = 0;
    double differences = 0;
    tallies.for_each([&](const Tally& tally) {
      hits += static_cast<double>(tally.hits[lane]);
      differences += static_cast<double>(tally.differences[lane]);
    });
    Figure figure = figure_of_sets(hits, trials, node_count);
    if (is_against_first_ && lane > 0) {
      const double unit = node_count / trials;
      figure.mean -= measurement.figures[0].mean;
      figure.scatter = kZ95 * std::sqrt(std::max(unit * unit * differences - figure.mean * figure.mean / trials, 0.0));
    }
    measurement.figures.push_back(figure);
  }
}

Measurement LaneSetEstimator::measure(double work) {
  while (true) {
    const bool is_enough = grow_sets(sets_, work_per_set_, work);
    // All groups search the same worlds from the same roots.
    const uint64_t random_seed = random_();
    Measurement measurement;
    for_each_chunk(launches_, kMostLanes, [&](Span<Launch> group) { add_group(group, random_seed, measurement); });
    work_per_set_ = measurement.work / sets_;
    if (is_enough) return measurement;
  }
}

}  // namespace influence
