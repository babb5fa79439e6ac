// One spread in each of many scenarios of one model, which differ only in their messages and deadlines.
#pragma once

#include "core/estimate/lane_sampler.h"
#include "core/estimate/spread.h"

namespace influence {

// Where the budget of one estimate cannot pay for a table of its own, the scenarios share a few. Those fit their
// messages and deadlines, which the model's general table does not: where cascades would catch fire only after the
// deadline, its errors are of the size of the graph.
class ManySpreads {
 public:
  // Not for use inside a task. The scenarios must outlive this. The budget is that of each estimate.
  ManySpreads(Span<Scenario> scenarios, double budget);

  // From any thread.
  Estimate estimate(size_t place, Span<NodeId> seeds, double tolerance, uint64_t random_seed) const;

 private:
  Span<Scenario> scenarios_;
  double budget_;
  std::map<int, Guide> guides_;  // by the level of the appeal; empty if none is shared
};

}  // namespace influence
