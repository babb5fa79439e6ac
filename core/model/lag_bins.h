// Bins of the time between two logged actions. Each is twice as wide as the one before.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace influence {

inline constexpr size_t kLagBins = 24;

using ByBin = std::array<double, kLagBins>;

// A log that rounds its times to a tick shows a lag of k ticks for true lags around that. So a logged lag stands for
// the middle of a span one tick long, and the first bin holds the ties. Times are in microseconds.
struct LagBins {
  double tick = 1;
  double first_width = 1;  // a power of two times the tick

  static LagBins covering(double span, double tick) {
    LagBins bins{tick, tick};
    while (bins.end(kLagBins - 1) < span + tick) bins.first_width *= 2;
    return bins;
  }

  double end(size_t bin) const { return first_width * static_cast<double>(uint64_t{1} << bin); }
  double width(size_t bin) const { return end(bin == 0 ? 0 : bin - 1); }

  // Longer lags than the bins cover count as in the last.
  uint8_t of(double lag) const {
    const double widths = std::min((lag + tick / 2) / first_width, end(kLagBins - 2) / first_width);
    return static_cast<uint8_t>(std::bit_width(static_cast<uint32_t>(widths)));
  }

  // The bins that a log shows if it goes on for this long: all before `bin`, and a part of that one.
  struct Cover {
    uint8_t bin;
    double part;
  };
  Cover cover(double lag) const {
    const uint8_t bin = of(lag);
    return {bin, std::clamp(1 - (end(bin) - lag - tick) / width(bin), 0.0, 1.0)};
  }
};

// A function of the lag that is constant on each bin, given by each bin's mass.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const LagBins& bins, const ByBin& masses) : masses_(masses) {
    for (size_t bin = 0; bin < kLagBins; ++bin) {
      densities_[bin] = masses[bin] / bins.width(bin);
      before_[bin] = std::exchange(total_, total_ + masses[bin]);
    }
  }

  const ByBin& masses() const { return masses_; }
  double density(size_t bin) const { return densities_[bin]; }
  double mass(LagBins::Cover cover) const { return before_[cover.bin] + cover.part * masses_[cover.bin]; }
  double total() const { return total_; }

 private:
  ByBin masses_{}, densities_{}, before_{};
  double total_ = 0;
};

// Adds up how far each bin is covered, with weights.
class CoverSum {
 public:
  void add(LagBins::Cover cover, double weight) {
    ending_[cover.bin] += weight;
    parts_[cover.bin] += weight * cover.part;
  }

  CoverSum& operator+=(const CoverSum& other) {
    for (size_t bin = 0; bin < kLagBins; ++bin) {
      ending_[bin] += other.ending_[bin];
      parts_[bin] += other.parts_[bin];
    }
    return *this;
  }

  ByBin by_bin() const {
    ByBin sums{};
    double later = 0;
    for (size_t bin = kLagBins; bin-- > 0; later += ending_[bin]) sums[bin] = later + parts_[bin];
    return sums;
  }

 private:
  ByBin ending_{}, parts_{};
};

}  // namespace influence
