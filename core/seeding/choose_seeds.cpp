#include "core/seeding/choose_seeds.h"

#include <cmath>

namespace influence {
namespace {

// Limits on one sample. The first ends the search for better seeds, and the second that for a certificate too.
struct Cap {
  double work, members;
};
constexpr Cap kRefiningCap{1e8, 2.5e7};
constexpr Cap kCertifyingCap{8e8, 1e8};

constexpr uint64_t kFirstSize = 32;
constexpr double kMaxGrowth = 16;
constexpr double kCloseEnough = 1.125;  // growth by less is not worth another round of greedy

// A certificate of 63% says little about the last few percent. On a sample, greedy loses about a set's worth for each
// pick, so the sample also grows until the picks cover this many sets each, divided by epsilon.
constexpr double kSetsPerPick = 1;
constexpr double kSparePicks = 2;  // a few picks do not average their luck

// Once sets are dear, picks that are beyond doubt are settled, and later sets stop as soon as they hold one.
constexpr double kDearSetSize = 32;
constexpr double kDearMembers = 16384;
constexpr double kSureSets = 32;
constexpr double kSureLead = 4;
constexpr unsigned kMaxSettlings = 7;

// Sizes have four significant bits, so there are few enough for a union bound over all of them in every sample.
constexpr double kPossibleSamples = 256 * (kMaxSettlings + 1);
uint64_t round_size(double size) {
  const auto whole = static_cast<uint64_t>(std::ceil(size));
  const uint64_t step = std::max<uint64_t>(std::bit_floor(whole) / 8, 1);
  return (whole + step - 1) / step * step;
}

// Bounds on the mean of a sum of `trials` independent flags, each of which fails with probability exp(-surprise): the
// tighter of Hoeffding's and the multiplicative Chernoff bound.
double margin_above(double hits, double trials, double surprise) {
  return std::min(std::sqrt(surprise * trials / 2), surprise + std::sqrt(surprise * (surprise + 2 * hits)));
}
double margin_below(double hits, double trials, double surprise) {
  return std::min({hits, std::sqrt(surprise * trials / 2), std::sqrt(2 * surprise * hits)});
}

class SeedSearch {
 public:
  SeedSearch(SetSampler& sampler, const SeedRequest& request)
      : sampler_(sampler),
        request_(request),
        greedy_(request.limits),
        failure_odds_(std::max(1000.0, 1.0 * sampler.weighted().node_count())) {
    const Span<double> values = sampler.values();
    total_value_ = values.empty() ? sampler.weighted().node_count() : std::reduce(values.begin(), values.end());
    restart();
  }

  ChosenSeeds run() {
    for (double size = kFirstSize;;) {
      report_progress("choosing seeds");
      sample_->grow_to(round_size(size));
      size = static_cast<double>(sample_->size());
      const double refining_room = room(kRefiningCap);
      // No choice could be resolved yet, and nothing needs settling.
      const double least = std::min(size_to_resolve(total_value_, 1.0 * fewest_picks()), refining_room);
      if (!sets_are_dear() && least > 2 * size) {
        size = std::min(least, kMaxGrowth * size);
        continue;
      }

      cover_ = greedy_.cover(*sample_, fixed_);
      const double wanted = wanted_size();
      const bool is_refined = size >= std::min(wanted, refining_room) / kCloseEnough;
      if (is_refined && (!request_.certifies || certify())) return {chosen(), guarantee_, false};
      if ((!is_refined || size >= refining_room / kCloseEnough) && settle_sure_picks(is_refined)) continue;
      if (is_refined && size >= room(kCertifyingCap) / kCloseEnough) {
        guarantee_ = lower_bound(size) / upper_bound();
        return {chosen(), guarantee_, guarantee_ < goal()};
      }
      // Gains on the sample are too high, and shrink as it grows: aim a little beyond.
      const double growth = sets_are_dear() && cover_.picks.size() > 1 ? 4 : kMaxGrowth;
      size = is_refined ? std::min(1.5 * size, room(kCertifyingCap))
                        : std::min({1.1 * wanted, growth * size, refining_room});
    }
  }

 private:
  Vec<NodeId> with_given(Span<NodeId> nodes) const {
    Vec<NodeId> all(request_.given.begin(), request_.given.end());
    all.insert(all.end(), nodes.begin(), nodes.end());
    return all;
  }

  Vec<NodeId> chosen() const {
    Vec<NodeId> nodes = fixed_;
    for (const Offer& pick : cover_.picks) nodes.push_back(pick.node);
    return nodes;
  }

  void restart() { sample_.emplace(sampler_, with_given(fixed_), substream(request_.random_seed, 0, settlings_)); }

  size_t fewest_picks() const { return request_.limits.costs.empty() ? request_.limits.count : 1; }
  bool sets_are_dear() const {
    return sample_->members() > kDearMembers &&
           sample_->members() > kDearSetSize * static_cast<double>(sample_->size());
  }
  double goal() const { return cover_.promise - request_.epsilon; }

  // The size at which the sample would reach the cap.
  double room(const Cap& cap) const {
    const auto size = static_cast<double>(sample_->size());
    return std::min(cap.work / std::max(sample_->work_per_set(), 1.0), cap.members * size / (sample_->members() + 1));
  }

