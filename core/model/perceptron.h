// A small learned function of a few numbers: a linear term plus one hidden layer of rectified units.
#pragma once

#include <array>
#include <numeric>

#include "core/base/frozen.h"

namespace influence {

struct Perceptron {
  // The first unit is the linear one.
  static constexpr size_t kUnits = 16;
  using ByUnit = std::array<float, kUnits>;

  // An input is held to the range that training saw, so that nothing is extrapolated.
  struct Row {
    float low, high;
    ByUnit weights;
  };
  static constexpr size_t rows_for(size_t inputs) { return inputs + 2; }
  Frozen<Row> rows;  // one for each input, then the units' biases, then their weights in the output

  bool is_known() const { return !rows.empty(); }

  float operator()(Span<float> inputs) const {
    const Row* all = rows.data();
    ByUnit units;
    return output(
        inputs.size(), [&](size_t input) { return std::min(std::max(inputs[input], all[input].low), all[input].high); },
        [&](size_t row) -> const ByUnit& { return all[row].weights; }, units);
  }

  // Also leaves each unit's value in `units`.
  template <class Input, class WeightsOf>
  static float output(size_t inputs, const Input& input, const WeightsOf& weights, ByUnit& units) {
    ByUnit sums = weights(inputs);
    for (size_t row = 0; row < inputs; ++row) add_scaled(sums, weights(row), input(row));
    for (size_t unit = 0; unit < kUnits; ++unit) units[unit] = std::max(sums[unit], 0.0F);
    units[0] = sums[0];
    return std::inner_product(units.begin(), units.end(), weights(inputs + 1).begin(), 0.0F);
  }

  static void add_scaled(ByUnit& sums, const ByUnit& values, float factor) {
#pragma GCC unroll 2
    for (size_t unit = 0; unit < kUnits; ++unit) sums[unit] += factor * values[unit];
  }
};

}  // namespace influence
