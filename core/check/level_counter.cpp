// Contract: see the header. Method: positive doubles sort like their bits, so a probability's leading bits index a cell
// that leaves only a few levels for a binary search.
#include "core/check/level_counter.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/base/sort.h"

namespace influence {
namespace {

constexpr double kResolution = 0x1p40;

double rounded(double probability) { return std::rint(probability * kResolution) / kResolution; }

}  // namespace

inline size_t LevelCounter::cell(double probability) const {
  const auto bits = std::bit_cast<uint64_t>(std::clamp(probability, 1 / kResolution, 2.0));
  return (bits - std::bit_cast<uint64_t>(1 / kResolution)) >> shift_;
}

LevelCounter::LevelCounter(Vec<double> adopted) : probabilities_{0}, adopted_{0} {
  sort_cancellably(adopted);
  probabilities_.reserve(adopted.size() + 1);
  adopted_.reserve(adopted.size() + 1);
  for (const double probability : adopted) {
    checkpoint();
    if (rounded(probability) > probabilities_.back()) {
      probabilities_.push_back(rounded(probability));
      adopted_.push_back(0);
    }
    ++adopted_.back();
  }
  // A double has 52 bits of fraction. More of them go into a cell's number where there are more levels.
  shift_ = 52 - std::clamp(static_cast<int>(std::bit_width(probabilities_.size())) - 6, 0, 16);
  first_in_cell_.resize(cell(2) + 2);
  for (const double probability : probabilities_) {
    checkpoint();
    ++first_in_cell_[cell(probability) + 1];
  }
  std::partial_sum(first_in_cell_.begin(), first_in_cell_.end(), first_in_cell_.begin());
}

// Several searches go in step, so that their cache misses overlap.
void LevelCounter::count(Span<double> unadopted) {
  constexpr size_t kAtOnce = 32;
  Counts& counts = counts_.local(probabilities_.size());
  std::array<double, kAtOnce> sought;
  std::array<size_t, kAtOnce> lows;
  std::array<size_t, kAtOnce> lengths;
  for (size_t first = 0; first < unadopted.size(); first += kAtOnce) {
    checkpoint();
    const size_t searches = std::min(kAtOnce, unadopted.size() - first);
    size_t longest = 0;
    for (size_t place = 0; place < searches; ++place) {
      const size_t own_cell = cell(sought[place] = rounded(unadopted[first + place]));
      lows[place] = std::max(1U, first_in_cell_[own_cell]) - 1;
      lengths[place] = first_in_cell_[own_cell + 1] - lows[place];
      longest = std::max(longest, lengths[place]);
    }
    // Without branches, since none could be predicted.
    for (; longest > 1; longest -= longest / 2) {
      for (size_t place = 0; place < searches; ++place) {
        const size_t half = lengths[place] / 2;
        lows[place] += static_cast<size_t>(probabilities_[lows[place] + half] <= sought[place]) * half;
        lengths[place] -= half;
      }
    }
    for (size_t place = 0; place < searches; ++place) {
      const size_t index = 2 * lows[place] + static_cast<size_t>(probabilities_[lows[place]] < sought[place]);
      if (++counts.low_bits[index] == 0) counts.carries.push_back(index);
    }
  }
}

Vec<Level> LevelCounter::levels() {
  Vec<Level> levels;
  levels.reserve(probabilities_.size());
  for (size_t level = 0; level < probabilities_.size(); ++level) {
    checkpoint();
    levels.push_back({probabilities_[level], adopted_[level]});
  }
  const auto add = [&](size_t index, uint64_t count) {
    checkpoint();
    (index % 2 == 0 ? levels[index / 2].tied : levels[index / 2].above) += count;
  };
  counts_.for_each([&](const Counts& counts) {
    for (size_t index = 0; index < counts.low_bits.size(); ++index) add(index, counts.low_bits[index]);
    for (const size_t index : counts.carries) add(index, UINT16_MAX + 1);
  });
  return levels;
}

}  // namespace influence
