#include "core/choose/seeds/choose_seeds.h"

#include "core/base/budget.h"
#include "core/base/spans.h"
#include "core/choose/seeds/certificate.h"
#include "core/choose/seeds/strength.h"

namespace influence {
namespace {

// Limits on all the work and on the members of one sample. The first ends the search for better seeds, and the second
// that for a certificate too.
struct Cap {
  double work, members;
};
constexpr Cap kRefiningCap{kWorkBudget / 3, kWorkBudget / 12};
constexpr Cap kCertifyingCap{kWorkBudget * 5 / 3, kWorkBudget / 3};

constexpr double kFirstSize = 32;
constexpr double kMaxGrowth = 16;
constexpr double kCloseEnough = 1.125;  // growth by less is not worth another round of greedy

// A certificate of 63% says little about the last few percent. On a sample, greedy loses about a set's worth for each
// pick, so the sample also grows until each pick covers this many sets, over epsilon. A wave makes do with fewer, since
// later waves take up what it missed.
constexpr double kSetsPerPick = 1.5;
constexpr double kSetsPerPickOfWave = 1;
// A few picks do not average their luck, and count as this many more.
constexpr double kSparePicks = 2;
// Each pick owes about this many of its sets to chance. Ignoring that would plan too small a sample, and cost a round.
constexpr double kLuckPerPick = 1;

// Once sets are large, picks that are beyond doubt are settled, and later sets stop as soon as they hold one.
constexpr double kLargeSet = 32;
constexpr double kLargeSample = 16384;
constexpr double kSureSets = 32;
constexpr double kSureLead = 4;

class SeedSearch {
 public:
  SeedSearch(SetSampler& sampler, const SeedRequest& request)
      : sampler_(sampler),
        request_(request),
        greedy_(request.limits),
        certifier_(sampler, substream(request.random_seed, 1)) {
    start_sample();
  }

  ChosenSeeds run() {
    for (double next = kFirstSize, planned = kNever;;) {
      report_progress("choosing seeds");
      sample_->grow_to(Certifier::round_size(next));
      // Greedy can wait while no choice could be resolved yet and nothing needs settling.
      next = std::min(size_to_resolve(sampler_.total_value(), fewest_picks()), room(kRefiningCap));
      if (!sets_are_large() && next > 2 * size()) {
        next = std::min(next, kMaxGrowth * size());
        continue;
      }

      // Only a sample that may be the last needs the tight bound.
      const bool has_bound = request_.certifies && (has_reached(planned) || has_reached(room(kRefiningCap)));
      cover_ = greedy_.cover(*sample_, fixed_, has_bound);
      const bool is_refined = has_reached(wanted_size(0)) || has_reached(room(kRefiningCap));
      if (is_refined && request_.certifies && !has_bound) cover_ = greedy_.cover(*sample_, fixed_, true);
      planned = is_refined ? 0 : wanted_size(kLuckPerPick);
      if (is_refined && (!request_.certifies || try_to_certify()))
        return {chosen(), guarantee_, guarantee_ < goal() && request_.certifies};
      if (const size_t count = picks_to_settle(is_refined); count > 0) {
        next = std::min(size(), kLargeSample);
        if (!is_refined && count == 1) prefer_the_strongest();
        settle(count);
      } else if (is_refined) {
        next = std::min(1.5 * size(), room(kCertifyingCap));
      } else {
        next = std::min({planned, (sets_are_large() ? 4 : kMaxGrowth) * size(), room(kRefiningCap)});
      }
    }
  }

 private:
  Vec<NodeId> chosen() const {
    Vec<NodeId> nodes = fixed_;
    for (const Offer& pick : cover_.picks) nodes.push_back(pick.node);
    return nodes;
  }

  void start_sample() {
    const double most_work = sample_ ? sample_->work_per_set() : 0;
    sample_.emplace(sampler_, concatenated(fixed_, request_.given), substream(request_.random_seed, 0, samples_++));
    sample_->expect_work_per_set(most_work);
  }

  double size() const { return static_cast<double>(sample_->size()); }
  bool has_reached(double target) const { return size() * kCloseEnough >= target; }
  size_t fewest_picks() const { return request_.limits.costs.empty() ? request_.limits.count : 1; }
  bool sets_are_large() const { return sample_->members() > std::max(kLargeSample, kLargeSet * size()); }
  double goal() const { return cover_.promise - request_.epsilon; }

