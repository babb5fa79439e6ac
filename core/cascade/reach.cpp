#include "core/cascade/reach.h"

#include "core/cascade/cascade.h"

namespace influence {
namespace {

constexpr double kWorkCap = 2e9;  // nodes and edges visited
constexpr uint64_t kPilotShare = 32;

}  // namespace

uint64_t world_of_run(uint64_t random_seed, uint64_t run) { return substream(random_seed, 0, run); }

Vec<uint32_t> count_reach(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t runs, uint64_t random_seed) {
  const auto& arcs = weighted.table<Arcs>();
  PerWorker<Cascade> cascades;
  PerWorker<Vec<uint32_t>> counts;
  report_progress("simulating cascades");
  parallel_ranges(runs, runs / 1024 + 1, [&](size_t begin, size_t end) {
    Cascade& cascade = cascades.local(arcs);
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
  const auto share_of_cap = [&](double work_per_run) { return work_per_run * static_cast<double>(wanted) / kWorkCap; };
  if (share_of_cap(static_cast<double>(weighted.node_count()) + weighted.graph().edge_count()) <= 1) return wanted;
  Cascade cascade(weighted.table<Arcs>());
  constexpr double kWorkToStartRun = 16;
  double work = 0;
  uint64_t runs = 0;
  while (runs <= wanted / kPilotShare && work < kWorkCap / kPilotShare) {
    cascade.run(substream(random_seed, 1, runs++), seeds);
    work += static_cast<double>(cascade.work()) + kWorkToStartRun;
  }
  const double share = share_of_cap(work / static_cast<double>(runs));
  return share <= 1 ? wanted : 1 + static_cast<uint64_t>(static_cast<double>(wanted) / share);
}

}  // namespace influence
