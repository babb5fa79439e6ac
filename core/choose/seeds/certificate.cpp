#include "core/choose/seeds/certificate.h"

#include <cmath>

namespace influence {
namespace {

// Sizes have four significant bits, so there are few enough for a union bound over all of them.
constexpr double kPossibleSizes = 256;
constexpr double kDearWorkPerSet = 16384;

// Bounds on the mean of a sum of `trials` independent flags, each of which fails with probability exp(-surprise): the
// tighter of Hoeffding's and the multiplicative Chernoff bound.
double margin_above(double hits, double trials, double surprise) {
  return std::min(std::sqrt(surprise * trials / 2), surprise + std::sqrt(surprise * (surprise + 2 * hits)));
}
double margin_below(double hits, double trials, double surprise) {
  return std::min({hits, std::sqrt(surprise * trials / 2), std::sqrt(2 * surprise * hits)});
}

}  // namespace

uint64_t Certifier::round_size(double size) {
  const auto whole = static_cast<uint64_t>(std::ceil(size));
  const uint64_t step = std::max<uint64_t>(std::bit_floor(whole) / 8, 1);
  return (whole + step - 1) / step * step;
}

Certifier::Certifier(SetSampler& sampler, uint64_t random_seed)
    : sampler_(sampler), random_seed_(random_seed), failure_odds_(std::max(1000U, sampler.weighted().node_count())) {}

// Half the chance of failure goes to the upper bounds, and half to the endless series of fresh checks.
double Certifier::next_surprise() const { return std::log(2 * failure_odds_ * (checks_ + 1) * (checks_ + 2)); }

// The best choice covers no more of the sample than the greedy's bound, and was not fitted to it.
double Certifier::upper_bound(const Claim& claim) const {
  const double bound = claim.sample.settled_spread() + claim.cover.bound;
  const double unit = claim.sample.unit();
  if (unit == 0) return bound;
  const double surprise = std::log(2 * failure_odds_ * kMaxSamples * kPossibleSizes);
  const double margin = unit * margin_above(bound / unit, static_cast<double>(claim.sample.size()), surprise);
  return std::min(sampler_.total_value(), bound + margin);
}

double Certifier::sets_to_show(const Claim& claim, double goal) const {
  const double sampled = sampler_.roots().sampled_value;
  const double lower_needed = goal * upper_bound(claim);
  const double spread = claim.sample.settled_spread() + claim.cover.gain;
  const double overfit = 2 * claim.sample.unit() * static_cast<double>(claim.cover.picks.size());
  const auto sets_within = [&](double slack) {
    if (slack <= 0) return std::numeric_limits<double>::infinity();
    return 1.5 * next_surprise() * sampled * std::min(2 * spread, sampled / 2) / (slack * slack);
  };
  const double needed =
      sampler_.scenario().value(claim.seeds) >= lower_needed ? 0 : sets_within(spread - overfit - lower_needed);
  // Where sets are cheap, a few more make the share tell more.
  if (claim.sample.work_per_set() > kDearWorkPerSet) return needed;
  return std::max(needed, std::min(sets_within(spread / 5), static_cast<double>(claim.sample.size())));
}

double Certifier::certify(const Claim& claim, double fresh_sets) {
  const auto count = static_cast<uint64_t>(fresh_sets) + 1;
  const double surprise = next_surprise();
  const double hits = sampler_.count_stopped(
      {sampler_.roots(), count, claim.seeds, substream(random_seed_, checks_++), claim.sample.work_per_set()});
  const auto trials = static_cast<double>(count);
  const double sampled = sampler_.roots().sampled_value * (hits - margin_below(hits, trials, surprise)) / trials;
  const double lower =
      std::max(sampler_.scenario().value(claim.seeds), sampler_.unsampled_value(claim.seeds) + sampled);
  const double upper = upper_bound(claim);
  return lower >= upper ? 1 : lower / upper;
}

}  // namespace influence
