#include "core/choose/seeds/fair_cover.h"

#include <cmath>

#include "core/choose/seeds/costs.h"

namespace influence {
namespace {

constexpr Share kNoShare = std::numeric_limits<Share>::max();

// A changing choice, with what each option would add to each group.
class Coverage {
 public:
  struct Gain {
    uint32_t option, group;
    Share share;
  };

  explicit Coverage(const CoverProblem& problem)
      : problem_(problem), shares_(problem.settled), ceilings_(problem.settled), times_(problem.elements.size()) {
    Vec<uint32_t> gain_of_entry;
    for (uint32_t option = 0; option < problem.covers.count(); ++option) {
      checkpoint();
      for (const uint32_t element : problem.covers[option]) {
        const auto [group, share] = problem.elements[element];
        if (gains_.values.size() == gains_.offsets.back() || gains_.values.back().group != group)
          gains_.values.push_back({option, group, 0});
        gains_.values.back().share += share;
        gain_of_entry.push_back(static_cast<uint32_t>(gains_.values.size() - 1));
      }
      gains_.close_list();
    }
    gains_of_element_ = group_by_key<uint32_t>(static_cast<uint32_t>(times_.size()), [&](const auto& add) {
      for (size_t entry = 0; entry < gain_of_entry.size(); ++entry)
        add(problem.covers.values[entry], gain_of_entry[entry]);
    });
    gains_of_group_ = group_by_key<uint32_t>(static_cast<uint32_t>(shares_.size()), [&](const auto& add) {
      for (uint32_t gain = 0; gain < gains_.values.size(); ++gain) add(gains_.values[gain].group, gain);
    });
    for (uint32_t element = 0; element < times_.size(); ++element) {
      if (gains_of_element_.length(element) > 0)
        ceilings_[problem.elements[element].group] += problem.elements[element].share;
    }
    first_gains_ = gains_.values;
  }

  const Vec<uint32_t>& picks() const { return picks_; }
  const Vec<Share>& shares() const { return shares_; }
  Span<Gain> gains(uint32_t option) const { return gains_[option]; }
  Span<uint32_t> gains_in(uint32_t group) const { return gains_of_group_[group]; }
  const Gain& gain(uint32_t index) const { return gains_.values[index]; }

  bool fits(uint32_t option) const {
    return picks_.size() < problem_.count && fits_budget(spent_ + problem_.costs[option], problem_.budget);
  }

  // The group with the least share of those that an option can raise.
  std::optional<uint32_t> neediest() const {
    std::optional<uint32_t> least;
    for (uint32_t group = 0; group < shares_.size(); ++group) {
      if (shares_[group] < ceilings_[group] && (!least || shares_[group] < shares_[*least])) least = group;
    }
    return least;
  }
  Share least_open_share() const {
    const std::optional<uint32_t> group = neediest();
    return group ? shares_[*group] : kNoShare;
  }

  void add(uint32_t option) {
    picks_.push_back(option);
    spent_ += problem_.costs[option];
    for (const uint32_t element : problem_.covers[option]) {
      if (times_[element]++ == 0) count(element, 1);
    }
  }

  void drop(uint32_t option) {
    std::erase(picks_, option);
    spent_ = 0;
    for (const uint32_t pick : picks_) spent_ += problem_.costs[pick];
    for (const uint32_t element : problem_.covers[option]) {
      if (--times_[element] == 0) count(element, -1);
    }
  }

  void reset(Span<uint32_t> picks = {}) {
    picks_.clear();
    spent_ = 0;
    shares_ = problem_.settled;
    gains_.values = first_gains_;
    std::ranges::fill(times_, 0);
    for (const uint32_t pick : picks) add(pick);
  }

 private:
  void count(uint32_t element, Share sign) {
    checkpoint();
    const auto [group, share] = problem_.elements[element];
    shares_[group] += sign * share;
    for (const uint32_t gain : gains_of_element_[element]) gains_.values[gain].share -= sign * share;
  }

  const CoverProblem& problem_;
  Vec<uint32_t> picks_;
  double spent_ = 0;
  Vec<Share> shares_, ceilings_;
  Vec<uint32_t> times_;  // by element: the picks that cover it
  Lists<Gain> gains_;    // by option
  Vec<Gain> first_gains_;
  Lists<uint32_t> gains_of_element_, gains_of_group_;
};

class FairSearch {
 public:
  FairSearch(const CoverProblem& problem, double effort)
      : problem_(problem), coverage_(problem), effort_(effort), added_(problem.settled.size()) {}

  FairCover run(Span<uint32_t> start) {
    coverage_.reset(start);
    const Vec<Share> start_shares = coverage_.shares();
    record_run();
    bisect(false);
    if (problem_.budget > 0) bisect(true);
    // The best run is polished first, and the others as far as the effort goes.
    std::ranges::stable_sort(runs_, std::greater(), &Run::ascending);
    const Vec<Run> runs = runs_;
    for (size_t index = 0; index < runs.size() && effort_ > 0; ++index) {
      coverage_.reset(runs[index].picks);
      while (effort_ > 0 && exchange()) fill(0, problem_.budget > 0);
      record_run();
    }
    coverage_.reset(std::ranges::max_element(runs_, {}, &Run::ascending)->picks);
    return {coverage_.picks(), coverage_.shares(), start_shares};
  }

