// Contract: see the header. Method: back-propagation on random batches, with Adam's steps (Kingma and Ba, 2015) at a
// rate that falls to 0. The loops are written out so that every machine rounds alike, which a matrix library's are not.
#include "core/forecast/perceptron_fit.h"

#include <cmath>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/simd.h"

namespace influence {
namespace {

using ByUnit = Perceptron::ByUnit;
constexpr size_t kUnits = Perceptron::kUnits;

struct InputSummary {
  float low = std::numeric_limits<float>::max(), high = std::numeric_limits<float>::lowest();
  float mean = 0, scale = 0;  // the scale is 0 for an input that hardly varies
};

Vec<InputSummary> summarise_inputs(const Examples& examples, Span<uint32_t> groups) {
  Vec<InputSummary> summaries(examples.inputs);
  Vec<double> sums(examples.inputs);
  Vec<double> squares(examples.inputs);
  for (const uint32_t group : groups) {
    checkpoint();
    for (size_t member = 0; member < examples.group_size; ++member) {
      const Span<float> values = examples[group * examples.group_size + member];
      for (size_t input = 0; input < examples.inputs; ++input) {
        summaries[input].low = std::min(summaries[input].low, values[input]);
        summaries[input].high = std::max(summaries[input].high, values[input]);
        sums[input] += values[input];
        squares[input] += double{values[input]} * values[input];
      }
    }
  }
  const auto count = static_cast<double>(groups.size() * examples.group_size);
  for (size_t input = 0; input < examples.inputs; ++input) {
    const double mean = sums[input] / count;
    const double variance = squares[input] / count - mean * mean;
    summaries[input].mean = static_cast<float>(mean);
    summaries[input].scale = variance > 1e-6 ? static_cast<float>(1 / std::sqrt(variance)) : 0;
  }
  return summaries;
}

class Descent {
 public:
  Descent(const Examples& examples, Span<uint32_t> groups, Random& random)
      : examples_(examples),
        inputs_(examples.inputs),
        summaries_(summarise_inputs(examples, groups)),
        weights_(Perceptron::rows_for(inputs_)),
        slopes_(weights_),
        mean_slopes_(weights_),
        mean_squares_(weights_),
        standard_(examples.group_size * inputs_),
        units_(examples.group_size),
        outputs_(examples.group_size) {
    const double width = std::sqrt(12.0 / static_cast<double>(inputs_));
    for (size_t input = 0; input < inputs_; ++input) {
      for (size_t unit = 1; unit < kUnits; ++unit)
        weights_[input][unit] = static_cast<float>((random.uniform() - 0.5) * width);
    }
    weights_.back()[0] = 1;
  }

  void add_slopes(uint32_t group, const LossSlopes& loss_slopes) {
    for (size_t member = 0; member < outputs_.size(); ++member) forward(group, member);
    loss_slopes(group, outputs_);
    for (size_t member = 0; member < outputs_.size(); ++member) backward(member);
  }

  void step(float rate, float batch, float decay) {
    for (size_t row = 0; row < weights_.size(); ++row) {
      const float own_decay = row == inputs_ ? 0 : decay;
      for (size_t unit = 0; unit < kUnits; ++unit) {
        const float slope = std::exchange(slopes_[row][unit], 0) / batch + own_decay * weights_[row][unit];
        float& mean = mean_slopes_[row][unit];
        float& square = mean_squares_[row][unit];
        // The tiny terms keep an unused weight's numbers from becoming subnormal, which is slow.
        mean += 0.1F * (slope - mean) + 1e-18F;
        square += 0.01F * (slope * slope - square) + 1e-14F;
        weights_[row][unit] -= rate * mean / std::sqrt(square);
      }
    }
    weights_.back()[0] = 1;
  }

  // On the inputs as they are.
  Perceptron result() const {
    Vec<Perceptron::Row> rows;
    for (const ByUnit& weights : weights_) rows.push_back({0, 0, weights});
    for (size_t input = 0; input < inputs_; ++input) {
      const auto [low, high, mean, scale] = summaries_[input];
      rows[input].low = low;
      rows[input].high = high;
      for (size_t unit = 0; unit < kUnits; ++unit)
        rows[inputs_].weights[unit] -= mean * (rows[input].weights[unit] *= scale);
    }
    return {std::move(rows)};
  }

 private:
  void forward(uint32_t group, size_t member) {
    const Span<float> values = examples_[group * outputs_.size() + member];
    float* standard = &standard_[member * inputs_];
    for (size_t input = 0; input < inputs_; ++input)
      standard[input] = (values[input] - summaries_[input].mean) * summaries_[input].scale;
    outputs_[member] = Perceptron::output(
        inputs_, [&](size_t input) { return standard[input]; },
        [&](size_t row) -> const ByUnit& { return weights_[row]; }, units_[member]);
  }

  void backward(size_t member) {
    const float slope = outputs_[member];
    ByUnit by_unit;
    for (size_t unit = 0; unit < kUnits; ++unit)
      by_unit[unit] = units_[member][unit] > 0 ? slope * weights_.back()[unit] : 0;
    by_unit[0] = slope;
    Perceptron::add_scaled(slopes_.back(), units_[member], slope);
    Perceptron::add_scaled(slopes_[inputs_], by_unit, 1);
    for (size_t input = 0; input < inputs_; ++input)
      Perceptron::add_scaled(slopes_[input], by_unit, standard_[member * inputs_ + input]);
  }

  const Examples& examples_;
  size_t inputs_;
  Vec<InputSummary> summaries_;
  Vec<ByUnit> weights_, slopes_, mean_slopes_, mean_squares_;  // by row of the perceptron
  // Of the group at hand.
  Vec<float> standard_;
  Vec<ByUnit> units_;
  Vec<float> outputs_;
};

}  // namespace

Perceptron fit_perceptron(const Examples& examples, Span<uint32_t> groups, const LossSlopes& slopes, double decay,
                          uint64_t seed) {
  constexpr size_t kPasses = 8;
  constexpr size_t kLeastExamples = 65536;
  constexpr float kRate = 0.02F;
  Random random(seed);
  Descent descent(examples, groups, random);
  const size_t batch = std::max<size_t>(16, 64 / examples.group_size);
  const size_t steps = std::max(kLeastExamples / examples.group_size, kPasses * groups.size()) / batch;
  for (size_t step = 0; step < steps; ++step) {
    checkpoint();
    vectorised([&] {
      for (size_t drawn = 0; drawn < batch; ++drawn)
        descent.add_slopes(groups[random.below(static_cast<uint32_t>(groups.size()))], slopes);
      descent.step(kRate * static_cast<float>(steps - step) / static_cast<float>(steps), static_cast<float>(batch),
                   static_cast<float>(decay));
    });
  }
  return descent.result();
}

Perceptron fit_targets(const Examples& examples, Span<uint32_t> groups, Span<float> targets, double decay,
                       uint64_t seed) {
  return fit_perceptron(
      examples, groups, [&](uint32_t group, std::span<float> outputs) { outputs[0] -= targets[group]; }, decay, seed);
}

}  // namespace influence
