// Empirical Bayes for multipliers of a rate, each with a gamma prior of mean 1.
#pragma once

#include <algorithm>

namespace influence {

// What one multiplier has to go by.
struct Counts {
  double observed = 0;
  double expected = 0;  // at a multiplier of 1
  double noise = 0;     // the variance of `observed` that is not due to the multiplier

  void add_event(double credit) {
    observed += credit;
    noise += credit * credit;
  }

  void operator+=(const Counts& other) {
    *this = {observed + other.observed, expected + other.expected, noise + other.noise};
  }
};

// Sums for a moment estimate of how much multipliers vary, in which a well-observed one has a weight of 1.
struct Dispersion {
  double excess = 0;
  double weight = 0;

  void operator+=(const Dispersion& other) { *this = {excess + other.excess, weight + other.weight}; }
};

class GammaPrior {
 public:
  double shape() const { return shape_; }
  double posterior_mean(const Counts& counts) const { return (shape_ + counts.observed) / (shape_ + counts.expected); }

  Dispersion dispersion(const Counts& counts) const {
    const double scale = 1 / (shape_ + counts.expected);
    const double residual = counts.observed - counts.expected;
    return {(residual * residual - counts.noise) * scale * scale, counts.expected * counts.expected * scale * scale};
  }

  // One imaginary multiplier of variance 1 steadies the estimate on a tiny log.
  void fit(const Dispersion& total) {
    shape_ = std::clamp((total.weight + 1) / std::max(total.excess + 1, 1e-9), kLeastShape, kMostShape);
  }

 private:
  static constexpr double kLeastShape = 0.1;
  static constexpr double kMostShape = 100;

  double shape_ = 1;
};

}  // namespace influence
