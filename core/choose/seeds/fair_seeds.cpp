#include "core/choose/seeds/fair_seeds.h"

#include <deque>

#include "core/base/budget.h"
#include "core/base/sort.h"
#include "core/base/spans.h"
#include "core/choose/seeds/costs.h"
#include "core/choose/seeds/fair_cover.h"

namespace influence {
namespace {

// The groups' sets may take this many times the work of the plain seeds, and in any case this much over epsilon.
constexpr double kTimesPlainWork = 2;
constexpr double kLeastFairWork = 2000;
// Each group's sample grows until the picks cover this many sets, over epsilon, for each pick that falls to the group,
// and for some more: the least of several noisy shares is lower than any one.
constexpr double kGroupSetsPerPick = 3;
constexpr double kSpareGroupPicks = 3;
constexpr double kFirstGroupSize = 16;
constexpr double kLargeGroupSet = 32;
constexpr size_t kFewOptions = 64;

// Streams 0 to 2 are those of the plain seeds.
enum FairStream : uint8_t { kChoosing = 3, kToppingUp };

double cost_of(const SeedLimits& limits, Span<NodeId> nodes) {
  double cost = 0;
  for (const NodeId node : nodes) cost += limits.costs.empty() ? 0 : limits.costs[node];
  return cost;
}

class FairSeedSearch {
 public:
  FairSeedSearch(SetSampler& sampler, const SeedRequest& request, Span<Group> groups, Span<NodeId> plain)
      : sampler_(sampler),
        request_(request),
        limits_(request.limits),
        groups_(groups),
        plain_(plain),
        work_(std::min(std::max(kTimesPlainWork * sampler.work(), kLeastFairWork / request.epsilon), kWorkBudget / 3)),
        is_candidate_(sampler.live().nodes.size()) {
    for (const NodeId node : limits_.candidates) is_candidate_[node] = true;
  }

  Vec<NodeId> run() {
    report_progress("choosing seeds for the groups");
    do {
      draw_pilot();
    } while (settle_hub());
    list_options(false);
    choose();
    grow_samples();
    list_options(true);
    choose();
    const bool chased_noise = static_cast<double>(std::ranges::min(shares_)) < likely_plain_least() * (1 - 1e-9);
    return chased_noise ? Vec<NodeId>(plain_.begin(), plain_.end()) : concatenated(fixed_, picks_);
  }

 private:
  double group_count() const { return static_cast<double>(groups_.size()); }
  static double work_of_set(const SetSample& sample) { return std::max(sample.work_per_set(), 1.0); }

  double sets_to_cover() const {
    const double picks = static_cast<double>(std::max(plain_.size(), picks_.size())) / std::max(group_count(), 2.0);
    return kGroupSetsPerPick * (picks + kSpareGroupPicks) / request_.epsilon;
  }

  static void grow(SetSample& sample, double size) {
    if (size >= static_cast<double>(sample.size() + 1)) sample.grow_to(static_cast<uint64_t>(size));
  }

  void draw_pilot() {
    samples_.clear();
    for (size_t group = 0; group < groups_.size(); ++group) {
      const uint64_t stream = substream(substream(request_.random_seed, kChoosing, fixed_.size()), group);
      SetSample& sample = samples_.emplace_back(sampler_, concatenated(request_.given, fixed_), stream, groups_[group]);
      grow(sample, kFirstGroupSize);
      // The first few may have missed the large sets.
      const auto affordable = [&] { return kPilotShare * work_ / group_count() / work_of_set(sample); };
      grow(sample, kPilotShare * affordable());
      grow(sample, affordable());
    }
  }

  // Where one cascade floods much of the graph, its sets take all the work and any of its nodes covers them. The next
  // plain seed is then settled, if it is in most of them and takes a small part of the limits.
  bool settle_hub() {
    constexpr size_t kParts = 4;
    const Span<NodeId> hubs = plain_.first(std::min(fixed_.size() + 1, plain_.size()));
    if (kParts * hubs.size() > plain_.size() || kParts * cost_of(limits_, hubs) > limits_.budget) return false;
    double members = 0;
    double in_floods = 0;
    for (const SetSample& sample : samples_) {
      members += sample.members();
      if (sample.members() < kLargeGroupSet * static_cast<double>(sample.size())) continue;
      const Vec<uint8_t> has_hub = sample.sets_with(hubs.back());
      sample.for_each_member([&](NodeId /*node*/, uint32_t set) { in_floods += has_hub[set]; });
    }
    if (2 * in_floods <= members) return false;
    fixed_.push_back(hubs.back());
    is_candidate_[hubs.back()] = false;
    return true;
  }

