#include "core/choose/blockers/blockade.h"

#include <cmath>
#include <numbers>

#include "core/base/sort.h"
#include "core/choose/seeds/costs.h"

namespace influence {
namespace {

// Under a deadline, how many of those that carry most are tried exactly for each pick.
constexpr size_t kMostTrials = 8;
// A smaller relative difference is rounding.
constexpr double kRounding = 1e-9;

// E max(Z - gap, 0) for a normal Z of mean 0.
double normal_loss(double gap, double variance) {
  if (!(gap * gap < 36 * variance)) return 0;
  const double deviation = std::sqrt(2 * variance);
  const double ratio = std::abs(gap) / deviation;
  return deviation / 2 * (std::exp(-ratio * ratio) * std::numbers::inv_sqrtpi - ratio * std::erfc(ratio));
}

// In an order that the places' numbers do not decide.
double sum_of_largest(Vec<double> terms, size_t count) {
  sort_cancellably(terms, std::greater());
  terms.resize(std::min(count, terms.size()));
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace

Blockade::Blockade(const Pieces& pieces, const Sites& sites, size_t count, double budget, double work_limit)
    : sites_(sites),
      savings_(pieces, sites.values),
      has_deadline_(!pieces.delays.empty()),
      count_(count),
      budget_(budget),
      work_limit_(work_limit) {
  for (const double cost : sites.costs) is_allowed_.push_back(static_cast<uint8_t>(std::isfinite(cost)));
}

double Blockade::score(Rule rule, PlaceIndex place, double saving) const {
  constexpr double kLeastCost = 1e-100;
  return rule == Rule::kSaving ? saving : saving / std::max(sites_.costs[place], kLeastCost);
}

double Blockade::score(Rule rule, PlaceIndex place) const {
  return score(rule, place, rule == Rule::kCarriedPerCost ? savings_[place].carried : savings_[place].sure);
}

void Blockade::offer(Queue& queue, PlaceIndex place) const {
  const double now = score(queue.rule, place);
  if (is_allowed_[place] == 0 || now <= queue.queued[place]) return;
  queue.heap.push_back({queue.queued[place] = now, sites_.nodes[place], place});
  std::push_heap(queue.heap.begin(), queue.heap.end());
}

Blockade::Queue& Blockade::queue_for(Rule rule) {
  savings_.take_risen([&](PlaceIndex place) {
    for (Queue& queue : queues_) offer(queue, place);
  });
  if (const auto known = std::ranges::find(queues_, rule, &Queue::rule); known != queues_.end()) return *known;
  Queue& queue = queues_.emplace_back(Queue{rule, {}, Vec<double>(sites_.nodes.size())});
  for (PlaceIndex place = 0; place < sites_.nodes.size(); ++place) {
    checkpoint();
    offer(queue, place);
  }
  return queue;
}

// The best that are affordable and have a score.
Vec<PlaceIndex> Blockade::leaders(Rule rule, size_t count) {
  Queue& queue = queue_for(rule);
  Vec<PlaceIndex> found, taken;
  while (found.size() < count && !queue.heap.empty()) {
    checkpoint();
    std::pop_heap(queue.heap.begin(), queue.heap.end());
    const Entry entry = queue.heap.back();
    queue.heap.pop_back();
    if (entry.score != queue.queued[entry.place]) continue;
    queue.queued[entry.place] = 0;
    if (entry.score != score(rule, entry.place)) {
      offer(queue, entry.place);
      continue;
    }
    taken.push_back(entry.place);
    if (fits_budget(spent_ + sites_.costs[entry.place], budget_)) found.push_back(entry.place);
  }
  for (const PlaceIndex place : taken) offer(queue, place);
  return found;
}

Blockade::Pick Blockade::appraise(PlaceIndex place) {
  const Savings::Account& account = savings_[place];
  const bool may_delay = has_deadline_ && account.carried > (1 + kRounding) * account.sure;
  return {place, may_delay ? savings_.exact_saving(place) : account.sure, account.squares};
}

std::optional<Blockade::Pick> Blockade::best(Rule rule) {
  Vec<PlaceIndex> first = leaders(rule, 1);
  if (first.empty()) first = leaders(Rule::kCarriedPerCost, 1);
  if (first.empty()) return std::nullopt;
  Pick pick = appraise(first[0]);
  if (!has_deadline_ || rule == Rule::kCarriedPerCost || work() > work_limit_) return pick;
  for (const PlaceIndex place : leaders(Rule::kCarriedPerCost, kMostTrials)) {
    const double bar = score(rule, pick.place, pick.saving);
    if (place == first[0] || score(rule, place, savings_[place].carried) <= bar) continue;
    if (const Pick other = appraise(place); score(rule, place, other.saving) > bar) pick = other;
  }
  return pick;
}

void Blockade::set_blocked(PlaceIndex place, bool is_blocked) {
  savings_.set_blocked({&place, 1}, is_blocked);
  spent_ += is_blocked ? sites_.costs[place] : -sites_.costs[place];
}

void Blockade::fill(Rule rule) {
  while (picks_.size() < count_) {
    const std::optional<Pick> pick = best(rule);
    if (!pick) return;
    set_blocked(picks_.emplace_back(*pick).place, true);
  }
}

bool Blockade::exchange(double enough, double most_work) {
  const double limit = work() + most_work;
  bool has_changed = false;
  for (double before = std::numeric_limits<double>::infinity(); before - left() > enough && work() < limit;) {
    before = left();
    for (size_t index = picks_.size(); index-- > 0 && work() < limit;) {
      const PlaceIndex place = picks_[index].place;
      set_blocked(place, false);
      Pick kept = appraise(place);
      if (savings_[place].parts == 0 || kept.saving <= kRounding * savings_[place].carried) {
        picks_.erase(picks_.begin() + static_cast<ptrdiff_t>(index));
        has_changed = true;
        continue;
      }
      if (const std::optional<Pick> other = best(Rule::kSaving); other && other->saving > (1 + kRounding) * kept.saving)
        kept = *other;
      has_changed |= kept.place != place;
      set_blocked((picks_[index] = kept).place, true);
    }
    // What the limits have left goes only to nodes that save something by themselves.
    while (picks_.size() < count_) {
      const std::optional<Pick> pick = best(Rule::kSavingPerCost);
      if (!pick || pick->saving <= kRounding * savings_[pick->place].carried) break;
      set_blocked(picks_.emplace_back(*pick).place, true);
      has_changed = true;
    }
  }
  return has_changed;
}

void Blockade::clear() {
  Vec<PlaceIndex> places;
  for (const Pick& pick : picks_) places.push_back(pick.place);
  savings_.set_blocked(places, false);
  picks_.clear();
  spent_ = 0;
}

void Blockade::rank(Span<Pick> chosen) {
  const Vec<Pick> wanted(chosen.begin(), chosen.end());
  clear();
  queues_.clear();
  std::ranges::fill(is_allowed_, 0);
  for (const Pick& pick : wanted) is_allowed_[pick.place] = 1;
  budget_ = std::numeric_limits<double>::infinity();
  fill(Rule::kSaving);
}

// The saving per cost that a pick must have: 0 if the limits hold nobody back.
double Blockade::margin() const {
  double most = 0;
  for (PlaceIndex place = 0; place < sites_.nodes.size(); ++place) {
    if (is_allowed_[place] != 0) most = std::max(most, score(Rule::kSavingPerCost, place));
  }
  return picks_.empty() ? most : std::min(most, score(Rule::kSavingPerCost, picks_.back().place, picks_.back().saving));
}

double Blockade::expected_regret() const {
  const double price = margin();
  Vec<double> losses;
  const auto add = [&](PlaceIndex place, double saving, double variance) {
    checkpoint();
    if (const double loss = normal_loss(saving - price * sites_.costs[place], variance); loss > 0)
      losses.push_back(loss);
  };
  for (const Pick& pick : picks_) add(pick.place, pick.saving, pick.variance);
  for (PlaceIndex place = 0; place < sites_.nodes.size(); ++place) {
    if (is_allowed_[place] != 0) add(place, savings_[place].sure, savings_[place].squares);
  }
  return sum_of_largest(std::move(losses), 2 * picks_.size());
}

double Blockade::hidden_saving() const {
  const double price = margin();
  Vec<double> excesses;
  for (PlaceIndex place = 0; place < sites_.nodes.size(); ++place) {
    if (is_allowed_[place] == 0) continue;
    const double excess = savings_[place].carried - std::max(savings_[place].sure, price * sites_.costs[place]);
    if (excess > 0) excesses.push_back(excess);
  }
  return sum_of_largest(std::move(excesses), picks_.size());
}

}  // namespace influence
