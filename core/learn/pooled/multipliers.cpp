#include "core/learn/pooled/multipliers.h"

#include <array>
#include <bit>

#include "core/base/build_lists.h"

namespace influence {
namespace {

// A class is drawn towards the level as by this much credit.
constexpr double kClassPrior = 4;
// From members that differ a hundredfold to members that hardly differ.
constexpr double kLeastShape = 0.1;
constexpr double kMostShape = 100;

template <size_t Count>
struct Ratios {
  std::array<double, Count> above{}, below{};

  Ratios& operator+=(const Ratios& other) {
    for (size_t index = 0; index < Count; ++index) {
      above[index] += other.above[index];
      below[index] += other.below[index];
    }
    return *this;
  }
};

}  // namespace

Trait trait_of(size_t members, const std::function<uint8_t(size_t)>& class_of) {
  Trait trait(members);
  for_each_key(members, [&](uint32_t member) { trait[member] = class_of(member); });
  return trait;
}

uint8_t class_of_count(double count) { return std::bit_width(static_cast<uint32_t>(std::min(count, 1e9))); }

Multipliers::Multipliers(size_t count, std::vector<Trait> traits)
    : members_(count), traits_(std::move(traits)), class_means_(traits_.size(), std::vector<double>(kMostClasses, 1)) {}

double Multipliers::total_expected() const {
  return sum_over_keys<double>(size(), [&](uint32_t member, double& sum) { sum += members_[member].expected; });
}

double Multipliers::match_total() {
  const auto sums = sum_over_keys<Ratios<1>>(size(), [&](uint32_t member, Ratios<1>& sum) {
    sum.above[0] += members_[member].credit;
    sum.below[0] += members_[member].expected;
  });
  const double scale = sums.below[0] > 0 ? sums.above[0] / sums.below[0] : 0;
  for_each_key(size(), [&](uint32_t member) {
    members_[member].expected = static_cast<float>(members_[member].expected * scale);
  });
  return scale;
}

void Multipliers::update(Span<float> offsets) {
  const auto prior_mean = [&](uint32_t member) {
    double mean = offsets.empty() ? level_ : level_ * offsets[member];
    for (size_t trait = 0; trait < traits_.size(); ++trait) mean *= class_means_[trait][traits_[trait][member]];
    return mean;
  };
  const auto prior_expected = [&](uint32_t member) {
    return prior_mean(member) * members_[member].expected / members_[member].value;
  };

  // One pass serves the level and the shape. A member weighs less as its own differences outweigh chance.
  const auto sums = sum_over_keys<Ratios<2>>(size(), [&](uint32_t member, Ratios<2>& sum) {
    const auto [value, credit, squares, unused] = members_[member];
    const double expected = prior_expected(member);
    const double weight = shape_ / (shape_ + expected);
    sum.above[0] += weight * credit;
    sum.below[0] += weight * expected;
    sum.above[1] += weight * weight * ((credit - expected) * (credit - expected) - squares);
    sum.below[1] += weight * weight * expected * expected;
  });
  level_ *= (sums.above[0] + 1) / (sums.below[0] + 1);
  shape_ = std::clamp((sums.below[1] + 1) / std::max(sums.above[1] + 1 / kClassPrior, 1e-9), kLeastShape, kMostShape);

  for (size_t trait = 0; trait < traits_.size(); ++trait) {
    const auto classes = sum_over_keys<Ratios<kMostClasses>>(size(), [&](uint32_t member, Ratios<kMostClasses>& sum) {
      const double expected = prior_expected(member);
      const double weight = shape_ / (shape_ + expected);
      sum.above[traits_[trait][member]] += weight * members_[member].credit;
      sum.below[traits_[trait][member]] += weight * expected;
    });
    for (size_t index = 0; index < kMostClasses; ++index) {
      double& mean = class_means_[trait][index];
      mean = (classes.above[index] + kClassPrior) / (classes.below[index] / mean + kClassPrior);
    }
  }

  for_each_key(size(), [&](uint32_t index) {
    Member& member = members_[index];
    const double mean = prior_mean(index);
    const double exposure = member.expected / member.value;
    const double value = std::clamp(mean * (shape_ + member.credit) / (shape_ + mean * exposure), 1e-12, 1e12);
    member.value = static_cast<float>(value);
    member.expected = static_cast<float>(value * exposure);
  });
}

}  // namespace influence