  // The groups that need least work are served first, and the others divide what is left.
  void grow_samples() {
    Vec<std::pair<double, size_t>> needs;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const double reached = std::max(static_cast<double>(shares_[group]), 1.0) / kWholeShare * groups_[group].value;
      needs.emplace_back(sets_to_cover() * groups_[group].roots.sampled_value / reached * work_of_set(samples_[group]),
                         group);
    }
    std::ranges::sort(needs);
    double left = work_;
    for (size_t place = 0; place < needs.size(); ++place) {
      SetSample& sample = samples_[needs[place].second];
      const double work = std::min(needs[place].first, left / static_cast<double>(needs.size() - place));
      grow(sample, work / work_of_set(sample));
      left -= work;
    }
  }

  // The pilot makes do without a run of greedy for each group.
  void list_options(bool is_final) {
    options_ = concatenated(plain_.subspan(fixed_.size()), picks_);
    // Counts are added up group by group, so that the order of the blocks changes no sum.
    Vec<uint32_t> counts(is_candidate_.size());
    Vec<float> totals(is_candidate_.size());
    Vec<NodeId> useful;
    for (size_t index = 0; index < groups_.size(); ++index) {
      const Group& group = groups_[index];
      const SetSample& sample = samples_[index];
      // A group counts for less the further it is above the least.
      const double weight =
          is_final ? 1 / (static_cast<double>(shares_[index]) / kWholeShare + 1 / sets_drawn(index)) : 1;
      useful.clear();
      // Those in sets come first, so that greedy's shortlist soon has a bar that the other members fail.
      sample.for_each_member([&](NodeId node, uint32_t /*set*/) {
        if (counts[node]++ == 0) useful.push_back(node);
      });
      const size_t in_sets = useful.size();
      for (const NodeId node : group.members) {
        const double own = sampler_.unsampled_value(node);
        totals[node] += static_cast<float>(weight * own / group.value);
        if (own > 0 && counts[node] == 0) useful.push_back(node);
      }
      const double unit = weight * sample.unit() / group.value;
      for (const NodeId node : Span<NodeId>(useful).first(in_sets))
        totals[node] += static_cast<float>(unit * std::exchange(counts[node], 0));
      if (!is_final) continue;
      std::erase_if(useful, [&](NodeId node) { return !is_candidate_[node]; });
      SeedLimits own = limits_;
      own.candidates = useful;
      // Only the group that is furthest behind is likely to take many more picks than its part.
      const bool is_least = shares_[index] == std::ranges::min(shares_);
      const size_t part = is_least ? own.count : kFewOptions + 2 * plain_.size() / groups_.size();
      own.count = std::min(own.count, fixed_.size() + std::min(part, useful.size()));
      if (own.count == fixed_.size()) continue;
      for (const Offer& pick : Greedy(own).cover(sample, fixed_).picks) options_.push_back(pick.node);
    }
    list_best(totals, {});
    if (!limits_.costs.empty()) list_best(totals, limits_.costs);
    sort_unique(options_);
  }

  double sets_drawn(size_t group) const { return static_cast<double>(samples_[group].size()); }

  void list_best(Span<float> totals, Span<double> costs) {
    const size_t wanted = 2 * plain_.size() + 8 * groups_.size() + 4 * kFewOptions;
    Vec<std::pair<double, NodeId>> best;
    double bar = 0;
    const auto trim = [&] {
      if (best.size() <= wanted) return;
      std::nth_element(best.begin(), best.begin() + static_cast<ptrdiff_t>(wanted) - 1, best.end());
      best.resize(wanted);
      bar = -best.back().first;
    };
    for (const NodeId node : limits_.candidates) {
      checkpoint();
      const double score = costs.empty() ? totals[node] : totals[node] / (costs[node] / limits_.budget + 1e-9);
      if (score > bar && is_candidate_[node]) best.emplace_back(-score, node);
      if (best.size() == 2 * wanted) trim();
    }
    trim();
    for (const auto& [score, node] : best) options_.push_back(node);
  }

  // An element is a set that holds an option, or the part of an option's own value that no set stands for.
  CoverProblem pose() const {
    constexpr uint32_t kNone = UINT32_MAX;
    CoverProblem problem;
    problem.count = limits_.count - fixed_.size();
    problem.budget = limits_.budget - cost_of(limits_, fixed_);
    Vec<uint32_t> option_of(is_candidate_.size(), kNone);
    for (uint32_t option = 0; option < options_.size(); ++option) {
      option_of[options_[option]] = option;
      problem.costs.push_back(cost_of(limits_, {&options_[option], 1}));
    }
    Vec<std::pair<uint32_t, uint32_t>> entries;
    for (uint32_t group = 0; group < groups_.size(); ++group) {
      const SetSample& sample = samples_[group];
      const auto share_of = [&](double value) {
        return static_cast<Share>(value / groups_[group].value * kWholeShare);
      };
      const auto add_element = [&](Share share) {
        problem.elements.push_back({group, share});
        return Lists<uint32_t>::checked_offset(problem.elements.size() - 1);
      };
      problem.settled.push_back(share_of(sample.settled_spread()));
      for (const NodeId node : groups_[group].members) {
        if (option_of[node] != kNone)
          entries.emplace_back(option_of[node], add_element(share_of(sampler_.unsampled_value(node))));
      }
      const Share unit = share_of(sample.unit());
      Vec<uint32_t> element_of(sample.set_numbers(), kNone);
      sample.for_each_member([&](NodeId node, uint32_t set) {
        if (option_of[node] == kNone) return;
        if (element_of[set] == kNone) element_of[set] = add_element(unit);
        entries.emplace_back(option_of[node], element_of[set]);
      });
    }
    problem.covers = group_by_key<uint32_t>(static_cast<uint32_t>(options_.size()), [&](const auto& add) {
      for (const auto& [option, element] : entries) add(option, element);
    });
    return problem;
  }

