// 95% intervals.
#pragma once

#include <cmath>

namespace influence {

inline constexpr double kZ95 = 1.959964;

// Student's 97.5% quantile, by Fisher's expansion.
inline double student_95(double freedom) {
  if (freedom < 2) return 12.7062;
  return kZ95 + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

// The variance of a share, after Agresti and Coull: no count, not even 0, is taken as certain.
inline double share_variance(double hits, double trials) {
  const double share = (hits + 2) / (trials + 4);
  return share * (1 - share) / (trials + 4);
}

}  // namespace influence
