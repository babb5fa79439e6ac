// A family of factors in a rate, such as one for each source, which share a gamma prior.
//
// A member's credit is taken for a Poisson count, so its posterior mean is mean * (shape + credit) / (shape +
// exposure). The prior's mean is a product over the member's classes, fitted as a negative binomial regression, and its
// shape is fitted by moments (empirical Bayes; Clayton and Kaldor, 1987).
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/memory.h"

namespace influence {

// Sorts the members into a few classes.
using Trait = Vec<uint8_t>;

Trait trait_of(size_t members, const std::function<uint8_t(size_t)>& class_of);

// Classes that each span a factor of two.
uint8_t class_of_count(double count);

class Multipliers {
 public:
  struct Member {
    float value = 1;
    float credit = 0;
    float squares = 0;   // of the parts of the credit, which tell chance from real differences
    float expected = 0;  // the credit that the current value predicts
  };

  explicit Multipliers(size_t count, std::vector<Trait> traits = {});

  size_t size() const { return members_.size(); }
  Member& operator[](size_t member) { return members_[member]; }
  const Member& operator[](size_t member) const { return members_[member]; }
  double shape() const { return shape_; }
  // The prior's mean, apart from classes and offsets.
  double level() const { return level_; }

  // The value if this part of the credit is left out, so that no action is evidence for its own cause.
  double without(size_t member, double own_credit) const {
    const Member& known = members_[member];
    return known.value * std::max(shape_ + known.credit - own_credit, shape_) / (shape_ + known.credit);
  }

  void forget_credit(size_t member) { members_[member].credit = members_[member].squares = 0; }
  void add_credit(size_t member, double credit) {
    members_[member].credit += static_cast<float>(credit);
    members_[member].squares += static_cast<float>(credit * credit);
  }

  // Scales `expected` to add up to the credit, since the level of the whole rate is fitted elsewhere. Returns the
  // factor.
  double match_total();
  double total_expected() const;

  // Fits the prior and the values, and scales `expected` to follow. `offsets` multiply the prior's means, if given.
  void update(Span<float> offsets = {});

 private:
  static constexpr size_t kMostClasses = 256;

  Vec<Member> members_;
  std::vector<Trait> traits_;
  std::vector<std::vector<double>> class_means_;  // by trait
  double level_ = 1;
  double shape_ = 4;
};

}  // namespace influence
