// Two estimators serve. Reverse-reachable sets have a bounded variance, so they are the first choice, but need many
// draws if the seeds reach a small share of the graph. Cascades then do better. Pilots choose the estimator and fix the
// number of draws, and are thrown away, because stopping when the error looks small would be biased.
#include "core/seeding/ranking.h"

#include <cmath>

#include "core/base/intervals.h"
#include "core/cascade/cascade.h"

namespace influence {
namespace {

constexpr double kSmallestError = 0.01;
constexpr double kFirstCount = 32;
constexpr double kMaxPilotWork = 4e6;
constexpr double kEdgesPerWork = 6;  // a cascade tries this many edges in the time that a set takes for one

// By rank, where rank 0 is the given seeds.
struct Draws {
  Vec<double> gains, variances;  // the variance is of the sum of the gains so far
  double count = 0, work = 0;
  double least_count = 0;  // that resolves the gains, however small the error of their sum

  double error() const { return kZ95 * std::sqrt(variances.back()); }
  double work_per_draw() const { return count == 0 ? 0 : std::max(work / count, 1.0); }
};

class Measurer {
 public:
  Measurer(SetSampler& sampler, const RankingRequest& request)
      : sampler_(sampler), request_(request), ranks_(request.picks.size() + 1) {
    seeds_.assign(request.given.begin(), request.given.end());
    seeds_.insert(seeds_.end(), request.picks.begin(), request.picks.end());
    rank_of_.assign(sampler.weighted().node_count(), ranks_);
    for (const NodeId node : request.given) rank_of_[node] = 0;
    for (uint32_t rank = 1; rank < ranks_; ++rank) rank_of_[request.picks[rank - 1]] = rank;
    for (const NodeId node : request.counts_given ? seeds_ : request.picks)
      seed_value_ += value_of(sampler.values(), node);
  }

  Ranking run() {
    Method method = &Measurer::draw_sets;
    Draws draws = pilot(method, true);
    // Cascades need a table of all the edges first.
    if (needed_work(draws) > std::max(pilot_work(), 3.0 * sampler_.weighted().graph().edge_count())) {
      Draws cascades = pilot(&Measurer::draw_cascades, false);
      if (needed_work(cascades) < needed_work(draws)) {
        method = &Measurer::draw_cascades;
        draws = std::move(cascades);
      }
    }
    // A pilot rarely asks for too few. Then the result is the next pilot.
    for (double work_left = request_.work_cap;;) {
      const double affordable = std::max(work_left / draws.work_per_draw(), kFirstCount);
      const double count = needed_count(draws);
      draws = (this->*method)(std::min(count, affordable), draws);
      work_left -= draws.work;
      const bool is_precise = draws.error() <= allowed_error(draws);
      if (is_precise || work_left < draws.work) return to_ranking(draws, !is_precise);
    }
  }

 private:
  using Method = Draws (Measurer::*)(double count, const Draws& before);

  double pilot_work() const { return std::min(kMaxPilotWork, request_.work_cap / 8); }
  double beyond_seeds(const Draws& draws) const {
    return std::max(std::reduce(draws.gains.begin(), draws.gains.end()) - seed_value_, 0.0);
  }
  double allowed_error(const Draws& draws) const {
    return std::max(request_.tolerance * beyond_seeds(draws), kSmallestError);
  }

  // With a margin for the pilot's own error, and never fewer than the pilot's draws.
  double needed_count(const Draws& pilot) const {
    const double excess = pilot.error() / allowed_error(pilot);
    const double margin = 1.1 + 1.5 * std::min(1.0, pilot.error() / (beyond_seeds(pilot) + kSmallestError));
    return std::max(pilot.count * std::max(1.0, excess * excess * margin), pilot.least_count);
  }
  double needed_work(const Draws& pilot) const { return needed_count(pilot) * pilot.work_per_draw(); }

  // A pilot of cascades never ends early, so as to see rare large ones.
  Draws pilot(Method method, bool may_end_early) {
    Draws draws = (this->*method)(kFirstCount, {});
    while (2 * draws.work < pilot_work() && draws.work > 0) {
      const double count = std::min(pilot_work() / draws.work_per_draw(), 8 * draws.count);
      const double enough = needed_count(draws) / 16;
      if (may_end_early && draws.count >= enough) break;
      draws = (this->*method)(may_end_early ? std::min(count, 2 * enough) : count, draws);
    }
    return draws;
  }

  uint64_t next_seed() { return substream(request_.random_seed, 2, streams_++); }

