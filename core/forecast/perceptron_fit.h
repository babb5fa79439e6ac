// Fitting a Perceptron to examples.
#pragma once

#include <functional>

#include "core/model/perceptron.h"

namespace influence {

// Examples come in groups of one size, each of which has a loss of its own.
struct Examples {
  size_t inputs, group_size;
  Vec<float> values{};  // example by example

  Span<float> operator[](size_t example) const { return {values.data() + example * inputs, inputs}; }
  std::span<float> operator[](size_t example) { return {values.data() + example * inputs, inputs}; }
};

// Replaces the outputs for a group by the derivatives of its loss.
using LossSlopes = std::function<void(uint32_t group, std::span<float> outputs)>;

// Lowers the mean loss of `groups` plus decay / 2 times the squared weights on standardised inputs. There is a group.
Perceptron fit_perceptron(const Examples& examples, Span<uint32_t> groups, const LossSlopes& slopes, double decay,
                          uint64_t seed);

// The same for half the squared difference from a target for each example.
Perceptron fit_targets(const Examples& examples, Span<uint32_t> groups, Span<float> targets, double decay,
                       uint64_t seed);

}  // namespace influence
