// What the answers of some calls add up to, beside the truth.
#pragma once

#include <string>
#include <vector>

#include "tests/hostile/plain.h"

namespace hostile {

struct Answer {
  double estimate, half_width;
  Truth truth;
  double spread;  // what a deviation is a share of, also that of a gain

  // In half-widths of an interval that allows for the truth's own error, and for weights in single precision.
  double distance() const {
    return std::abs(estimate - truth.mean) / (std::hypot(half_width, 1.96 * truth.error) + 1e-6 * truth.mean);
  }
};

struct Tally {
  std::vector<Answer> answers;
  std::vector<double> seconds;  // by call
  std::vector<double> shares;   // of the best gain, by choice
  int calls_with_notice = 0;

  void add(const Tally& other);

  double coverage() const;
  // The chance of this many misses or more, if intervals cover the truth this often.
  double chance_of_misses(double coverage) const;
  // The mean deviation as a share of the spread, with its standard error.
  Truth bias() const;

  static void print_header();
  void print(const std::string& family, const std::string& function) const;
};

}  // namespace hostile