 private:
  struct Run {
    Vec<uint32_t> picks;
    Vec<Share> ascending;
  };

  void record_run() {
    Run run{coverage_.picks(), coverage_.shares()};
    std::ranges::sort(run.ascending);
    if (std::ranges::find(runs_, run.ascending, &Run::ascending) == runs_.end()) runs_.push_back(std::move(run));
  }

  // Lazy greedy on the shares cut off at the level.
  void saturate(Share level, bool is_priced) {
    const auto score = [&](uint32_t option) {
      checkpoint();
      Share total = 0;
      for (const Coverage::Gain& gain : coverage_.gains(option))
        total += std::min(gain.share, std::max<Share>(level - coverage_.shares()[gain.group], 0));
      const double price =
          is_priced ? problem_.costs[option] / problem_.budget + 1 / static_cast<double>(problem_.count) : 1;
      return static_cast<double>(total) / price;
    };
    // Ties go to the earlier option.
    Vec<std::pair<double, uint32_t>> heap;
    for (uint32_t option = 0; option < problem_.covers.count(); ++option) heap.emplace_back(score(option), ~option);
    std::make_heap(heap.begin(), heap.end());
    while (!heap.empty() && coverage_.picks().size() < problem_.count) {
      std::pop_heap(heap.begin(), heap.end());
      const uint32_t option = ~heap.back().second;
      const double fresh = coverage_.fits(option) ? score(option) : 0;
      if (fresh > 0 && fresh < heap.back().first) {
        heap.back().first = fresh;
        std::push_heap(heap.begin(), heap.end());
        continue;
      }
      heap.pop_back();
      if (fresh > 0) coverage_.add(option);
    }
  }

  // Uses what the limits leave, at rising levels.
  void fill(Share level, bool is_priced) {
    while (coverage_.picks().size() < problem_.count && coverage_.neediest() && level < kWhole) {
      level = std::max(level, coverage_.least_open_share());
      level = level == 0 ? kWhole : level + level / 4 + 1;
      saturate(level, is_priced);
    }
  }

  void bisect(bool is_priced) {
    constexpr double kWidestRange = 1024;
    const double narrow_range = effort_ > 0 ? 1.02 : 1.5;
    coverage_.reset();
    saturate(kWhole, is_priced);
    record_run();
    auto high = static_cast<double>(std::ranges::max(coverage_.shares()));
    double low = std::max(static_cast<double>(coverage_.least_open_share()), high / kWidestRange);
    while (high > narrow_range * low) {
      const double middle = std::sqrt(low * high);
      const auto level = static_cast<Share>(middle);
      coverage_.reset();
      saturate(level, is_priced);
      (coverage_.least_open_share() >= level ? low : high) = middle;
      fill(level, is_priced);
      record_run();
    }
  }

  // Compares the shares with `option` added to those `before`, among the groups where they differ. Returns the least
  // new share if it is above the least old one, and else 0.
  Share least_changed(uint32_t option, const Vec<Share>& before) {
    for (const Coverage::Gain& gain : coverage_.gains(option)) added_[gain.group] = gain.share;
    Share was = kNoShare;
    Share is = kNoShare;
    for (size_t group = 0; group < before.size(); ++group) {
      const Share share = coverage_.shares()[group] + std::exchange(added_[group], 0);
      if (share == before[group]) continue;
      was = std::min(was, before[group]);
      is = std::min(is, share);
    }
    effort_ -= static_cast<double>(before.size());
    return is > was ? is : 0;
  }

  // Offers each pick's place to the options that raise the group that is neediest without it. False if none is better.
  bool exchange() {
    bool has_changed = false;
    for (const uint32_t pick : Vec<uint32_t>(coverage_.picks())) {
      const Vec<Share> before = coverage_.shares();
      const Share floor = coverage_.least_open_share();
      coverage_.drop(pick);
      effort_ -= static_cast<double>(problem_.covers.length(pick) + coverage_.picks().size());
      if (coverage_.shares() == before) {
        has_changed = true;
        continue;
      }
      const uint32_t group = coverage_.neediest().value_or(0);
      const Share needed = std::max<Share>(std::min(floor, before[group]) - coverage_.shares()[group], 1);
      uint32_t best = pick;
      Share best_share = 0;
      for (const uint32_t index : coverage_.gains_in(group)) {
        checkpoint();
        const Coverage::Gain& gain = coverage_.gain(index);
        if (gain.share < needed || !coverage_.fits(gain.option)) continue;
        if (const Share share = least_changed(gain.option, before); share > best_share)
          std::tie(best, best_share) = std::pair(gain.option, share);
      }
      effort_ -= static_cast<double>(coverage_.gains_in(group).size());
      coverage_.add(best);
      has_changed |= best != pick;
    }
    return has_changed;
  }

  // Above any sum of rounded shares.
  static constexpr auto kWhole = static_cast<Share>(2 * kWholeShare);

  const CoverProblem& problem_;
  Coverage coverage_;
  double effort_;
  Vec<Share> added_;  // by group; 0 between uses
  Vec<Run> runs_;
};

}  // namespace

FairCover cover_fairly(const CoverProblem& problem, Span<uint32_t> start, double effort) {
  return FairSearch(problem, effort).run(start);
}

}  // namespace influence
