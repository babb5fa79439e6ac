#include "core/estimate/reach.h"

#include "core/base/budget.h"
#include "core/base/intervals.h"
#include "core/diffusion/cascade.h"

namespace influence {

uint64_t runs_for(double tolerance) {
  return static_cast<uint64_t>(std::min<double>(std::ceil(std::pow(kZ95 / 2 / tolerance, 2)), kMaxRuns));
}

Vec<uint32_t> count_reach(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t runs, uint64_t random_seed) {
  const auto& arcs = weighted.table<Arcs>();
  PerWorker<Cascade> cascades;
  PerWorker<Vec<uint32_t>> counts;
  report_progress("simulating cascades");
  parallel_ranges(runs, runs / 1024 + 1, [&](size_t begin, size_t end) {
    Cascade& cascade = cascades.local(weighted);
    Vec<uint32_t>& count = counts.local(arcs.count());
    for (size_t run = begin; run < end; ++run) {
      cascade.run(world_of_run(random_seed, run), seeds);
      for (const Cascade::Activation& activation : cascade.active()) ++count[activation.node];
    }
  });
  Vec<uint32_t> total(arcs.count());
  counts.for_each(
      [&](const Vec<uint32_t>& count) { std::ranges::transform(total, count, total.begin(), std::plus()); });
  return total;
}

uint64_t affordable_runs(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t wanted, uint64_t random_seed) {
  // A cascade tries this many edges for one unit of work.
  constexpr double kEdgeBudget = 7 * kWorkBudget;
  const auto all_runs = static_cast<double>(wanted);
  if ((static_cast<double>(weighted.node_count()) + weighted.graph().edge_count()) * all_runs <= kEdgeBudget)
    return wanted;
  Cascade cascade(weighted);
  double edges = 0;
  double runs = 0;
  for (; runs <= kPilotShare * kPilotShare * all_runs && edges < kPilotShare * kPilotShare * kEdgeBudget; ++runs) {
    cascade.run(substream(random_seed, 1, runs), seeds);
    edges += static_cast<double>(cascade.work()) + kEdgeBudget / kWorkBudget;
  }
  return static_cast<uint64_t>(std::min(all_runs, 1 + kEdgeBudget / edges * runs));
}

}  // namespace influence