  double size_to_resolve(double gain, double picks) const {
    const double sampled = sampler_.roots().sampled_value;
    return sampled == 0 ? 0 : sampled / gain * kSetsPerPick * (picks + kSparePicks) / request_.epsilon;
  }

  double wanted_size() const {
    if (cover_.picks.empty()) return 0;
    // Gains that are negligible beside the spread of the given seeds need not be told apart.
    const double gain = std::max(fixed_gain_ + cover_.gain, 1e-3 * sample_->settled_spread());
    return size_to_resolve(gain, static_cast<double>(fixed_.size() + cover_.picks.size()));
  }

  // A settled pick cannot be undone. Later picks make up for its small faults, but not if it is the last or has used
  // up a budget: those are settled only when the sample could not improve them anyway.
  bool settle_sure_picks(bool is_refined) {
    if (!sets_are_dear() || settlings_ == kMaxSettlings) return false;
    if (!is_refined && !request_.limits.costs.empty()) return false;
    size_t sure = 0;
    double gain = 0;
    for (const Offer& pick : cover_.picks) {
      if (pick.gain < kSureSets * sample_->unit() || pick.score < kSureLead * cover_.next_score) break;
      if (!is_refined && sure + 1 == cover_.picks.size()) break;
      gain += pick.gain;
      ++sure;
    }
    // Starting again pays only if it stops most of the sets that matter.
    if (sure == 0 || gain < cover_.gain / 2) return false;
    for (size_t index = 0; index < sure; ++index) fixed_.push_back(cover_.picks[index].node);
    fixed_gain_ += gain;
    ++settlings_;
    restart();
    return true;
  }

  // Half the chance of failure goes to the upper bounds, and half to the endless series of fresh checks.
  double upper_surprise() const { return std::log(2 * failure_odds_ * kPossibleSamples); }
  double next_check_surprise() const { return std::log(2 * failure_odds_ * (checks_ + 1) * (checks_ + 2)); }

  // The best choice covers no more of the sample than the greedy's bound, and was not fitted to it.
  double upper_bound() const {
    const double bound = sample_->settled_spread() + cover_.bound;
    const double unit = sample_->unit();
    if (unit == 0) return bound;
    return std::min(total_value_, bound + unit * margin_above(bound / unit, 1.0 * sample_->size(), upper_surprise()));
  }

  // On the spread of the choice, from fresh sets.
  double lower_bound(double size) {
    const Vec<NodeId> seeds = with_given(chosen());
    const auto count = static_cast<uint64_t>(size) + 1;
    const double surprise = next_check_surprise();
    std::atomic<uint64_t> stopped = 0;
    sampler_.draw(
        {sampler_.roots(), count, seeds, substream(request_.random_seed, 1, checks_++), sample_->work_per_set()},
        [&](const SetSearch& search) { stopped += search.stopped().count(); });
    const auto hits = static_cast<double>(stopped);
    const auto trials = static_cast<double>(count);
    const double sampled = sampler_.roots().sampled_value * (hits - margin_below(hits, trials, surprise)) / trials;
    double own = 0;
    for (const NodeId seed : seeds) own += value_of(sampler_.values(), seed);
    return std::max(own, sampler_.unsampled_value(seeds) + sampled);
  }

  // Draws as few fresh sets as should do, and none if the sample itself shows that they would not.
  bool certify() {
    const double upper = upper_bound();
    guarantee_ = 1;
    if (upper == 0 || fixed_.size() + cover_.picks.size() == request_.limits.candidates.size()) return true;
    const auto size = static_cast<double>(sample_->size());
    const double spread = sample_->settled_spread() + cover_.gain;
    const double overfit = 2 * sample_->unit() * static_cast<double>(cover_.picks.size());
    double slack = spread - overfit - goal() * upper;
    // Where sets are cheap, a few more make the guarantee tell more.
    if (sample_->work_per_set() < kDearMembers) slack = std::min(slack, spread / 5);
    if (slack <= 0) return false;
    const double sampled = sampler_.roots().sampled_value;
    const double needed = 1.5 * next_check_surprise() * sampled * std::min(2 * spread, sampled / 2) / (slack * slack);
    if (needed > (sets_are_dear() ? 8 : 2) * size && sampled > 0) return false;
    guarantee_ = std::min(1.0, lower_bound(needed) / upper);
    return guarantee_ >= goal();
  }

  SetSampler& sampler_;
  const SeedRequest& request_;
  Greedy greedy_;
  double failure_odds_;  // 1 over the probability that the certificate is wrong
  double total_value_;

  std::optional<SetSample> sample_;
  Vec<NodeId> fixed_;
  double fixed_gain_ = 0;
  unsigned settlings_ = 0, checks_ = 0;
  Cover cover_;
  double guarantee_ = 0;
};

}  // namespace

ChosenSeeds choose_seeds(SetSampler& sampler, const SeedRequest& request) {
  SeedRequest feasible = request;
  feasible.limits.count = std::min(request.limits.count, request.limits.candidates.size());
  if (feasible.limits.count == 0) return {{}, 1, false};
  return SeedSearch(sampler, feasible).run();
}

}  // namespace influence
