#include "core/model/delays.h"

#include <boost/math/special_functions/gamma.hpp>
#include <numeric>

#include "core/base/parallel.h"

namespace influence {
namespace {

// The integral of the chance of a longer delay, from one time to another.
double survival_between(const Delays& delays, double from, double to) {
  double total = 0;
  for (size_t index = 0; index < delays.pieces.size(); ++index) {
    const auto& [start, hazard, rate] = delays.pieces[index];
    const double low = std::max(from, start);
    const double high = index + 1 == delays.pieces.size() ? to : std::min(to, delays.pieces[index + 1].start);
    if (low < high) total -= std::exp(-hazard - rate * (low - start)) * std::expm1(-rate * (high - low)) / rate;
  }
  return total;
}

}  // namespace

Delays Delays::of(Span<double> starts, Span<double> rates) {
  Vec<Piece> pieces;
  double hazard = 0;
  for (size_t index = 0; index < starts.size(); ++index) {
    if (index > 0) hazard += rates[index - 1] * (starts[index] - starts[index - 1]);
    pieces.push_back({starts[index], hazard, rates[index]});
  }
  return {std::move(pieces)};
}

HopChances::HopChances(const Delays& delays, double deadline) : delays_(delays), deadline_(deadline) {
  if (delays.pieces.size() == 1) return;
  const double width = deadline / kLatticeCells;
  double before = 1;
  for (size_t cell = 0; cell <= kLatticeCells; ++cell) {
    const double start = width * static_cast<double>(cell);
    const double survival = survival_between(delays, start, start + width) / width;
    step_.push_back(std::max(before - survival, 0.0));
    in_time_.push_back(delays.chance_within(start));
    before = survival;
  }
}

void HopChances::add_hop() {
  checkpoint();
  const auto hops = static_cast<double>(ratios_.size() + 1);
  for (size_t point = step_.size(); hops > 1 && point-- > 0;) {
    const auto rest = std::make_reverse_iterator(in_time_.begin() + static_cast<ptrdiff_t>(point) + 1);
    in_time_[point] = std::transform_reduce(rest, in_time_.rend(), step_.begin(), 0.0);
  }
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double chance =
      step_.empty() ? boost::math::gamma_p(hops, deadline_ * delays_.pieces[0].rate, InDoubles()) : in_time_.back();
  ratios_.push_back(chance_ > 0 ? chance / chance_ : 0);
  chance_ = chance;
}

}  // namespace influence
