// Measures any number of launches under IC on the same reverse-reachable sets, with no table to build.
//
// A wide cascade is dear to run forwards, and a few hubs make its size vary. A set stops at the first seed, and its
// verdict is a coin: the more of the graph the seeds reach, the fewer sets are needed.
#pragma once

#include "core/base/random.h"
#include "core/diffusion/lane_sets.h"
#include "core/estimate/forward_estimator.h"

namespace influence {

class LaneSetEstimator {
 public:
  static bool serves(const Scenario& scenario) {
    return !scenario.is_threshold() && !scenario.has_deadline() && scenario.values.empty();
  }

  // There is a figure for each launch. kAgainstFirst takes at most kMostLanes. The arguments must outlive this.
  LaneSetEstimator(const Scenario& scenario, Span<Launch> launches, Comparison comparison, uint64_t random_seed)
      : scenario_(scenario),
        launches_(launches),
        is_against_first_(comparison == Comparison::kAgainstFirst),
        random_(random_seed) {}

  Measurement measure(double work);

  // In the latest measurement.
  double work_per_set() const { return work_per_set_; }

 private:
  struct Group {
    Group(const Scenario& scenario, Span<Launch> launches) : setup(scenario, launches) {}

    LaneSetup setup;
    PerWorker<LaneSets> searches;
  };

  void add_group(Span<Launch> launches, uint64_t random_seed, Measurement& measurement);

  const Scenario& scenario_;
  Span<Launch> launches_;
  bool is_against_first_;
  Random random_;
  std::optional<Group> group_;          // the latest
  double sets_ = 0, work_per_set_ = 0;  // in the latest measurement
};

}  // namespace influence