  void choose() {
    Vec<uint32_t> start;
    for (const NodeId node : plain_.subspan(fixed_.size()))
      start.push_back(static_cast<uint32_t>(std::ranges::lower_bound(options_, node) - options_.begin()));
    const bool is_pilot = shares_.empty();
    FairCover cover = cover_fairly(pose(), start, is_pilot ? 0 : work_ / 2);
    picks_.clear();
    for (const uint32_t option : cover.picks) picks_.push_back(options_[option]);
    shares_ = std::move(cover.shares);
    plain_shares_ = std::move(cover.start_shares);
  }

  // The least share that the plain seeds probably have, which fair seeds must beat. Noise spreads the sampled shares
  // and so lowers the least. They are shrunk towards their mean until they have just the variance that noise does not
  // explain.
  double likely_plain_least() const {
    const double mean = std::accumulate(plain_shares_.begin(), plain_shares_.end(), 0.0) / group_count();
    Vec<double> noises;
    double variance = 0;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const auto share = static_cast<double>(plain_shares_[group]);
      noises.push_back(share * std::max(1 - share / kWholeShare, 0.0) * samples_[group].unit() / groups_[group].value *
                       kWholeShare);
      variance += std::pow(share - mean, 2) / std::max(group_count() - 1, 1.0) - noises.back() / group_count();
    }
    variance = std::max(variance, 0.0);
    double least = kNever;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const double kept = noises[group] == 0 ? 1 : std::sqrt(variance / (variance + noises[group]));
      const auto share = static_cast<double>(plain_shares_[group]);
      least = std::min(least, share + (1 - kept) * (mean - share));
    }
    // With a group that stays far behind, the choice was made for the others.
    const auto sampled_least = static_cast<double>(std::ranges::min(plain_shares_));
    return static_cast<double>(std::ranges::min(shares_)) > sampled_least ? least : 0;
  }

  SetSampler& sampler_;
  const SeedRequest& request_;
  const SeedLimits& limits_;
  Span<Group> groups_;
  Span<NodeId> plain_;
  double work_;
  Vec<bool> is_candidate_;

  std::deque<SetSample> samples_;  // by group
  Vec<NodeId> fixed_;              // the first of the plain seeds
  Vec<NodeId> options_;            // ascending
  Vec<NodeId> picks_;
  Vec<Share> shares_, plain_shares_;
};

// What the limits allow after the picks, for total spread.
Vec<NodeId> top_up(SetSampler& sampler, SeedRequest request, Vec<NodeId> picks) {
  SeedLimits& limits = request.limits;
  if (picks.size() == limits.count) return {};
  limits.count -= picks.size();
  limits.budget = std::max(limits.budget - cost_of(limits, picks), std::numeric_limits<double>::min());
  sort_unique(picks);
  Vec<NodeId> candidates;
  std::ranges::set_difference(limits.candidates, picks, std::back_inserter(candidates));
  std::erase_if(candidates, [&](NodeId node) { return !fits_budget(cost_of(limits, {&node, 1}), limits.budget); });
  limits.candidates = candidates;
  const Vec<NodeId> given = concatenated(request.given, picks);
  request.given = given;
  request.random_seed = substream(request.random_seed, kToppingUp);
  request.certifies = false;
  return choose_seeds(sampler, request).nodes;
}

}  // namespace

Vec<Group> make_groups(const SetSampler& sampler, const Lists<NodeId>& members) {
  Vec<Group> groups;
  for (uint32_t group = 0; group < members.count(); ++group) {
    checkpoint();
    groups.emplace_back(sampler, members[group]);
  }
  return groups;
}

Vec<NodeId> choose_fair_seeds(SetSampler& sampler, const SeedRequest& request, Span<Group> groups, Span<NodeId> plain) {
  if (plain.size() == request.limits.candidates.size()) return {plain.begin(), plain.end()};
  const Vec<NodeId> picks = FairSeedSearch(sampler, request, groups, plain).run();
  const Vec<NodeId> all = concatenated(picks, top_up(sampler, request, picks));
  // Under a budget, a gain too small for these samples may have shown in that of the plain seeds.
  return all.empty() ? Vec<NodeId>(plain.begin(), plain.end()) : all;
}

}  // namespace influence
