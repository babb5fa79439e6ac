#include "core/estimate/reach.h"

#include "core/base/budget.h"
#include "core/base/intervals.h"
#include "core/diffusion/cascade.h"
#include "core/diffusion/wave_of_runs.h"

namespace influence {
namespace {

constexpr uint64_t kPilotRuns = 16;
constexpr double kMostWaveBytes = 1 << 28;  // for each thread

// The size of a wave changes the speed alone. It grows by steps, since a rare flood takes much memory.
void count_in_waves(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t begin, uint64_t end,
                    uint64_t random_seed, double bytes, std::span<uint32_t> counts) {
  constexpr double kGrowth = 8;
  WaveOfRuns wave(weighted, seeds);
  Vec<uint64_t> worlds;
  for (double size = kGrowth * kGrowth / 2; begin < end;) {
    const auto left = static_cast<double>(end - begin);
    worlds.resize(static_cast<size_t>(std::ceil(left / std::ceil(left / size))));
    for (uint64_t& world : worlds) world = world_of_run(random_seed, begin++);
    wave.count(worlds, counts);
    size = std::clamp<double>(std::floor(std::min(kGrowth * size, bytes / wave.bytes_per_run())), 1,
                              WaveOfRuns::kMostRuns);
  }
}

}  // namespace

uint64_t runs_for(double tolerance) {
  return static_cast<uint64_t>(std::min<double>(std::ceil(std::pow(kZ95 / 2 / tolerance, 2)), kMaxRuns));
}

Vec<uint32_t> count_reach(const WeightedGraph& weighted, Span<NodeId> seeds, uint64_t runs, uint64_t random_seed) {
  const auto& arcs = weighted.table<Arcs>();
  PerWorker<Cascade> cascades;
  PerWorker<Vec<uint32_t>> counts;
  report_progress("simulating cascades");
  std::atomic<uint64_t> reached = 0;
  const auto count_singly = [&](uint64_t first, uint64_t count) {
    parallel_ranges(count, count / 1024 + 1, [&](size_t begin, size_t end) {
      Cascade& cascade = cascades.local(weighted);
      Vec<uint32_t>& own = counts.local(arcs.node_count());
      for (size_t run = begin; run < end; ++run) {
        cascade.run(world_of_run(random_seed, first + run), seeds);
        for (const Activation& activation : cascade.active()) ++own[activation.node];
        if (first == 0) reached += cascade.active().size();
      }
    });
  };
  const uint64_t pilot = std::min<uint64_t>(runs, kPilotRuns);
  count_singly(0, pilot);
  const uint64_t rest = runs - pilot;
  const double size = static_cast<double>(reached) / static_cast<double>(pilot);
  const double spare = static_cast<double>(host.memory_limit) - static_cast<double>(memory_in_use());
  const double bytes = std::min(kMostWaveBytes, spare / 4 / host.threads);
  // Waves pay if a cascade outgrows the cache, and the runs of a wave meet at most nodes.
  const double in_wave = std::min(static_cast<double>(rest) / host.threads, bytes / (size + arcs.node_count() / 8.0));
  if (weighted.scenario().has_deadline() || size < kItemsPerTask || size * in_wave < 2.0 * arcs.node_count()) {
    count_singly(pilot, rest);
  } else {
    parallel_ranges(rest, rest / host.threads + 1, [&](size_t begin, size_t end) {
      count_in_waves(weighted, seeds, pilot + begin, pilot + end, random_seed, bytes, counts.local(arcs.node_count()));
    });
  }
  Vec<uint32_t> total(arcs.node_count());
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
