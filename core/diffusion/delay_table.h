// Random delays by inversion: from a table of quantiles, with straight lines between them.
#pragma once

#include <array>
#include <optional>

#include "core/base/random.h"
#include "core/model/scenario.h"

namespace influence {

class DelayTable {
 public:
  // Draws delays on the condition that they are at most `longest`, as multiples of `unit`.
  DelayTable(const Delays& delays, double longest, double unit)
      : delays_(delays), share_(delays.chance_within(longest)), unit_(unit) {
    for (size_t cell = 0; cell < kCells; ++cell) quantiles_[cell] = exactly(static_cast<double>(cell) / kCells);
  }

  float operator()(uint64_t bits) const {
    const size_t cell = bits >> (64 - kCellBits);
    if (cell >= kCells - kCurvedCells) [[unlikely]]
      return exactly(to_unit(bits));
    const float part = static_cast<float>(static_cast<uint32_t>(bits) >> 8) * 0x1p-24F;
    return quantiles_[cell] + part * (quantiles_[cell + 1] - quantiles_[cell]);
  }

 private:
  // Interpolation misplaces less than one cell's probability. The last cells, where quantiles curve most, are exact.
  static constexpr int kCellBits = 10;
  static constexpr size_t kCells = size_t{1} << kCellBits;
  static constexpr size_t kCurvedCells = kCells / 128;

  float exactly(double share) const { return static_cast<float>(delays_.quantile(share * share_) / unit_); }

  const Delays& delays_;
  double share_, unit_;
  std::array<float, kCells> quantiles_{};
};

// The delays of the edges that meet the scenario's deadline, as shares of it. Empty if it has none.
inline std::optional<DelayTable> timely_delays(const Scenario& scenario) {
  if (!scenario.has_deadline()) return std::nullopt;
  return DelayTable(scenario.model.delays, scenario.deadline, scenario.deadline);
}

}  // namespace influence
