#include "core/choose/seeds/greedy.h"

#include <cmath>

#include "core/choose/seeds/costs.h"

namespace influence {
namespace {

// How often a run computes its tightest bound, which is dearer than a pick.
constexpr size_t kBoundsPerRun = 4;

// By submodularity nothing adds more than the best marginal gains that fill the capacity, the last of them in part.
double fill(Span<Offer> offers, Span<double> prices, double capacity) {
  double total = 0;
  for (const Offer& offer : offers) {
    const double price = prices.empty() ? 1 : prices[offer.node];
    total += offer.gain * std::min(1.0, capacity / price);
    capacity -= price;
  }
  return total;
}

}  // namespace

// A price is the node's share of the budget, plus a multiple of its share of the count.
Greedy::Pricing Greedy::blend(double weight_of_count) const {
  Pricing pricing{Vec<double>(limits_.costs.size()), 1 + weight_of_count};
  for (const NodeId node : limits_.candidates) {
    pricing.prices[node] = limits_.costs[node] / limits_.budget + weight_of_count / static_cast<double>(limits_.count);
  }
  return pricing;
}

Cover Greedy::cover_by(const Pricing& pricing, const SetSample& sample, Span<NodeId> fixed, bool needs_bound) {
  const bool has_budget = !limits_.costs.empty();
  const size_t count = limits_.count - fixed.size();
  double spent = 0;
  for (const NodeId node : fixed) spent += has_budget ? limits_.costs[node] : 0;
  const auto is_too_dear = [&](NodeId node) { return !fits_budget(spent + limits_.costs[node], limits_.budget); };
  // The shortlist is doubled for the last bound, which looks at as many offers again as were picked. It is doubled
  // after running dry only on a dense sample: on a sparse one it would reach the many nodes that tie on one set or
  // none.
  const bool is_dense = sample.members() > static_cast<double>(limits_.candidates.size());
  const size_t picks = has_budget ? std::min<size_t>(limits_.count, 64) : limits_.count;
  const size_t listed = (8 * picks + 64) * (needs_bound ? 2 : 1) * (has_run_dry_ && is_dense ? 2 : 1);
  Marginals marginals(sample, limits_.candidates, pricing.prices, listed, counts_);

  Cover cover;
  cover.bound = std::numeric_limits<double>::infinity();
  bool has_skipped = false;  // from then on the offers are not all the candidates, and bound nothing
  for (size_t next_bound = 0;;) {
    const Span<Offer> top = marginals.best(std::numeric_limits<double>::min());
    const Offer offer = top.empty() ? Offer{0, 0, 0} : top.front();
    const bool is_done = top.empty() || cover.picks.size() == count || (has_budget && offer.gain == 0);
    const bool fits = is_done || !has_budget || !is_too_dear(offer.node);
    if (!has_skipped) {
      cover.next_score = offer.score;
      cover.bound = std::min(cover.bound, cover.gain + offer.score * pricing.capacity);
      if (needs_bound && (is_done || !fits || cover.picks.size() == next_bound)) {
        const double more = fill(marginals.best(pricing.capacity), pricing.prices, pricing.capacity);
        cover.bound = std::min(cover.bound, cover.gain + more);
        next_bound += count / kBoundsPerRun + 1;
      }
    }
    if (is_done) {
      has_run_dry_ |= marginals.shortlist_size() > listed;
      return cover;
    }
    if (fits) {
      cover.picks.push_back(offer);
      cover.gain += offer.gain;
      if (count == 1 && !needs_bound && !has_budget) return cover;
      marginals.take_best();
      spent += has_budget ? limits_.costs[offer.node] : 0;
    } else {
      marginals.skip_best();
      marginals.exclude(is_too_dear);
      has_skipped = true;
    }
  }
}

Cover Greedy::cover(const SetSample& sample, Span<NodeId> fixed, bool needs_bound) {
  Cover best = cover_by({{}, static_cast<double>(limits_.count)}, sample, fixed, needs_bound);
  best.promise = 1 - std::exp(-1.0);
  if (limits_.costs.empty()) return best;

  // The run by gain starts with the best single node. The better of it and the run by gain per cost has half the
  // promise. Where the count cuts that run short, a run that prices both limits keeps a promise of its own.
  const auto try_also = [&](double weight_of_count, double promise) {
    Cover other = cover_by(blend(weight_of_count), sample, fixed, needs_bound);
    const bool was_cut_short = fixed.size() + other.picks.size() == limits_.count && other.next_score > 0;
    const double bound = std::min(best.bound, other.bound);
    if (other.gain > best.gain) best = std::move(other);
    best.bound = bound;
    best.promise = promise;
    return was_cut_short;
  };
  constexpr double kKeepsPricesPositive = 1e-9;
  if (try_also(kKeepsPricesPositive, best.promise / 2)) try_also(1, (1 - std::exp(-0.5)) / 2);
  return best;
}

}  // namespace influence
