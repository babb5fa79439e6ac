// Spread under IC, from sampled worlds in strata.
//
// Worlds are first run with their gates shut (gates.h). Then one world in a batch is continued on the condition that a
// gate opens, and what it adds is weighted by the exact chance of that. Cascades that outgrow the usual ones by far
// are handed to take_offs.h.
#pragma once

#include "core/base/simd.h"
#include "core/spread/gates.h"
#include "core/spread/take_offs.h"

namespace influence {

struct Strata {
  float bar = std::numeric_limits<float>::infinity();  // the potential above which an edge's target makes it a gate
  uint32_t batch = 1;                                  // worlds for each one that is continued
  size_t take_off = SIZE_MAX;                          // the size at which a cascade has taken off
  // The size, in nodes, of what the samples may have missed: the way to a gate can be rare too.
  double unseen = 3;
};

template <size_t Lanes>
class WorldSampler {
 public:
  WorldSampler(const Campaign& campaign, LaneWeights<Lanes>& weights, double mean_value)
      : seed_count_(campaign.seeds.size()), weights_(weights), world_(campaign, weights), mean_value_(mean_value) {}

  // Chooses the strata by a few worlds, with a batch that makes both take about as long. There are no gates if they
  // promise less than the `negligible` share of a typical cascade.
  Strata choose_strata(const Proposals& proposals, double negligible, double work_cap, uint64_t random_seed) {
    constexpr double kLargestBatch = 1024;
    constexpr size_t kOutgrows = 8;
    constexpr size_t kLeastTakeOff = 64;
    // Runs a few worlds, fewer if they are large, and returns how many.
    const auto try_worlds = [enough = std::min(2e4, work_cap / 4)](const Draw<Lanes>& draw, const auto& run) {
      constexpr int kWorlds = 32;
      int worlds = 0;
      for (; worlds < kWorlds && static_cast<double>(draw.work) < enough; ++worlds) run();
      return static_cast<double>(worlds);
    };
    Random random(random_seed);
    use(proposals, {});
    Draw<Lanes> plain;
    Vec<size_t> sizes;
    const double plain_worlds = try_worlds(plain, [&] {
      run_shut(random(), 1, plain);
      sizes.push_back(world_.size() - seed_count_);
    });
    std::ranges::sort(sizes);
    Strata strata{.take_off = seed_count_ + kLeastTakeOff + kOutgrows * sizes[(sizes.size() - 1) / 2]};
    const double typical = 1 + largest(plain.beyond_seeds) / plain_worlds / mean_value_;
    const auto bar = static_cast<float>(kDwarfs * typical);
    strata.unseen *= std::clamp(proposals.peak_potential(), 1.0F, kDwarfs);
    if (proposals.peak_potential() <= bar) return strata;
    strata.unseen = bar;

    use(proposals, {.bar = bar, .take_off = strata.take_off});
    Draw<Lanes> shut;
    double promised = 0;
    const double shut_worlds = try_worlds(shut, [&] {
      run_shut(random(), 1, shut);
      promised += gates_->promise(gated_);
    });
    // Gates that no world met may still lie further on, and cost nothing until one does.
    if (promised > 0 && promised <= negligible * typical * shut_worlds) return strata;

    Draw<Lanes> opened;
    double continued = 0;
    try_worlds(opened, [&] {
      run_shut(random(), 1, plain);
      if (!world_.has_ended() || gates_->chance(gated_) == 0) return;
      force_gates(1, random, opened);
      if (!world_.has_ended()) finish(1, random, opened);
      ++continued;
    });
    const double ratio =
        static_cast<double>(opened.work) / std::max(1.0, continued) * shut_worlds / static_cast<double>(shut.work);
    strata.bar = bar;
    strata.batch = static_cast<uint32_t>(std::clamp(ratio, 1.0, kLargestBatch));
    return strata;
  }

