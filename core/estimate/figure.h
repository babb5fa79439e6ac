#pragma once

#include <cmath>

#include "core/base/intervals.h"

namespace influence {

// An unbiased estimate with its 95% interval.
//
// A sample's own scatter says nothing about events that it never met. So, as in the score interval for a Poisson count,
// the interval also allows for z^2 more of the largest jump that one event could cause.
struct Figure {
  double mean = 0;
  double scatter = 0;  // the half-width that the sample's variance gives
  double unseen = 0;

  static double unseen_for(double jump) { return kZ95 * kZ95 * jump; }

  double error() const { return std::hypot(scatter, unseen); }

  // How many times the work brings the error down to this: scatter falls with its root, and unseen in proportion.
  double growth_for(double allowed) const {
    const double scatters = std::pow(scatter / allowed, 2);
    return (scatters + std::hypot(scatters, 2 * unseen / allowed)) / 2;
  }

  // With an independent figure.
  Figure operator+(const Figure& other) const {
    return {mean + other.mean, std::hypot(scatter, other.scatter), std::hypot(unseen, other.unseen)};
  }

  // The weighted mean with an independent estimate of the same thing, which did this share of the work.
  Figure pooled(const Figure& other, double share) const {
    if (other.error() == 0) return other;
    return {mean + share * (other.mean - mean), std::hypot((1 - share) * scatter, share * other.scatter),
            std::max((1 - share) * unseen, share * other.unseen)};
  }
};

}  // namespace influence
