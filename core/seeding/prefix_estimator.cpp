#include "core/seeding/prefix_estimator.h"

#include "core/base/intervals.h"

namespace influence {
namespace {
constexpr double kEdgesPerWork = 6;  // a cascade tries this many edges in the time that a set takes for one
}

PrefixEstimator::PrefixEstimator(SetSampler& sampler, const RankingRequest& request)
    : sampler_(sampler), request_(request), ranks_(request.picks.size() + 1) {
  seeds_.assign(request.given.begin(), request.given.end());
  seeds_.insert(seeds_.end(), request.picks.begin(), request.picks.end());
  rank_of_.assign(sampler.weighted().node_count(), ranks_);
  for (const NodeId node : request.given) rank_of_[node] = 0;
  for (uint32_t rank = 1; rank < ranks_; ++rank) rank_of_[request.picks[rank - 1]] = rank;
}

// Adds what sets from these roots show. A set counts for the first seed in it.
void PrefixEstimator::add_sets(const Roots& roots, bool roots_are_seeds, double wanted, double work_per_set,
                               PrefixDraws& draws) {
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
PrefixDraws PrefixEstimator::draw_sets(double count, const PrefixDraws& before) {
  PrefixDraws draws{Vec<double>(ranks_), Vec<double>(ranks_), count};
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
void PrefixEstimator::add_cascade(Cascade& cascade, PrefixDraws& sums) const {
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

PrefixDraws PrefixEstimator::draw_cascades(double wanted, const PrefixDraws& /*before*/) {
  const auto& arcs = sampler_.weighted().table<Arcs>();
  const auto count = static_cast<size_t>(std::ceil(wanted));
  const size_t grain = count / 32 + 1;
  const uint64_t random_seed = next_seed();
  PrefixDraws draws{Vec<double>(ranks_), Vec<double>(ranks_), static_cast<double>(count)};
  Vec<PrefixDraws> parts((count + grain - 1) / grain);
  parallel_ranges(count, grain, [&](size_t begin, size_t end) {
    Cascade& cascade = cascades_.local(arcs);
    PrefixDraws sums = draws;
    for (size_t world = begin; world < end; ++world) {
      cascade.enter(substream(random_seed, world));
      add_cascade(cascade, sums);
    }
    parts[begin / grain] = std::move(sums);
  });
  double mean = 0;
  for (uint32_t rank = 0; rank < ranks_; ++rank) {
    double squares = 0;
    for (const PrefixDraws& part : parts) {
      draws.gains[rank] += part.gains[rank];
      squares += part.variances[rank];
    }
    mean += draws.gains[rank] /= draws.count;
    draws.variances[rank] = std::max(squares / draws.count - mean * mean, 0.0) / (draws.count - 1);
  }
  for (const PrefixDraws& part : parts) draws.work += part.work;
  // By the rule of three, worlds that all agree may have missed one in which the cascade dies at once.
  if (!arcs.are_certain()) {
    draws.unseen = 3 / draws.count;
    draws.least_count = 3.01 / request_.tolerance;
  }
  return draws;
}

}  // namespace influence