  // The mean of `effort` batches.
  Draw<Lanes> draw(const Proposals& proposals, const Strata& strata, double effort, uint64_t random_seed) {
    use(proposals, strata);
    const double batches = std::ceil(effort);
    const double weight = 1 / (batches * strata.batch);
    Random random(random_seed);
    Draw<Lanes> result;
    Draw<Lanes> finished;
    std::array<TakeOffs<Lanes>, 2> take_offs;  // with the gates shut, and through one
    for (uint64_t batch = 0; batch < static_cast<uint64_t>(batches); ++batch) {
      const auto took_off = [&](TakeOffs<Lanes>& kind, double own_weight) {
        if (world_.has_ended()) return false;
        result.is_exact = false;
        kind.add(static_cast<double>(result.work) * batches / static_cast<double>(batch + 1), finished,
                 [&](Draw<Lanes>& draw) { finish(own_weight, random, draw); });
        return true;
      };
      double total_chance = 0;
      uint64_t chosen = 0;
      for (uint32_t world = 0; world < strata.batch; ++world) {
        const uint64_t world_seed = random();
        run_shut(world_seed, weight, result);
        const double chance = took_off(take_offs[0], weight) ? 0 : gates_->chance(gated_);
        total_chance += chance;
        if (chance > 0 && random.uniform() * total_chance < chance) chosen = world_seed;
      }
      if (total_chance == 0) continue;
      if (strata.batch > 1) run_shut(chosen, 0, result);
      took_off(take_offs[1], force_gates(weight * total_chance, random, result));
    }
    for (const TakeOffs<Lanes>& kind : take_offs) kind.add_sample_to(finished);
    result.add(finished);
    return result;
  }

 private:
  using Node = typename LaneWeights<Lanes>::Node;

  void use(const Proposals& proposals, const Strata& strata) {
    proposals_ = &proposals;
    strata_ = strata;
    if (!gates_ || !gates_->are_for(proposals, strata.bar)) gates_.emplace(weights_, proposals, strata.bar);
  }

  void spread(size_t gated_until, size_t pause_at, double weight, Random& random, Draw<Lanes>& draw) {
    vectorised([&] { world_.spread(*proposals_, {strata_.bar, gated_until, pause_at}, weight, random, draw, gated_); });
  }

  void run_shut(uint64_t world_seed, double weight, Draw<Lanes>& draw) {
    checkpoint();
    Random random(world_seed);
    gated_.clear();
    world_.reset();
    spread(SIZE_MAX, strata_.take_off, weight, random, draw);
  }

  void decide_gates(double first_time, double weight, Random& random, Draw<Lanes>& draw) {
    gates_->decide(gated_, first_time, random, [&](const Node& source, const OutEdge& edge, double time) {
      world_.ring(source, edge, time, weight, draw);
    });
    gated_.clear();
    draw.is_exact = false;
  }

  // Runs the current world to its end, leaving all to chance.
  void finish(double weight, Random& random, Draw<Lanes>& draw) {
    decide_gates(exponential(random), weight, random, draw);
    spread(0, SIZE_MAX, weight, random, draw);
  }

  // Continues the current world given that a gate opens, whose chance is already part of `weight`. Further gates are
  // forced open alike, until the cascade has grown or seems not to. Returns the weight that the world ends up with.
  double force_gates(double weight, Random& random, Draw<Lanes>& draw) {
    constexpr int kMostRounds = 24;
    const size_t grown = world_.size() + static_cast<size_t>(std::min(1e9F, strata_.bar / kDwarfs)) + kMostRounds;
    for (int round = 1; world_.has_ended(); ++round) {
      double chance = gates_->chance(gated_);
      if (chance == 0) break;
      if (round > 1 && world_.size() >= grown) chance = 1;
      if (round > 1) weight *= chance;
      decide_gates(-std::log1p(-chance * random.uniform()), weight, random, draw);
      spread(round < kMostRounds ? grown : 0, strata_.take_off, weight, random, draw);
    }
    return weight;
  }

  size_t seed_count_;
  LaneWeights<Lanes>& weights_;
  LiveWorld<Lanes> world_;
  double mean_value_;
  const Proposals* proposals_ = nullptr;
  Strata strata_;
  std::optional<Gates<Lanes>> gates_;
  Vec<const Node*> gated_;
};

}  // namespace influence
