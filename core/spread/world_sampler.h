// Spread under IC, from sampled worlds in two strata.
//
// A gate is an edge into a node whose potential dwarfs a typical cascade. Plain sampling would open one too rarely to
// measure what lies behind it. So worlds are first run with the gates shut. Then one world in a batch is continued on
// the condition that a gate opens, and what it adds is weighted by the exact chance of that.
#pragma once

#include "core/base/hash_map.h"
#include "core/base/simd.h"
#include "core/spread/live_world.h"

namespace influence {

struct Strata {
  float bar = std::numeric_limits<float>::infinity();  // the potential above which an edge's target makes it a gate
  uint32_t batch = 1;                                  // worlds for each one that is continued
  // The size, in nodes, of what the samples may have missed: the way to a gate can be rare too.
  double unseen = 3;
};

template <size_t Lanes>
class WorldSampler {
 public:
  WorldSampler(const Campaign& campaign, LaneWeights<Lanes>& weights, double mean_value)
      : weights_(weights), world_(campaign, weights), mean_value_(mean_value) {}

  // Sets the bar by a few plain worlds, and the batch so that both strata take about as long. There are no gates if
  // they promise less than the `negligible` share of a typical cascade.
  Strata choose_strata(const Proposals& proposals, double negligible, uint64_t random_seed) {
    constexpr double kLargestBatch = 1024;
    Random random(random_seed);
    Draw<Lanes> plain;
    const double plain_worlds = try_worlds(plain, [&] { run_shut(proposals, Strata().bar, random(), 1, plain); });
    const double typical = 1 + largest(plain.beyond_seeds) / plain_worlds / mean_value_;
    const auto bar = static_cast<float>(kDwarfs * typical);

    if (proposals.peak_potential() <= bar) return {};

    Draw<Lanes> shut;
    HashMap<NodeId, double> promises;
    double promised = 0;
    const double shut_worlds = try_worlds(shut, [&] {
      run_shut(proposals, bar, random(), 1, shut);
      for (const Node* source : gated_) {
        const auto [known, is_new] = promises.try_emplace(source->id);
        if (is_new) known->second = promise(proposals, bar, *source);
        promised += known->second;
      }
    });
    // Gates that no world met may still lie further on, and cost nothing until one does.
    if (promised > 0 && promised <= negligible * typical * shut_worlds) return {.unseen = bar};

    Draw<Lanes> opened;
    double continued = 0;
    try_worlds(opened, [&] {
      if (run_shut(proposals, bar, random(), 1, plain) == 0) return;
      open_gates(proposals, bar, 1, random, opened);
      ++continued;
    });
    const double ratio =
        static_cast<double>(opened.work) / std::max(1.0, continued) * shut_worlds / static_cast<double>(shut.work);
    return {bar, static_cast<uint32_t>(std::clamp(ratio, 1.0, kLargestBatch)), bar};
  }

  // The mean of `effort` batches.
  Draw<Lanes> draw(const Proposals& proposals, const Strata& strata, double effort, uint64_t random_seed) {
    const auto batches = static_cast<uint64_t>(std::ceil(effort));
    const double weight = 1 / (static_cast<double>(batches) * strata.batch);
    Random random(random_seed);
    Draw<Lanes> result;

    for (uint64_t batch = 0; batch < batches; ++batch) {
      double total_chance = 0;
      uint64_t chosen = 0;
      for (uint32_t world = 0; world < strata.batch; ++world) {
        const uint64_t world_seed = random();
        const double chance = run_shut(proposals, strata.bar, world_seed, weight, result);
        total_chance += chance;
        if (chance > 0 && random.uniform() * total_chance < chance) chosen = world_seed;
      }
      if (total_chance == 0) continue;
      if (strata.batch > 1) run_shut(proposals, strata.bar, chosen, 0, result);
      open_gates(proposals, strata.bar, weight * total_chance, random, result);
    }
    return result;
  }

 private:
  using Node = typename LaneWeights<Lanes>::Node;

  struct Gate {
    const Node* source;
    const OutEdge* edge;
    double hazard;
  };

