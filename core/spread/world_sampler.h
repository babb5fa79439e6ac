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
};

template <size_t Lanes>
class WorldSampler {
 public:
  WorldSampler(const Campaign& campaign, LaneWeights<Lanes>& weights, double mean_value)
      : weights_(weights), world_(campaign, weights), mean_value_(mean_value) {}

  // Sets the bar by a few plain worlds, and the batch so that both strata take about as long.
  Strata choose_strata(const Proposals& proposals, uint64_t random_seed) {
    constexpr uint32_t kWorlds = 32;
    constexpr uint64_t kEnoughWork = 100'000;
    constexpr uint32_t kLargestBatch = 1024;
    Random random(random_seed);
    Draw<Lanes> plain;
    uint32_t worlds = 0;
    for (; worlds < kWorlds && plain.work < kEnoughWork; ++worlds)
      run_shut(proposals, Strata().bar, random(), 1, plain);
    const float bar = bar_above(largest(plain.beyond_seeds) / worlds);

    gate_hazards_.clear();
    Draw<Lanes> shut;
    Draw<Lanes> opened;
    double continued = 0;
    for (worlds = 0; worlds < kWorlds && shut.work + opened.work < kEnoughWork; ++worlds) {
      if (run_shut(proposals, bar, random(), 1, shut) == 0) continue;
      open_gates(proposals, bar, 1, random, opened);
      ++continued;
    }
    gate_hazards_.clear();
    const double ratio =
        static_cast<double>(opened.work) / std::max(1.0, continued) * worlds / static_cast<double>(shut.work + 1);
    return {bar, static_cast<uint32_t>(std::clamp<double>(ratio, 1, kLargestBatch))};
  }

  // The mean of `effort` batches.
  Draw<Lanes> draw(const Proposals& proposals, const Strata& strata, double effort, uint64_t random_seed) {
    const auto batches = static_cast<uint64_t>(std::ceil(effort));
    const double weight = 1 / (static_cast<double>(batches) * strata.batch);
    Random random(random_seed);
    Draw<Lanes> result;
    gate_hazards_.clear();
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

  float bar_above(double cascade) const {
    constexpr double kDwarfs = 16;
    return static_cast<float>(kDwarfs * (1 + cascade / mean_value_));
  }

  // Appends the source's gates and returns their total hazard.
  double list_gates(const Proposals& proposals, float bar, const Node& source, Draw<Lanes>& draw) {
    const Proposals::Row& row = proposals.row(source.id);
    double total = 0;
    for (uint32_t position = row.begin; position < row.end; ++position) {
      const OutEdge& edge = proposals.edge(position);
      if (proposals.potential(edge.target) <= bar) continue;
      const Node& target = weights_.node(edge.target);
      if (target.is_seed) continue;
      gates_.push_back({&source, &edge, hazard(largest(LaneWeights<Lanes>::weights(target, edge.edge)))});
      total += gates_.back().hazard;
    }
    draw.work += (row.end - row.begin) / 8;
    return total;
  }

  // Returns the chance that a gate would have opened.
  double run_shut(const Proposals& proposals, float bar, uint64_t world_seed, double weight, Draw<Lanes>& draw) {
    checkpoint();
    Random random(world_seed);
    gated_.clear();
    world_.reset();
    vectorised([&] { world_.spread(proposals, bar, weight, random, draw, gated_); });
    double total = 0;
    for (const Node* source : gated_) {
      const auto [known, is_new] = gate_hazards_.try_emplace(source->id);
      gates_.clear();
      if (is_new) known->second = list_gates(proposals, bar, *source, draw);
      total += known->second;
    }
    return total == 0 ? 0 : -std::expm1(-total);
  }

  // Continues the current world given that a gate opens, whose chance is already part of `weight`. Gates met on the
  // way are treated alike, against the size that the cascade has reached by then.
  void open_gates(const Proposals& proposals, float bar, double weight, Random& random, Draw<Lanes>& draw) {
    constexpr int kMostRounds = 24;
    double cascade = 0;
    for (int round = 1; !gated_.empty(); ++round) {
      gates_.clear();
      double total = 0;
      for (const Node* source : gated_) total += list_gates(proposals, bar, *source, draw);
      if (total == 0) return;
      gated_.clear();
      const double chance = -std::expm1(-total);
      if (round > 1) weight *= chance;

      Draw<Lanes> added;
      double time = -std::log1p(-chance * random.uniform());
      for (const Gate& gate : gates_) {
        if (time < gate.hazard) world_.ring(*gate.source, *gate.edge, time, 1, added);
        time = time < gate.hazard ? exponential(random) : time - gate.hazard;
      }
      bar = round < kMostRounds ? std::max(bar, bar_above(cascade)) : Strata().bar;
      world_.spread(proposals, bar, 1, random, added, gated_);
      cascade += largest(added.beyond_seeds);
      for (size_t lane = 0; lane < Lanes; ++lane) draw.beyond_seeds[lane] += weight * added.beyond_seeds[lane];
      draw.work += added.work;
      draw.is_exact = false;
    }
  }

  LaneWeights<Lanes>& weights_;
  LiveWorld<Lanes> world_;
  double mean_value_;
  Vec<const Node*> gated_;
  Vec<Gate> gates_;
  HashMap<NodeId, double> gate_hazards_;
};

}  // namespace influence