  double affordable_sets(const Cap& cap) const {
    return (cap.work - sampler_.work()) / std::max(sample_->work_per_set(), 1.0);
  }
  // The size at which the sample would reach the cap.
  double room(const Cap& cap) const {
    return std::min(size() + affordable_sets(cap), size() * cap.members / (sample_->members() + 1));
  }

  double size_to_resolve(double gain, size_t picks) const {
    const double sampled = sampler_.roots().sampled_value;
    const double sets_per_pick = request_.certifies ? kSetsPerPick : kSetsPerPickOfWave;
    return sampled == 0
               ? 0
               : sampled / gain * sets_per_pick * (static_cast<double>(picks) + kSparePicks) / request_.epsilon;
  }

  // The sample size that tells the picks apart, supposing that each pick owes `luck` of its sets to chance.
  double wanted_size(double luck) const {
    if (fixed_.size() == request_.limits.count || request_.limits.candidates.size() == 1) return 0;
    // Gains that are negligible beside the spread of the given seeds need not be told apart.
    const double overfit = std::min(luck * sample_->unit() * static_cast<double>(cover_.picks.size()), cover_.gain / 8);
    const double gain = std::max(fixed_gain_ + cover_.gain - overfit, 1e-3 * sample_->settled_spread());
    return size_to_resolve(gain, fixed_.size() + cover_.picks.size());
  }

  // A settled pick cannot be undone. Later picks make up for its small faults, but not if it is the last or has used
  // up a budget: those are settled only when the sample cannot improve them anyway.
  size_t picks_to_settle(bool is_refined) const {
    if (samples_ == Certifier::kMaxSamples || (is_refined && !has_reached(room(kRefiningCap)))) return 0;
    // The rest add little, and with them as stops the sets of the certificate are cheaper.
    if (is_refined && fixed_gain_ > cover_.gain) return cover_.picks.size();
    if (!sets_are_large() || (!is_refined && !request_.limits.costs.empty())) return 0;
    size_t sure = 0;
    double gain = 0;
    for (const Offer& pick : cover_.picks) {
      if (pick.gain < kSureSets * sample_->unit() || pick.score < kSureLead * cover_.next_score) break;
      if (!is_refined && sure + 1 == cover_.picks.size()) break;
      gain += pick.gain;
      ++sure;
    }
    // Starting again pays only if it stops most of the sets that matter.
    return gain >= cover_.gain / 2 ? sure : 0;
  }

  // Swaps the first pick, which is about to be settled, for the strongest node like it (strength.h). If the pick was
  // really better, greedy takes it later in place of its last pick, so that one must be worth little. The swap takes a
  // pass over the nodes, which a small sample is not worth.
  void prefer_the_strongest() {
    if (cover_.picks.back().gain >= 2 * sample_->unit() || sample_->members() < sampler_.weighted().node_count())
      return;
    NodeId& first = cover_.picks.front().node;
    first = strongest_like(first, *sample_, request_.limits.candidates);
  }

  void settle(size_t count) {
    for (const Offer& pick : Span<Offer>(cover_.picks).first(count)) {
      fixed_.push_back(pick.node);
      fixed_gain_ += pick.gain;
    }
    start_sample();
  }

  // True once the guarantee meets the goal, or is the best that the cap allows.
  bool try_to_certify() {
    guarantee_ = 1;
    if (fixed_.size() + cover_.picks.size() == request_.limits.candidates.size()) return true;
    const Vec<NodeId> seeds = concatenated(chosen(), request_.given);
    const Certifier::Claim claim{*sample_, cover_, seeds};
    const bool is_last = has_reached(room(kCertifyingCap));
    const double needed = certifier_.sets_to_show(claim, goal());
    // Fresh sets cost less than sets that are kept, and much less where those are large.
    const double most =
        std::max(size(), std::min((sets_are_large() ? 8 : 2) * size(), affordable_sets(kCertifyingCap)));
    if (needed > most && !is_last) return false;
    guarantee_ = certifier_.certify(claim, std::min(needed, most));
    return guarantee_ >= goal() || is_last;
  }

  SetSampler& sampler_;
  const SeedRequest& request_;
  Greedy greedy_;
  Certifier certifier_;

  std::optional<SetSample> sample_;
  unsigned samples_ = 0;
  Vec<NodeId> fixed_;
  double fixed_gain_ = 0;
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