  // Runs a few worlds, fewer if they are large, and returns how many.
  template <class Run>
  static double try_worlds(const Draw<Lanes>& draw, const Run& run) {
    constexpr int kWorlds = 32;
    constexpr uint64_t kEnoughWork = 20'000;
    int worlds = 0;
    for (; worlds < kWorlds && draw.work < kEnoughWork; ++worlds) run();
    return worlds;
  }

  double weight_of(const OutEdge& edge) {
    const Node& target = weights_.node(edge.target);
    return target.is_seed ? 0 : largest(LaneWeights<Lanes>::weights(target, edge.edge));
  }

  // What the source's gates lead to, by the potentials.
  double promise(const Proposals& proposals, float bar, const Node& source) {
    gates_.clear();
    list_gates(proposals, bar, source);
    double total = 0;
    for (const Gate& gate : gates_) total += weight_of(*gate.edge) * proposals.potential(gate.edge->target);
    return total;
  }

  // Appends the source's gates and returns their total hazard.
  double list_gates(const Proposals& proposals, float bar, const Node& source) {
    // A gate may open and then be thinned out. That is cheap, unless a wide bound hides a rare edge.
    constexpr double kWide = 0.01;
    const Proposals::Row& row = proposals.row(source.id);
    double total = 0;
    for (uint32_t position = row.begin; position < row.end; ++position) {
      const OutEdge& edge = proposals.edge(position);
      if (proposals.potential(edge.target) <= bar_for(row, bar)) continue;
      double width = proposals.end(position) - proposals.start(row, position);
      if (width > kWide) width = hazard(weight_of(edge));
      gates_.push_back({&source, &edge, width});
      total += width;
    }
    return total;
  }

  // Returns the chance that a gate would have opened.
  double run_shut(const Proposals& proposals, float bar, uint64_t world_seed, double weight, Draw<Lanes>& draw) {
    checkpoint();
    if (std::exchange(hazards_key_, {&proposals, bar}) != std::pair(&proposals, bar)) gate_hazards_.clear();
    Random random(world_seed);
    gated_.clear();
    world_.reset();
    vectorised([&] { world_.spread(proposals, bar, SIZE_MAX, weight, random, draw, gated_); });
    double total = 0;
    for (const Node* source : gated_) {
      const auto [known, is_new] = gate_hazards_.try_emplace(source->id);
      gates_.clear();
      if (is_new) known->second = list_gates(proposals, bar, *source);
      total += known->second;
    }
    return total == 0 ? 0 : -std::expm1(-total);
  }

  // Continues the current world given that a gate opens, whose chance is already part of `weight`. Further gates are
  // forced open alike, until the cascade has grown or seems not to.
  void open_gates(const Proposals& proposals, float bar, double weight, Random& random, Draw<Lanes>& draw) {
    constexpr int kMostRounds = 24;
    const size_t grown = world_.size() + static_cast<size_t>(std::min(1e9F, bar / kDwarfs)) + kMostRounds;
    for (int round = 1; !gated_.empty(); ++round) {
      gates_.clear();
      double total = 0;
      for (const Node* source : gated_) total += list_gates(proposals, bar, *source);
      if (total == 0) return;
      gated_.clear();
      const bool is_forced = round == 1 || world_.size() < grown;
      const double chance = is_forced ? -std::expm1(-total) : 1;
      if (round > 1) weight *= chance;

      double time = -std::log1p(-chance * random.uniform());
      for (const Gate& gate : gates_) {
        if (time < gate.hazard) world_.ring(*gate.source, *gate.edge, time, weight, draw);
        time = time < gate.hazard ? exponential(random) : time - gate.hazard;
      }
      world_.spread(proposals, bar, round < kMostRounds ? grown : 0, weight, random, draw, gated_);
      draw.work += gates_.size() / 8;
      draw.is_exact = false;
    }
  }

  LaneWeights<Lanes>& weights_;
  LiveWorld<Lanes> world_;
  double mean_value_;
  Vec<const Node*> gated_;
  Vec<Gate> gates_;
  HashMap<NodeId, double> gate_hazards_;
  std::pair<const Proposals*, float> hazards_key_;
};

}  // namespace influence
