#include "core/rounds/adaptivity.h"

#include "core/base/intervals.h"
#include "core/base/sort.h"
#include "core/cascade/cascade.h"
#include "core/cascade/reach.h"

namespace influence {
namespace {

constexpr size_t kDefaultWorlds = 100;
constexpr size_t kFewestWorlds = 2;
constexpr double kWorkCap = 1e9;

class Game {
 public:
  Game(const WeightedGraph& weighted, const AdaptivityRequest& request)
      : weighted_(weighted), request_(request), cascade_(weighted.table<Arcs>()) {}

  Vec<NodeId> choose(const WeightedGraph& weighted, Span<double> values, SeedRequest request) {
    SetSampler sampler(weighted, values);
    request.certifies = false;
    Vec<NodeId> nodes = choose_seeds(sampler, request).nodes;
    work_ += sampler.work() + weighted.node_count() + weighted.graph().edge_count();
    return nodes;
  }

  double spread(Span<NodeId> seeds, uint64_t world) {
    cascade_.run(world, seeds);
    double total = 0;
    for (const Cascade::Activation& reached : cascade_.active()) total += value_of(request_.values, reached.node);
    return total;
  }

  Vec<NodeId> seed_adaptively(uint64_t world) {
    Vec<NodeId> seeded;
    Vec<NodeId> candidates;
    SeedRequest wave = request_.seeds;
    while (seeded.size() < request_.seeds.limits.count) {
      const Vec<NodeId> active = observe(seeded, world);
      candidates.clear();
      std::ranges::set_difference(request_.seeds.limits.candidates, active, std::back_inserter(candidates));
      if (candidates.empty()) break;
      const Remainder remainder(weighted_, request_.values, seeded, active, request_.feedback);
      wave.limits = {std::min(request_.batch, request_.seeds.limits.count - seeded.size()), candidates};
      wave.given = remainder.spreading();
      wave.random_seed = substream(world, seeded.size());
      for (const NodeId node : choose(remainder.weighted(), remainder.values(), wave)) seeded.push_back(node);
      sort_cancellably(seeded);
    }
    return seeded;
  }

  double work() const { return work_; }

 private:
  // The ascending nodes that the feedback shows to be active.
  Vec<NodeId> observe(Span<NodeId> seeded, uint64_t world) {
    cascade_.enter(world);
    for (const NodeId seed : seeded) cascade_.seed(seed);
    cascade_.step();
    if (request_.feedback == Feedback::kFull) cascade_.finish();
    Vec<NodeId> active;
    for (const Cascade::Activation& reached : cascade_.active()) active.push_back(reached.node);
    sort_cancellably(active);
    return active;
  }

  const WeightedGraph& weighted_;
  const AdaptivityRequest& request_;
  Cascade cascade_;
  double work_ = 0;
};

Estimate estimate_mean(const Vec<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, student_95(count - 1) * std::sqrt(squares / (count - 1) / count)};
}

// Every wave builds tables of all the edges.
void refuse_if_hopeless(const WeightedGraph& weighted, const AdaptivityRequest& request) {
  const size_t seeds = std::min(request.seeds.limits.count, request.seeds.limits.candidates.size());
  const double waves = std::ceil(static_cast<double>(seeds) / static_cast<double>(request.batch));
  if (request.worlds || kFewestWorlds * waves * weighted.graph().edge_count() < kWorkCap / 2) return;
  throw Error(Fault::kLimitExceeded, format_number(waves) + " waves in each world would take minutes on this network",
              "Pass a larger batch or a smaller k, or pass worlds to run it however long it takes.");
}

}  // namespace

Adaptivity compare_adaptivity(const WeightedGraph& weighted, const AdaptivityRequest& request) {
  refuse_if_hopeless(weighted, request);
  Game game(weighted, request);
  const Vec<NodeId> at_once = game.choose(weighted, request.values, request.seeds);
  Vec<double> adaptive;
  Vec<double> nonadaptive;
  const size_t wanted = request.worlds.value_or(kDefaultWorlds);
  while (adaptive.size() < wanted && (request.worlds || adaptive.size() < kFewestWorlds || game.work() < kWorkCap)) {
    const uint64_t world = world_of_run(request.seeds.random_seed, adaptive.size());
    adaptive.push_back(game.spread(game.seed_adaptively(world), world));
    nonadaptive.push_back(game.spread(at_once, world));
  }

  Adaptivity result{estimate_mean(adaptive), estimate_mean(nonadaptive), {}, adaptive.size(), adaptive.size() < wanted};
  if (result.nonadaptive.spread == 0) return result;
  // The delta method, on pairs.
  const double ratio = result.adaptive.spread / result.nonadaptive.spread;
  for (size_t world = 0; world < adaptive.size(); ++world) adaptive[world] -= ratio * nonadaptive[world];
  result.ratio = {ratio, estimate_mean(adaptive).error / result.nonadaptive.spread};
  return result;
}

}  // namespace influence