  // Adds what sets from these roots show. A set counts for the first seed in it.
  void add_sets(const Roots& roots, bool roots_are_seeds, double wanted, double work_per_set, Draws& draws) {
    if (roots.slots.empty()) return;
    const auto count = static_cast<uint64_t>(std::ceil(wanted));
    const Span<NodeId> first_seeds = request_.given.empty() ? request_.picks.first(ranks_ > 1 ? 1 : 0) : request_.given;
    PerWorker<Vec<uint64_t>> hits;
    PerWorker<Vec<uint32_t>> firsts;
    draws.work += sampler_.draw({roots, count, first_seeds, next_seed(), work_per_set}, [&](const SetSearch& search) {
      Vec<uint32_t>& first = firsts.local();
      first.assign(search.roots().size(), ranks_);
      for (size_t entry = 0; entry < search.members().size(); ++entry) {
        const uint32_t rank = rank_of_[search.members()[entry]];
        first[search.sets()[entry]] = std::min(first[search.sets()[entry]], rank);
      }
      Vec<uint64_t>& own = hits.local(ranks_);
      for (size_t set = 0; set < first.size(); ++set) {
        if (first[set] < ranks_ && (roots_are_seeds || rank_of_[search.roots()[set]] == ranks_)) ++own[first[set]];
      }
    });

    const auto trials = static_cast<double>(count);
    double so_far = 0;
    for (uint32_t rank = request_.counts_given ? 0 : 1; rank < ranks_; ++rank) {
      double here = 0;
      hits.for_each([&](const Vec<uint64_t>& own) { here += static_cast<double>(own[rank]); });
      so_far += here;
      draws.gains[rank] += roots.sampled_value * here / trials;
      // On the last row every seed counts for sure, and if all nodes are seeds nothing else can.
      const bool is_last = rank + 1 == ranks_ && request_.counts_given;
      if (is_last && (roots_are_seeds || seeds_.size() == rank_of_.size())) continue;
      draws.variances[rank] += roots.sampled_value * roots.sampled_value * share_variance(so_far, trials);
    }
  }

  // The seeds are a stratum of their own, so their value is exact on the last row and no gain is negative.
  Draws draw_sets(double count, const Draws& before) {
    Draws draws{Vec<double>(ranks_), Vec<double>(ranks_), count};
    // Where nearly every set holds a seed the spread is soon known, but not how it divides among the seeds.
    if (ranks_ > 2) draws.least_count = std::pow(kZ95 / request_.tolerance, 2);
    for (const NodeId seed : seeds_) draws.gains[rank_of_[seed]] += sampler_.unsampled_value({&seed, 1});
    if (!request_.counts_given) draws.gains[0] = 0;
    const Roots seed_roots(sampler_.live(), sampler_.values(), seeds_);
    add_sets(sampler_.roots(), false, count, before.work_per_draw(), draws);
    if (seed_roots.slots.empty()) return draws;
    const double share = std::max(seed_roots.sampled_value / sampler_.roots().sampled_value, 1.0 / 32);
    add_sets(seed_roots, true, count * share, before.work_per_draw(), draws);
    return draws;
  }

  // Adds one world's gains, and the squares of their running sums.
  void add_cascade(Cascade& cascade, Draws& sums) const {
    double so_far = 0;
    for (uint32_t rank = 0; rank < ranks_; ++rank) {
      const size_t before = cascade.active().size();
      for (const NodeId seed : rank == 0 ? request_.given : request_.picks.subspan(rank - 1, 1)) cascade.seed(seed);
      cascade.finish();
      if (rank == 0 && !request_.counts_given) continue;
      double gain = 0;
      for (const auto& reached : cascade.active().subspan(before)) gain += value_of(sampler_.values(), reached.node);
      so_far += gain;
      sums.gains[rank] += gain;
      sums.variances[rank] += so_far * so_far;
    }
    sums.work += static_cast<double>(cascade.work()) / kEdgesPerWork + static_cast<double>(cascade.active().size()) + 1;
  }

  Draws draw_cascades(double wanted, const Draws& /*before*/) {
    const auto& arcs = sampler_.weighted().table<Arcs>();
    const auto count = static_cast<size_t>(std::ceil(wanted));
    const size_t grain = count / 32 + 1;
    const uint64_t random_seed = next_seed();
    Draws draws{Vec<double>(ranks_), Vec<double>(ranks_), static_cast<double>(count)};
    Vec<Draws> parts((count + grain - 1) / grain);
    parallel_ranges(count, grain, [&](size_t begin, size_t end) {
      Cascade& cascade = cascades_.local(arcs);
      Draws sums = draws;
      for (size_t world = begin; world < end; ++world) {
        cascade.enter(substream(random_seed, world));
        add_cascade(cascade, sums);
      }
      parts[begin / grain] = std::move(sums);
    });
    double mean = 0;
    for (uint32_t rank = 0; rank < ranks_; ++rank) {
      double squares = 0;
      for (const Draws& part : parts) {
        draws.gains[rank] += part.gains[rank];
        squares += part.variances[rank];
      }
      mean += draws.gains[rank] /= draws.count;
      draws.variances[rank] = std::max(squares / draws.count - mean * mean, 0.0) / (draws.count - 1);
    }
    for (const Draws& part : parts) draws.work += part.work;
    return draws;
  }

  Ranking to_ranking(const Draws& draws, bool capped) const {
    Ranking ranking{{}, capped};
    double spread = 0;
    for (uint32_t rank = 0; rank < ranks_; ++rank) {
      spread += draws.gains[rank];
      ranking.rows.push_back({draws.gains[rank], spread, kZ95 * std::sqrt(draws.variances[rank])});
    }
    return ranking;
  }

  SetSampler& sampler_;
  const RankingRequest& request_;
  uint32_t ranks_;
  Vec<NodeId> seeds_;
  Vec<uint32_t> rank_of_;  // by node; `ranks_` if it is no seed
  double seed_value_ = 0;
  PerWorker<Cascade> cascades_;
  uint64_t streams_ = 0;
};

}  // namespace

Ranking measure_ranking(SetSampler& sampler, const RankingRequest& request) {
  report_progress("measuring the spread of the seeds");
  return Measurer(sampler, request).run();
}

}  // namespace influence
